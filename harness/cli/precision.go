package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/results"
)

// catchUp passes through the stages of [precision] that stored runs already decide.
func catchUp(ctx context.Context, warehouse *results.Warehouse, e *experiment.Experiment) (grew bool, last experiment.Stage, err error) {
	for {
		stage, err := e.Extend(ctx, warehouse)
		if err != nil || !stage.Grew {
			return grew, stage, err
		}
		grew = true
	}
}

// sweepInStages sweeps once, or under [precision] until no scenario needs more replications.
func (a *app) sweepInStages(ctx context.Context, warehouse *results.Warehouse, e *experiment.Experiment, f *runFlags) (failed int, err error) {
	if _, _, err := catchUp(ctx, warehouse, e); err != nil {
		return 0, err
	}
	flags := *f
	for grew := true; grew; flags.rerun = false {
		// Each stage tries the failed runs again, so the last count is the one that stands.
		if failed, err = a.sweep(ctx, warehouse, e, &flags); err != nil || failed > 0 && f.failFast {
			return failed, err
		}
		var last experiment.Stage
		grew, last, err = catchUp(ctx, warehouse, e)
		if err != nil {
			return failed, err
		}
		if !grew {
			a.sayImprecise(e, last)
			failed = max(failed, last.Failed)
		}
	}
	return failed, nil
}

// sayImprecise names the scenarios that stopped without the precision, and why.
func (a *app) sayImprecise(e *experiment.Experiment, last experiment.Stage) {
	list := func(scenarios []string, what string) {
		if len(scenarios) > 0 {
			shown := strings.Join(scenarios[:min(len(scenarios), maxListed)], "\n  ")
			a.say("%s: %d scenario(s) %s:\n  %s", e.Plan.Experiment, len(scenarios), what, shown)
		}
	}
	list(last.Short, fmt.Sprintf("miss the precision at the maximum of %d replications", e.Precision.Max))
	list(last.Unsettled, `get no more replications, which would only close in on a biased mean; lengthen the runs, `+
		`or set warmup = "none" if runs of this length are what you study`)
	list(last.Winnerless, "have no winner, since every candidate failed or lacked a metric")
	list(last.Beaten, "are surely not the best, and get no more replications")
}
