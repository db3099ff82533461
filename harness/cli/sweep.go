package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/gridsweep/gridsweep/harness/internal/conduct"
	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/harness/internal/sweep"
	"github.com/gridsweep/gridsweep/results"
)

// maxListed bounds every list of warnings, failures or scenarios on standard error.
const maxListed = 30

// errDetached says that a sweep goes on without this process, so nothing that needs its results may follow.
var errDetached = errors.New("the sweep is detached")

// sweep stores an experiment's plan and executes what is missing, or attaches to the
// sweeps that already do. It returns how many runs failed.
func (a *app) sweep(ctx context.Context, warehouse *results.Warehouse, e *experiment.Experiment, f *runFlags) (failed int, err error) {
	if err := a.savePlan(warehouse, e.Plan); err != nil {
		return 0, err
	}
	covered, err := conduct.UnderWay(warehouse, e.Plan)
	if err != nil {
		return 0, err
	}
	tasks, err := e.Pending(warehouse, f.rerun)
	if err != nil {
		return 0, err
	}
	planned := e.Plan.RunCount()
	a.say("%s: %d runs planned, %d already done, %d to do", e.Plan.Experiment, planned, planned-len(tasks), len(tasks))
	host := conduct.Host{Warehouse: warehouse, Studies: a.studies, Say: func(line string) { a.say("%s", line) }}
	var conductors []*conduct.Conductor
	for _, folder := range covered.Open {
		a.say("%s: attaching to %s, which keeps the options that it began with", e.Plan.Experiment, folder.Name())
		conductors = append(conductors, conduct.Join(host, folder))
	}
	if tasks = covered.Rest(tasks); len(tasks) > 0 {
		request := f.placement.Request
		request.Settings.Workers, request.Settings.FailFast = f.workers, f.failFast
		conductor, err := conduct.Begin(ctx, host, e, tasks, request)
		if err != nil {
			return 0, err
		}
		conductors = append(conductors, conductor)
	}
	if len(conductors) == 0 {
		return 0, nil
	}
	defer a.finishFirst()()
	if f.placement.detach {
		return a.detach(ctx, conductors)
	}
	return a.attend(ctx, e.Plan.Experiment, conductors)
}

func (a *app) savePlan(warehouse *results.Warehouse, plan *results.Plan) error {
	replaced, err := warehouse.SavePlan(plan)
	if err != nil {
		return fmt.Errorf("store the plan: %w", err)
	}
	if replaced != nil && replaced.Runs > plan.RunCount() {
		a.say("%s: this plan of %d runs replaces one of %d. No run is lost; to see them all again: gridsweep plans %[1]s --restore %[4]d -w %[5]s",
			plan.Experiment, plan.RunCount(), replaced.Runs, replaced.Number, shellWord(a.warehouseDir))
	}
	return nil
}

func (a *app) detach(ctx context.Context, conductors []*conduct.Conductor) (failed int, err error) {
	outcome := error(nil)
	for _, conductor := range conductors {
		state, err := conductor.Launch(ctx)
		if err == nil {
			err = a.handOver(conductor.Folder(), state)
		}
		if err != nil {
			return 0, err
		}
		if _, _, count := state.Counts(); state.Outcome == "" {
			outcome = errDetached
		} else {
			failed += count
		}
	}
	return failed, outcome
}

// handOver leaves a watcher for a sweep that is still open, and says what is wrong with one that has ended short.
func (a *app) handOver(folder sweep.Folder, state *sweep.State) error {
	where := shellWord(a.warehouseDir)
	switch runs, ended, failed := state.Counts(); {
	case state.Outcome == "":
		// This comes first, since a word to a terminal that has closed may end the process.
		if err := conduct.StartWatcher(folder); err != nil && folder.Open() {
			return fmt.Errorf("no process could be left to watch it: %w", err)
		}
		a.say("%s goes on in the background. To attach, run the same again; to look or stop: gridsweep status -w %[2]s, gridsweep steer kill %[1]s -w %[2]s", folder.Name(), where)
	case state.Outcome == sweep.Interrupted, ended == runs, failed > 0 && state.Settings.FailFast:
	case state.Note != "":
		return fmt.Errorf("%s: %s; %d of its %d runs are stored", folder.Name(), state.Note, ended-failed, runs)
	default:
		return fmt.Errorf("%s is %s with %d of its %d runs stored; run again for the rest, or see: gridsweep status %[1]s --tasks -w %[5]s", folder.Name(), state.Outcome, ended-failed, runs, where)
	}
	return nil
}
