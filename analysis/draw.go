package analysis

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/google/renameio/v2"
	"golang.org/x/sync/errgroup"

	"github.com/gridsweep/gridsweep/analysis/internal/chart"
	"github.com/gridsweep/gridsweep/analysis/internal/figure"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/results/invalid"
)

// maxQueryRows keeps a figure's files to a size that can be opened.
const maxQueryRows = 500_000

// A Rendering is a figure that has been laid out, ready to be written in any format.
type Rendering struct {
	Name string
	// Warnings say what the figure leaves out or cannot show.
	Warnings []string

	picture figure.Picture
	drawing chart.Drawing
}

func newRendering(name string, p figure.Picture) *Rendering {
	drawing := p.LayOut()
	return &Rendering{Name: name, Warnings: append(p.Warnings, drawing.Warnings()...), picture: p, drawing: drawing}
}

// File returns the figure as png, svg or pdf, or its numbers as csv. The same outcomes always give the same bytes.
func (r *Rendering) File(format string) ([]byte, error) {
	switch format {
	case "png":
		return r.drawing.PNG()
	case "svg":
		return r.drawing.SVG()
	case "pdf":
		return r.drawing.PDF()
	case "csv":
		return r.picture.CSV()
	}
	return nil, invalid.Errorf("a figure is png, svg, pdf or csv, not %.40q", format)
}

// Write makes stem.png, .svg, .pdf and .csv. It never leaves half a file, and leaves an equal one untouched.
func (r *Rendering) Write(stem string) error {
	err := os.MkdirAll(filepath.Dir(stem), 0o777)
	if err != nil {
		return err
	}
	for _, format := range []string{"png", "svg", "pdf", "csv"} {
		content, err := r.File(format)
		if err != nil {
			return fmt.Errorf("figure %s: %w", filepath.Base(stem), err)
		}
		path := stem + "." + format
		old, err := os.ReadFile(path)
		if err == nil && bytes.Equal(old, content) {
			continue
		}
		err = renameio.WriteFile(path, content, 0o666, renameio.WithTempDir(filepath.Dir(path)))
		if err != nil {
			return err
		}
	}
	return nil
}

// ErrNothingToDraw is wrapped by the reason why a figure has no data.
var ErrNothingToDraw = figure.ErrNothingToDraw

// Render lays out one figure of the outcomes' plan. An error in its query wraps invalid.Err.
func Render(ctx context.Context, outcomes *results.Outcomes, summary *results.Summary, f Figure) (*Rendering, error) {
	plan := outcomes.Plan()
	e := experimentOf(outcomes, summary)
	ask := asker(ctx, outcomes.Warehouse())
	var p figure.Picture
	var err error
	switch {
	case f.Query.SQL != "":
		p, err = queryPicture(ask, f.Query.textFor(plan), f)
		p.ColourAsLevels(plan)
	case len(f.Metrics) == 0 && f.Kind != KindGantt:
		err = invalid.Errorf("a figure needs a metric or a query")
	case figure.NeedsJobs(plan, f.spec()):
		p, err = figure.OfJobs(e, f.spec(), ask)
	default:
		p, err = figure.OfMetrics(e, f.spec(), ConfidenceOf(plan))
	}
	if errors.Is(err, window.ErrUnevenBins) {
		return nil, fmt.Errorf("%w: %w", ErrNothingToDraw, err)
	}
	if err != nil {
		return nil, err
	}
	return newRendering(f.Name, p), nil
}

// Drawn lists the figures that Draw wrote, and says why it skipped any, or any scenario.
type Drawn struct {
	Names    []string
	Warnings []string
}

