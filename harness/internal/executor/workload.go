package executor

import (
	"context"
	"slices"

	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// A workload is a sweep's runs: in memory for the process that began it, and otherwise from its frozen files.
type workload struct {
	host       Host
	folder     sweep.Folder
	experiment *experiment.Experiment
	tasks      [][]experiment.Run // by task id, less one
}

// load reads all of a frozen sweep, unless it is in memory.
func (w *workload) load(ctx context.Context, tasks int) error {
	if w.experiment != nil {
		return nil
	}
	plan, err := w.folder.Plan(w.host.Warehouse)
	if err != nil {
		return err
	}
	w.tasks = make([][]experiment.Run, tasks)
	for i := range w.tasks {
		w.tasks[i], err = w.folder.Work(plan, i+1)
		if err != nil {
			return err
		}
	}
	w.experiment, err = experiment.Revive(ctx, plan, w.host.Studies, &simcore.Shared{})
	return err
}

// reviveTask prepares only the scenarios that one task has runs of. It checks the inputs' hashes.
func reviveTask(ctx context.Context, host Host, folder sweep.Folder, task int) (*experiment.Experiment, []experiment.Run, error) {
	plan, err := folder.Plan(host.Warehouse)
	if err != nil {
		return nil, nil, err
	}
	runs, err := folder.Work(plan, task)
	if err != nil {
		return nil, nil, err
	}
	all := plan.Scenarios
	places := map[int]int{}
	plan.Scenarios = nil
	for i, run := range runs {
		if _, kept := places[run.Scenario]; !kept {
			places[run.Scenario] = len(plan.Scenarios)
			plan.Scenarios = append(plan.Scenarios, all[run.Scenario])
		}
		runs[i].Scenario = places[run.Scenario]
	}
	e, err := experiment.Revive(ctx, plan, host.Studies, &simcore.Shared{})
	return e, runs, err
}

// unstored returns each list less the runs that an earlier try has finished.
func unstored(warehouse *results.Warehouse, plan *results.Plan, lists ...[]experiment.Run) (left [][]experiment.Run, err error) {
	err = warehouse.Read(plan, func(outcomes *results.Outcomes) error {
		left = nil
		for _, runs := range lists {
			left = append(left, slices.DeleteFunc(slices.Clone(runs), func(run experiment.Run) bool {
				outcome := outcomes.Run(run.Scenario, run.Index)
				return outcome.OK() && outcome.Generation() >= run.Generation && experiment.HasRecords(outcome.Records(), run.Records)
			}))
		}
		return nil
	})
	return left, err
}
