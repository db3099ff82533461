package cli

import (
	"context"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results/invalid"
	"github.com/gridsweep/gridsweep/simcore/replay"
)

// printBreakdown is the command table with the flag --by.
func (a *app) printBreakdown(ctx context.Context, args []string, f *tableFlags, isGiven func(flag string) bool) error {
	for _, flag := range []string{"name", "rows", "columns", "measure", "geometric", "maximise", "best-in", "title"} {
		if isGiven(flag) {
			return invalid.Errorf("--by goes with --metric, --baseline, --where and --format, and not with --%s", flag)
		}
	}
	by, err := suggest.Choose("grouping", f.by, replay.Groupings())
	if err != nil {
		return badInput(err)
	}
	return a.withOne(ctx, args, func(e *analysis.Experiment) error {
		t, err := f.described(e)
		if err != nil {
			return badInput(err)
		}
		grid, err := e.BreakDown(ctx, t, by, f.format.ForPrograms())
		if err != nil {
			return err
		}
		return table.WriteGrid(a.stdout, *f.format, grid)
	})
}
