package experiment

import (
	"slices"

	"github.com/gridsweep/gridsweep/results"
)

// A Task is a run to execute: Plan.Scenarios[Scenario].Runs[Run].
type Task struct {
	Scenario, Run int
	Generation    int
	Records       []string
}

// rounds is how many times a sweep passes over its scenarios. An interrupted
// sweep then has some replications of each, and a scenario's runs still lie close together on disk.
const rounds = 8

// Pending lists the runs that are not finished or lack a record that is asked for, or with rerun all.
func (e *Experiment) Pending(warehouse *results.Warehouse, rerun bool) ([]Task, error) {
	var asked []string
	for _, record := range e.Plan.Records {
		asked = append(asked, record.Name)
	}
	var tasks []Task
	err := warehouse.Read(e.Plan, func(outcomes *results.Outcomes) error {
		tasks = tasks[:0]
		for round := range rounds {
			for s := range e.Plan.Scenarios {
				count := len(e.Plan.Scenarios[s].Runs)
				for r := ceilDiv(round*count, rounds); r < ceilDiv((round+1)*count, rounds); r++ {
					task, needed := e.task(outcomes.Run(s, r), asked, rerun)
					if needed && !e.isRetry(e.Plan.Scenarios[s].Runs[r].ID, outcomes.Run(s, r)) {
						task.Scenario, task.Run = s, r
						tasks = append(tasks, task)
					}
				}
			}
		}
		return nil
	})
	return tasks, err
}

// HasRecords reports whether a run with some records serves where others are wanted.
func HasRecords(have, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(name string) bool { return !slices.Contains(have, name) })
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func (e *Experiment) task(outcome results.Outcome, asked []string, rerun bool) (task Task, needed bool) {
	stored := outcome.Records()
	if outcome.OK() && !rerun && HasRecords(stored, asked) {
		return task, false
	}
	task = Task{Generation: max(0, outcome.Generation()), Records: asked}
	if rerun {
		task.Generation = outcome.Generation() + 1
	}
	// Another experiment may be showing the records that are stored, so the new attempt has them too.
	for _, record := range e.description.Records {
		if slices.Contains(stored, record.Name) && !slices.Contains(asked, record.Name) {
			task.Records = append(slices.Clip(task.Records), record.Name)
		}
	}
	return task, true
}
