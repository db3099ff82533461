package figure

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/gridsweep/gridsweep/analysis/internal/chart"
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

	rows    [][]string
	drawing chart.Drawing
}

// A picture is a chart that is not yet laid out, and the rows behind it.
type picture struct {
	chart *chart.Chart
	rows  [][]string
	// warnings name the scenarios that the picture leaves out.
	warnings []string
}

func (p picture) render(name string) *Rendering {
	drawing := p.chart.LayOut()
	return &Rendering{Name: name, Warnings: append(p.warnings, drawing.Warnings()...), rows: p.rows, drawing: drawing}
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
		return csvText(r.rows)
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

// Render lays out a figure of an experiment, whose intervals have that confidence. An error in its query wraps invalid.Err.
func Render(e *window.Experiment, f Spec, confidence float64, ask Ask) (*Rendering, error) {
	var p picture
	var err error
	switch {
	case f.Query.SQL != "":
		p, err = ofQuery(f.Query.For(e.Plan()), f, ask)
		if err == nil && f.Group != "" {
			colourAsLevels(p.chart, e.Plan(), f.Group)
		}
	case needsJobs(e.Plan(), f):
		p, err = ofJobs(e, f, ask)
	default:
		p, err = ofMetrics(e, f, confidence)
	}
	if errors.Is(err, window.ErrUnevenBins) {
		return nil, fmt.Errorf("%w: %w", ErrNothingToDraw, err)
	}
	if err != nil {
		return nil, err
	}
	return p.render(f.Name), nil
}

// For returns the query's SQL with the plan's experiment named in it.
func (q Query) For(plan *results.Plan) string {
	return strings.ReplaceAll(q.SQL, "{experiment}", plan.Experiment)
}

// RenderQuery lays out the rows of the figure's query. An error in the query or its columns wraps invalid.Err.
func (f Spec) RenderQuery(ctx context.Context, warehouse *results.Warehouse, analyser results.Analyser) (*Rendering, error) {
	p, err := ofQuery(f.Query.SQL, f, Asker(ctx, warehouse, analyser))
	if err != nil {
		return nil, err
	}
	return p.render(f.Name), nil
}

// RenderRows is RenderQuery for rows that are at hand. A cell is nil, a number, a boolean or text.
func (f Spec) RenderRows(columns []string, rows [][]any) (*Rendering, error) {
	table := newTable(columns)
	for _, cells := range rows {
		table.add(cells)
	}
	p, err := ofTable(table, f)
	if err != nil {
		return nil, err
	}
	return p.render(f.Name), nil
}

func ofQuery(sql string, f Spec, ask Ask) (picture, error) {
	table, err := ask(sql)
	if err != nil {
		return picture{}, err
	}
	return ofTable(table, f)
}

// Asker returns the function through which figures query the warehouse.
func Asker(ctx context.Context, warehouse *results.Warehouse, analyser results.Analyser) Ask {
	return func(sql string) (table Table, err error) {
		err = warehouse.Query(ctx, results.Query{SQL: sql, Analyser: analyser, ForFigure: true}, func(rows *results.Rows) error {
			table = newTable(rows.Columns)
			for cells, ok := rows.Next(); ok; cells, ok = rows.Next() {
				if table.Len() == maxQueryRows {
					const form = "the query gives more than the limit of %d rows; aggregate them or add USING SAMPLE"
					return invalid.Errorf(form, maxQueryRows)
				}
				table.add(cells)
			}
			return nil
		})
		return table, err
	}
}
