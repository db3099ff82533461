package experiment

import (
	"slices"

	"github.com/gridsweep/gridsweep/results"
)

// A Run is one to execute: Plan.Scenarios[Scenario].Runs[Index].
type Run struct {
	Scenario, Index int
	// Generation is that of the attempt to make. It is above the stored attempt's where it is to supersede that.
	Generation int
	Records    []string
	// Probe marks the first runs of an experiment that has no finished run. If they all fail, the sweep stops.
	Probe bool
}

// Redo says which of the runs that have been tried are to run again.
type Redo int

// The choices of Redo. Under each, a finished run that lacks a record now asked for runs again.
const (
	RedoNone Redo = iota
	RedoFailed
	RedoAll
)

// A Backlog is what is left to do of a plan. It counts a run once, even if several scenarios share it.
type Backlog struct {
	// Runs are in the order in which to execute them.
	Runs []Run
	// Planned counts all the plan's runs. Of those, Finished have succeeded, Failed have only failed,
	// and Unrecorded have succeeded but lack a record.
	Planned, Finished, Failed, Unrecorded int
}

// Done counts the runs that need not be executed.
func (b Backlog) Done() int { return b.Planned - len(b.Runs) }

// passes is how many times a sweep goes over its scenarios. An interrupted
// sweep then has some replications of each, and a scenario's runs still lie close together on disk.
const passes = 8

// Pending compares the plan with the warehouse.
func (e *Experiment) Pending(warehouse *results.Warehouse, redo Redo) (backlog Backlog, err error) {
	var asked []string
	for _, record := range e.Plan.Records {
		asked = append(asked, record.Name)
	}
	err = warehouse.Read(e.Plan, func(outcomes *results.Outcomes) error {
		backlog = Backlog{}
		for run := range e.distinctRuns {
			outcome := outcomes.Run(run.Scenario, run.Index)
			needed := backlog.count(outcome, asked, redo)
			if needed {
				if backlog.Runs == nil {
					// Growing by steps would hold a million runs twice.
					backlog.Runs = make([]Run, 0, e.Plan.RunCount()-backlog.Planned+1)
				}
				backlog.Runs = append(backlog.Runs, e.nextAttempt(run, outcome, asked, redo))
			}
		}
		// A search has its own rule for giving up, since it expects some of its candidates to fail.
		if backlog.Finished == 0 && redo != RedoNone && e.Plan.Question != results.Search {
			putProbesFirst(backlog.Runs, outcomes)
		}
		return nil
	})
	return backlog, err
}

// distinctRuns yields each of the plan's runs once, in the order in which to execute them.
func (e *Experiment) distinctRuns(yield func(Run) bool) {
	// Scenarios share runs only if they have the same digest. Few do, so only their ids need be remembered.
	twins := map[[32]byte]int{}
	for i := range e.scenarios {
		twins[e.scenarios[i].digest]++
	}
	seen := map[string]bool{}
	for pass := range passes {
		for s, scenario := range e.Plan.Scenarios {
			count := len(scenario.Runs)
			for r := ceilDiv(pass*count, passes); r < ceilDiv((pass+1)*count, passes); r++ {
				id := scenario.Runs[r].ID
				if seen[id] {
					continue
				}
				if twins[e.scenarios[s].digest] > 1 {
					seen[id] = true
				}
				if !yield(Run{Scenario: s, Index: r}) {
					return
				}
			}
		}
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// count adds a run to the totals, and reports whether it is to be executed.
func (b *Backlog) count(outcome results.Outcome, asked []string, redo Redo) (needed bool) {
	b.Planned++
	switch {
	case outcome.Failed():
		b.Failed++
		return redo != RedoNone
	case !outcome.OK():
		return true
	}
	b.Finished++
	if !HasRecords(outcome.Records(), asked) {
		b.Unrecorded++
		return true
	}
	return redo == RedoAll
}

// HasRecords reports whether a run with some records serves where others are wanted.
func HasRecords(have, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(name string) bool { return !slices.Contains(have, name) })
}

// nextAttempt gives a run the generation and the records that it needs to take the place of its stored attempt.
func (e *Experiment) nextAttempt(run Run, stored results.Outcome, asked []string, redo Redo) Run {
	run.Generation = max(0, stored.Generation())
	if redo == RedoAll {
		run.Generation = stored.Generation() + 1
	}
	// Another experiment may be showing the records that are stored, so the new attempt has them too.
	run.Records = asked
	for _, record := range e.description.Records {
		if slices.Contains(stored.Records(), record.Name) && !slices.Contains(asked, record.Name) {
			run.Records = append(slices.Clip(run.Records), record.Name)
		}
	}
	return run
}
