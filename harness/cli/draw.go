package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/report"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results"
)

// reportFile is each experiment's own report, among its figures.
const reportFile = "report.html"

// draw writes an experiment's figures, tables and report into its folder, and returns the figures' names.
// A figure whose query is wrong does not keep the rest from being written.
func (a *app) draw(ctx context.Context, outcomes *results.Outcomes, summary *results.Summary) (names []string, err error) {
	plan := outcomes.Plan()
	dir := outcomes.Warehouse().FigureDir(plan.Experiment)
	err = os.MkdirAll(dir, 0o777)
	if err != nil {
		return nil, err
	}
	var writers errgroup.Group
	writers.SetLimit(min(4, runtime.GOMAXPROCS(0)))
	section, drawn, drawErr := report.Compose(ctx, outcomes, summary, a.studies, func(r *analysis.Rendering) {
		writers.Go(func() error { return r.Write(filepath.Join(dir, filepath.Base(r.Name))) })
	})
	a.warn(drawn.Warnings...)
	err = writers.Wait()
	if section == nil || err != nil {
		return nil, errors.Join(drawErr, err)
	}
	err = a.writeTo(filepath.Join(dir, reportFile), func(w io.Writer) error { return report.Write(w, section) })
	failures := []error{drawErr, err}
	for _, grid := range section.Grids {
		for extension, format := range map[string]table.Format{".tex": table.LaTeX, ".md": table.Markdown, ".csv": table.CSV} {
			path := filepath.Join(dir, filepath.Base(grid.Name)+".table"+extension)
			failures = append(failures, a.writeTo(path, func(w io.Writer) error { return report.WriteGrid(w, format, plan, grid) }))
		}
	}
	return drawn.Names, errors.Join(failures...)
}
