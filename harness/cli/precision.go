package cli

import (
	"context"
	"strings"

	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/results"
)

// catchUp passes through the stages of [precision] that stored runs already decide.
func catchUp(ctx context.Context, warehouse *results.Warehouse, e *experiment.Experiment) (grew bool, short []string, err error) {
	for {
		stage, err := e.Extend(ctx, warehouse)
		if err != nil || !stage.Grew {
			return grew, stage.Short, err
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
		var short []string
		if grew, short, err = catchUp(ctx, warehouse, e); err != nil {
			return failed, err
		}
		if !grew && len(short) > 0 {
			a.say("%s: %d scenario(s) miss the precision at the maximum of %d replications:\n  %s",
				e.Plan.Experiment, len(short), e.Precision.Max, strings.Join(short[:min(len(short), maxListed)], "\n  "))
		}
	}
	return failed, nil
}
