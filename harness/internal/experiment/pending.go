package experiment

import (
	"slices"

	"github.com/gridsweep/gridsweep/results"
)

// A Run is one to execute: Plan.Scenarios[Scenario].Runs[Index].
type Run struct {
	Scenario, Index int
	Generation      int
	Records         []string
}

// rounds is how many times a sweep passes over its scenarios. An interrupted
// sweep then has some replications of each, and a scenario's runs still lie close together on disk.
const rounds = 8

// Pending lists the runs that are not finished or lack a record that is asked for, or with rerun all.
func (e *Experiment) Pending(warehouse *results.Warehouse, rerun bool) ([]Run, error) {
	var asked []string
	for _, record := range e.Plan.Records {
		asked = append(asked, record.Name)
	}
	var pending []Run
	err := warehouse.Read(e.Plan, func(outcomes *results.Outcomes) error {
		pending = pending[:0]
		for round := range rounds {
			for s := range e.Plan.Scenarios {
				count := len(e.Plan.Scenarios[s].Runs)
				for r := ceilDiv(round*count, rounds); r < ceilDiv((round+1)*count, rounds); r++ {
					run, needed := e.toDo(outcomes.Run(s, r), asked, rerun)
					if needed && !e.isRetry(e.Plan.Scenarios[s].Runs[r].ID, outcomes.Run(s, r)) {
						run.Scenario, run.Index = s, r
						pending = append(pending, run)
					}
				}
			}
		}
		return nil
	})
	return pending, err
}

// HasRecords reports whether a run with some records serves where others are wanted.
func HasRecords(have, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(name string) bool { return !slices.Contains(have, name) })
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func (e *Experiment) toDo(outcome results.Outcome, asked []string, rerun bool) (run Run, needed bool) {
	stored := outcome.Records()
	if outcome.OK() && !rerun && HasRecords(stored, asked) {
		return run, false
	}
	run = Run{Generation: max(0, outcome.Generation()), Records: asked}
	if rerun {
		run.Generation = outcome.Generation() + 1
	}
	// Another experiment may be showing the records that are stored, so the new attempt has them too.
	for _, record := range e.description.Records {
		if slices.Contains(stored, record.Name) && !slices.Contains(asked, record.Name) {
			run.Records = append(slices.Clip(run.Records), record.Name)
		}
	}
	return run, true
}
