package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/gridsweep/gridsweep/analysis/internal/figure"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
	"github.com/gridsweep/gridsweep/results"
)

// maxQueryRows keeps a figure's files to a size that can be opened.
const maxQueryRows = 500_000

// Drawn lists the figures that Draw wrote, and says why it skipped any, or any scenario.
type Drawn struct {
	Names    []string
	Warnings []string
}

// Draw writes the figures of the outcomes' plan into dir, each as NAME.png, .svg,
// .pdf and .csv. The same outcomes always give the same bytes. A figure whose query
// is wrong does not keep the others from being drawn; the error wraps results.ErrInvalid.
func Draw(ctx context.Context, outcomes *results.Outcomes, summary *results.Summary, dir string) (Drawn, error) {
	plan := outcomes.Plan()
	settings, err := settingsOf(plan)
	if err != nil {
		return Drawn{}, err
	}
	if len(settings.Figures) == 0 {
		settings.Figures = defaultFigures(plan)
	}
	e := experimentOf(outcomes, summary)
	var drawn Drawn
	var failures []error
	var renderers errgroup.Group
	renderers.SetLimit(min(4, runtime.GOMAXPROCS(0)))
	for _, f := range settings.Figures {
		var p figure.Picture
		if f.Query.SQL == "" {
			p, err = figure.OfMetrics(e, f.spec(), settings.confidence())
		} else {
			f.Query.SQL = f.Query.textFor(plan)
			p, err = queryPicture(ctx, outcomes.Warehouse(), f)
		}
		switch {
		case ctx.Err() != nil:
			return drawn, cmp.Or(renderers.Wait(), ctx.Err())
		case errors.Is(err, window.ErrUnevenBins), errors.Is(err, figure.ErrNothingToDraw):
			drawn.Warnings = append(drawn.Warnings, fmt.Sprintf("figure %s is not drawn: %v", f.Name, err))
		case err != nil:
			failures = append(failures, fmt.Errorf("figure %s: %w", f.Name, err))
		default:
			drawn.Names = append(drawn.Names, f.Name)
			for _, warning := range p.Warnings {
				drawn.Warnings = append(drawn.Warnings, fmt.Sprintf("figure %s: %s", f.Name, warning))
			}
			renderers.Go(func() error { return p.Write(filepath.Join(dir, filepath.Base(f.Name))) })
		}
	}
	return drawn, errors.Join(append(failures, renderers.Wait())...)
}

func (q Query) textFor(plan *results.Plan) string {
	return strings.ReplaceAll(q.SQL, "{experiment}", plan.Experiment)
}

// DrawQuery draws the rows of f.Query into stem.png, .svg, .pdf and .csv.
// An error in the query or its columns wraps results.ErrInvalid.
func DrawQuery(ctx context.Context, warehouse *results.Warehouse, f Figure, stem string) error {
	p, err := queryPicture(ctx, warehouse, f)
	if errors.Is(err, figure.ErrNothingToDraw) {
		return results.Invalidf("%w", err)
	}
	if err != nil {
		return err
	}
	return p.Write(stem)
}

// DrawRows is DrawQuery for rows that are at hand. A cell is nil, a number, a boolean or text.
func DrawRows(columns []string, rows [][]any, f Figure, stem string) error {
	table := figure.NewTable(columns)
	for _, cells := range rows {
		table.Add(cells)
	}
	p, err := figure.OfTable(table, f.spec())
	if err != nil {
		return err
	}
	return p.Write(stem)
}

func queryPicture(ctx context.Context, warehouse *results.Warehouse, f Figure) (figure.Picture, error) {
	var table figure.Table
	query := results.Query{SQL: f.Query.SQL, Analyser: Analyser(), ForFigure: true}
	err := warehouse.Query(ctx, query, func(rows *results.Rows) error {
		table = figure.NewTable(rows.Columns)
		for cells, ok := rows.Next(); ok; cells, ok = rows.Next() {
			if table.Len() == maxQueryRows {
				return results.Invalidf("the query gives more than the limit of %d rows; aggregate them or add USING SAMPLE", maxQueryRows)
			}
			table.Add(cells)
		}
		return nil
	})
	if err != nil {
		return figure.Picture{}, err
	}
	return figure.OfTable(table, f.spec())
}
