package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gridsweep/gridsweep/harness/internal/executor"
	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/harness/internal/shell"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

// errDetached says that a sweep goes on without this process, so nothing that needs its results may follow.
var errDetached = errors.New("the sweep is detached")

// sweep stores an experiment's plan and executes what is missing, or attaches to the
// sweeps that already do. It returns how many runs failed.
func (r *Runner) sweep(ctx context.Context, e *experiment.Experiment, options Options) (failed int, err error) {
	executors, attached, err := r.begin(ctx, e, options)
	if err != nil {
		return 0, err
	}
	switch {
	case len(executors) == 0:
	case options.Detach:
		failed, err = r.detach(ctx, executors)
	default:
		failed, err = r.attend(ctx, e, executors)
	}
	stopped := errors.Is(err, errDetached) || ctx.Err() != nil || failed > 0 && options.Request.Settings.FailFast
	if stopped || e.Fingerprint == "" && !attached {
		return failed, err
	}
	// Another process may have planned the last rounds. If planning has failed, this also gives the cause in its own terms.
	last, planningErr := e.CatchUp(ctx, r.Warehouse)
	if err := cmp.Or(planningErr, err); err != nil {
		return failed, err
	}
	backlog, err := e.Pending(r.Warehouse, experiment.RedoNone)
	if err != nil {
		return failed, err
	}
	// A sweep that was attached to may count as stored some runs that have been lost since, as in a repaired copy.
	if attached && len(backlog.Runs) > 0 {
		options.Rerun = false
		return r.sweep(ctx, e, options)
	}
	r.sayImprecise(e, last)
	return backlog.Failed, r.savePlan(e.Plan)
}

// begin returns an executor for each open sweep that does some of the experiment's runs, and one for a new sweep of the rest.
func (r *Runner) begin(ctx context.Context, e *experiment.Experiment, options Options) (all []*executor.Executor, attached bool, err error) {
	covered, err := executor.UnderWay(r.Warehouse, e)
	if err != nil {
		return nil, false, err
	}
	if _, err := e.CatchUp(ctx, r.Warehouse); err != nil {
		return nil, false, err
	}
	changes := r.changes(ctx, e)
	// A sweep in rounds stores its own plans, and may be ahead of this one by now.
	if !covered.Complete() {
		if err := r.savePlan(e.Plan); err != nil {
			return nil, false, err
		}
	}
	// Once the plan is stored, no removal of another experiment can take the runs that are now counted as done.
	backlog, err := e.Pending(r.Warehouse, redo(options.Rerun))
	if err != nil {
		return nil, false, err
	}
	name := e.Plan.Experiment
	r.sayWhyRepeated(name, backlog, changes)
	if toCome := e.RunsToCome(); toCome > 0 {
		r.say("%s: a search of at most %d runs, %d already done", name, backlog.Planned+toCome, backlog.Done())
	} else {
		r.say("%s: %s planned, %d already done, %d to do", name, plural.Count(backlog.Planned, "run"), backlog.Done(), len(backlog.Runs))
	}
	for _, folder := range covered.Open {
		r.say("%s: attaching to %s, which keeps the options that it began with", name, folder.Name())
		x, err := executor.Attach(r.Host(), folder, e)
		if err != nil {
			return nil, false, err
		}
		all = append(all, x)
	}
	if rest := covered.Rest(backlog.Runs); len(rest) > 0 {
		x, err := executor.Begin(ctx, r.Host(), e, rest, options.Request)
		if err != nil {
			return nil, false, err
		}
		all = append(all, x)
	}
	return all, len(covered.Open) > 0, nil
}

func (r *Runner) savePlan(plan *results.Plan) error {
	replaced, err := r.Warehouse.SavePlan(plan)
	if err != nil {
		return fmt.Errorf("store the plan: %w", err)
	}
	if replaced != nil && replaced.Runs > plan.RunCount() {
		r.say("%s: this plan of %s replaces one of %d. No run is lost; "+
			"to see them all again: gridsweep plans %[1]s --restore %[4]d -w %[5]s",
			plan.Experiment, plural.Count(plan.RunCount(), "run"), replaced.Runs, replaced.Number, shell.Word(r.Warehouse.Dir()))
	}
	return nil
}

func (r *Runner) detach(ctx context.Context, executors []*executor.Executor) (failed int, outcome error) {
	defer r.Listener.Protect()()
	for _, x := range executors {
		state, err := x.Launch(ctx)
		if err == nil {
			err = r.handOver(x.Folder(), state)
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
	where := shell.Word(r.Warehouse.Dir())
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

// sayImprecise names the scenarios that stopped without the precision, and why.
func (r *Runner) sayImprecise(e *experiment.Experiment, last experiment.Stage) {
	list := func(scenarios []string, one, several, what string) {
		if len(scenarios) > 0 {
			shown := strings.Join(scenarios[:min(len(scenarios), MaxListed)], "\n  ")
			r.say("%s: %s %s:\n  %s", e.Plan.Experiment, plural.Phrase(len(scenarios), "scenario "+one, "scenarios "+several), what, shown)
		}
	}
	list(last.Lengthened, "was", "were", "run again longer, since the runs, or those paired with them, were too short")
	list(last.Short, "misses", "miss", fmt.Sprintf("the precision at the maximum of %d replications", e.Precision.Max))
	list(last.Unsettled, "has not settled, and gets", "have not settled, and get", "no more replications, which would only close in on a biased mean")
	list(last.Winnerless, "has", "have", "no winner, since every candidate failed or lacked a metric")
	list(last.Beaten, "is surely not the best, and gets", "are surely not the best, and get", "no more replications")
}