// RenderAll passes each figure of the outcomes' plan to use. A figure whose query
// is wrong does not keep the others from being drawn; the error wraps invalid.Err.
func RenderAll(ctx context.Context, outcomes *results.Outcomes, summary *results.Summary, use func(*Rendering)) (Drawn, error) {
	settings, err := SettingsOf(outcomes.Plan())
	if err != nil {
		return Drawn{}, err
	}
	var drawn Drawn
	var failures []error
	for _, f := range settings.Figures {
		if !f.applies(outcomes.Plan(), summary) {
			continue
		}
		rendering, err := Render(ctx, outcomes, summary, f)
		switch {
		case ctx.Err() != nil:
			return drawn, ctx.Err()
		case errors.Is(err, ErrNothingToDraw):
			drawn.Warnings = append(drawn.Warnings, fmt.Sprintf("figure %s is not drawn: %v", f.Name, err))
		case err != nil:
			failures = append(failures, fmt.Errorf("figure %s: %w", f.Name, err))
		default:
			drawn.Names = append(drawn.Names, f.Name)
			for _, warning := range rendering.Warnings {
				drawn.Warnings = append(drawn.Warnings, fmt.Sprintf("figure %s: %s", f.Name, warning))
			}
			use(rendering)
		}
	}
	return drawn, errors.Join(failures...)
}

// Draw is RenderAll into dir, each figure as NAME.png, .svg, .pdf and .csv.
func Draw(ctx context.Context, outcomes *results.Outcomes, summary *results.Summary, dir string) (Drawn, error) {
	var writers errgroup.Group
	writers.SetLimit(min(4, runtime.GOMAXPROCS(0)))
	drawn, err := RenderAll(ctx, outcomes, summary, func(r *Rendering) {
		writers.Go(func() error { return r.Write(filepath.Join(dir, filepath.Base(r.Name))) })
	})
	return drawn, errors.Join(err, writers.Wait())
}

// textFor is the query's SQL with the plan's experiment named in it.
func (q Query) textFor(plan *results.Plan) string {
	return strings.ReplaceAll(q.SQL, "{experiment}", plan.Experiment)
}

// RenderQuery lays out the rows of f.Query. An error in the query or its columns wraps invalid.Err.
func RenderQuery(ctx context.Context, warehouse *results.Warehouse, f Figure) (*Rendering, error) {
	p, err := queryPicture(asker(ctx, warehouse), f.Query.SQL, f)
	if errors.Is(err, ErrNothingToDraw) {
		return nil, invalid.Errorf("%w", err)
	}
	if err != nil {
		return nil, err
	}
	return newRendering(f.Name, p), nil
}

// DrawQuery is RenderQuery into stem.png, .svg, .pdf and .csv.
func DrawQuery(ctx context.Context, warehouse *results.Warehouse, f Figure, stem string) error {
	rendering, err := RenderQuery(ctx, warehouse, f)
	if err != nil {
		return err
	}
	return rendering.Write(stem)
}

// RenderRows is RenderQuery for rows that are at hand. A cell is nil, a number, a boolean or text.
func RenderRows(columns []string, rows [][]any, f Figure) (*Rendering, error) {
	table := figure.NewTable(columns)
	for _, cells := range rows {
		table.Add(cells)
	}
	p, err := figure.OfTable(table, f.spec())
	if err != nil {
		return nil, err
	}
	return newRendering(f.Name, p), nil
}

// DrawRows is RenderRows into stem.png, .svg, .pdf and .csv.
func DrawRows(columns []string, rows [][]any, f Figure, stem string) error {
	rendering, err := RenderRows(columns, rows, f)
	if err != nil {
		return err
	}
	return rendering.Write(stem)
}

func queryPicture(ask figure.Ask, sql string, f Figure) (figure.Picture, error) {
	table, err := ask(sql)
	if err != nil {
		return figure.Picture{}, err
	}
	return figure.OfTable(table, f.spec())
}

// asker returns the function through which figures query the warehouse.
func asker(ctx context.Context, warehouse *results.Warehouse) figure.Ask {
	return func(sql string) (table figure.Table, err error) {
		err = warehouse.Query(ctx, results.Query{SQL: sql, Analyser: Analyser(), ForFigure: true}, func(rows *results.Rows) error {
			table = figure.NewTable(rows.Columns)
			for cells, ok := rows.Next(); ok; cells, ok = rows.Next() {
				if table.Len() == maxQueryRows {
					const form = "the query gives more than the limit of %d rows; aggregate them or add USING SAMPLE"
					return invalid.Errorf(form, maxQueryRows)
				}
				table.Add(cells)
			}
			return nil
		})
		return table, err
	}
}
