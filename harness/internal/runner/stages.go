package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/results"
)

// catchUp passes through the stages that stored runs already decide.
func (r *Runner) catchUp(ctx context.Context, e *experiment.Experiment) (grew bool, last experiment.Stage, err error) {
	for {
		stage, err := e.Extend(ctx, r.Warehouse)
		if err != nil || !stage.Grew {
			return grew, stage, err
		}
		grew = true
	}
}

// sweepInStages sweeps once, or under [precision] or a search until the plan stops growing.
func (r *Runner) sweepInStages(ctx context.Context, e *experiment.Experiment, options Options) (failed int, err error) {
	if _, _, err := r.catchUp(ctx, e); err != nil {
		return 0, err
	}
	if toCome := e.RunsToCome(); toCome > 0 && !options.Detach {
		done, err := r.finishedRuns(e)
		if err != nil {
			return 0, err
		}
		most := e.Plan.RunCount() + toCome
		r.say("%s: a search of at most %d runs, %d already done", e.Plan.Experiment, most, done)
		var stop func()
		r, stop = r.inRounds(e.Plan.Experiment, most-done)
		defer stop()
	}
	for {
		// Each stage tries the failed runs again, so the last count is the one that stands.
		failed, err = r.sweep(ctx, e, options)
		if errors.Is(err, errDetached) && (e.RunsToCome() > 0 || len(e.Precision.Metrics) > 0) {
			r.warn("only this round goes on in the background; to plan the next, run again, or leave run attached under nohup or tmux")
		}
		if err != nil || failed > 0 && options.Request.Settings.FailFast {
			return failed, err
		}
		grew, last, err := r.catchUp(ctx, e)
		if err != nil {
			return failed, err
		}
		if !grew {
			r.sayImprecise(e, last)
			return max(failed, last.Failed), nil
		}
		options.Rerun = false
	}
}

func (r *Runner) finishedRuns(e *experiment.Experiment) (count int, err error) {
	err = r.Warehouse.Read(e.Plan, func(outcomes *results.Outcomes) error {
		count = 0
		for s := range e.Plan.Scenarios {
			count += outcomes.Finished(s)
		}
		return nil
	})
	return count, err
}

// sayImprecise names the scenarios that stopped without the precision, and why.
func (r *Runner) sayImprecise(e *experiment.Experiment, last experiment.Stage) {
	list := func(scenarios []string, what string) {
		if len(scenarios) > 0 {
			shown := strings.Join(scenarios[:min(len(scenarios), MaxListed)], "\n  ")
			r.say("%s: %d scenario(s) %s:\n  %s", e.Plan.Experiment, len(scenarios), what, shown)
		}
	}
	list(last.Short, fmt.Sprintf("miss the precision at the maximum of %d replications", e.Precision.Max))
	list(last.Unsettled, `get no more replications, which would only close in on a biased mean; lengthen the runs, `+
		`or set warmup = "none" if runs of this length are what you study`)
	list(last.Winnerless, "have no winner, since every candidate failed or lacked a metric")
	list(last.Beaten, "are surely not the best, and get no more replications")
}
