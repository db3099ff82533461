package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/gridsweep/gridsweep/harness/internal/executor"
	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/results"
)

// errDetached says that a sweep goes on without this process, so nothing that needs its results may follow.
var errDetached = errors.New("the sweep is detached")

// sweep stores an experiment's plan and executes what is missing, or attaches to the
// sweeps that already do. It returns how many runs failed.
func (r *Runner) sweep(ctx context.Context, e *experiment.Experiment, options Options) (failed int, err error) {
	if err := r.savePlan(e.Plan); err != nil {
		return 0, err
	}
	covered, err := executor.UnderWay(r.Warehouse, e.Plan)
	if err != nil {
		return 0, err
	}
	pending, err := e.Pending(r.Warehouse, options.Rerun)
	if err != nil {
		return 0, err
	}
	planned := e.Plan.RunCount()
	r.sayRoutine("%s: %d runs planned, %d already done, %d to do", e.Plan.Experiment, planned, planned-len(pending), len(pending))
	var conductors []*executor.Conductor
	for _, folder := range covered.Open {
		r.say("%s: attaching to %s, which keeps the options that it began with", e.Plan.Experiment, folder.Name())
		conductors = append(conductors, executor.Join(r.Host(), folder))
	}
	if rest := covered.Rest(pending); len(rest) > 0 {
		conductor, err := executor.Begin(ctx, r.Host(), e, rest, options.Request)
		if err != nil {
			return 0, err
		}
		conductors = append(conductors, conductor)
	}
	switch {
	case len(conductors) == 0:
		return 0, nil
	case options.Detach:
		return r.detach(ctx, conductors)
	}
	failed, err = r.attend(ctx, e.Plan.Experiment, conductors)
	if err != nil || len(covered.Open) == 0 || failed > 0 && options.Request.Settings.FailFast {
		return failed, err
	}
	// A sweep that was attached to may count as stored some runs that have been lost since, as in a repaired copy.
	pending, err = e.Pending(r.Warehouse, false)
	if err != nil || len(pending) <= failed {
		return failed, err
	}
	options.Rerun = false
	return r.sweep(ctx, e, options)
}

func (r *Runner) savePlan(plan *results.Plan) error {
	replaced, err := r.Warehouse.SavePlan(plan)
	if err != nil {
		return fmt.Errorf("store the plan: %w", err)
	}
	if replaced != nil && replaced.Runs > plan.RunCount() {
		r.say("%s: this plan of %d runs replaces one of %d. No run is lost; "+
			"to see them all again: gridsweep plans %[1]s --restore %[4]d -w %[5]s",
			plan.Experiment, plan.RunCount(), replaced.Runs, replaced.Number, ShellWord(r.Warehouse.Dir()))
	}
	return nil
}

func (r *Runner) detach(ctx context.Context, conductors []*executor.Conductor) (failed int, outcome error) {
	defer r.Listener.Protect()()
	for _, conductor := range conductors {
		state, err := conductor.Launch(ctx)
		if err == nil {
			err = r.handOver(conductor.Folder(), state)
		}
		if err != nil {
			return 0, err
		}
		if state.Outcome == "" {
			outcome = errDetached
			continue
		}
		_, _, count := state.Counts()
		failed += count
	}
	return failed, outcome
}

// handOver leaves a watcher for a sweep that is still open, and says what is wrong with one that has ended short.
func (r *Runner) handOver(folder sweep.Folder, state *sweep.State) error {
	where := ShellWord(r.Warehouse.Dir())
	runs, ended, failed := state.Counts()
	switch {
	case state.Outcome == "":
		// This comes first, since a word to a terminal that has closed may end the process.
		if err := executor.StartWatcher(folder); err != nil && folder.Open() {
			return fmt.Errorf("no process could be left to watch it: %w", err)
		}
		r.say("%s goes on in the background. To attach, run the same again; "+
			"to look or stop: gridsweep status -w %[2]s, gridsweep steer kill %[1]s -w %[2]s", folder.Name(), where)
	case state.Outcome == sweep.Interrupted, ended == runs, failed > 0 && state.Settings.FailFast:
	case state.Note != "":
		return fmt.Errorf("%s: %s; %d of its %d runs are stored", folder.Name(), state.Note, ended-failed, runs)
	default:
		return fmt.Errorf("%s is %s with %d of its %d runs stored; run again for the rest, or see: gridsweep status %[1]s --tasks -w %[5]s",
			folder.Name(), state.Outcome, ended-failed, runs, where)
	}
	return nil
}
