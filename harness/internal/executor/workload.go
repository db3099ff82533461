package executor

import (
	"context"
	"slices"

	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// A workload is the runs of a sweep's present round: in memory for the process that planned them, and otherwise from the frozen files.
type workload struct {
	host   Host
	folder sweep.Folder
	round  sweep.Round
	// experiment has the models of the round's plan. It is nil until a round is loaded.
	experiment *experiment.Experiment
	shared     simcore.Shared
}

// load reads a round of a frozen sweep, unless it is in memory.
func (w *workload) load(ctx context.Context, s *sweep.State, name string) error {
	if w.experiment != nil && w.round.Name == name {
		return nil
	}
	round, err := w.folder.LoadRound(w.host.Warehouse, name, tasksOf(s, name)...)
	if err != nil {
		return err
	}
	w.round = round
	w.experiment, err = experiment.Revive(ctx, round.Plan, w.host.Studies, &w.shared, w.folder.Snapshot())
	return err
}

// tasksOf returns the ids of a round's tasks.
func tasksOf(s *sweep.State, round string) (ids []int) {
	for i := range s.Tasks {
		if s.Tasks[i].Round == round {
			ids = append(ids, s.Tasks[i].ID)
		}
	}
	return ids
}

// reviveTask prepares only the scenarios that one task has runs of. It checks the inputs' hashes.
func reviveTask(ctx context.Context, host Host, folder sweep.Folder, name string, task int) (*experiment.Experiment, []experiment.Run, error) {
	round, err := folder.LoadRound(host.Warehouse, name, task)
	if err != nil {
		return nil, nil, err
	}
	plan, runs := round.Plan, round.Runs[task]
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
	e, err := experiment.Revive(ctx, plan, host.Studies, &simcore.Shared{}, folder.Snapshot())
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
