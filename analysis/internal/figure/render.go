package figure

import (
	"bytes"
	"context"
	"encoding/csv"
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

	chart *chart.Chart
	rows  [][]string
	page  *chart.Page
}

// layOut finishes a rendering that has its chart and rows. It passes on the error of a step that failed to make one.
func (f Spec) layOut(r *Rendering, err error) (*Rendering, error) {
	if err != nil {
		return nil, err
	}
	r.chart.Height = f.Height
	r.chart.Style = chart.Style(f.Style)
	r.chart.Legend = chart.LegendPlace(f.Legend)
	r.chart.NoNote = f.NoFooter
	r.Name, r.page = f.Name, r.chart.LayOut()
	r.Warnings = append(r.Warnings, r.page.Warnings()...)
	return r, nil
}

// OmittedFooter is the text that the figure would have under it, if it was asked to leave that out.
func (r *Rendering) OmittedFooter() string {
	if r.chart.NoNote {
		return r.page.Note()
	}
	return ""
}

// Sheets divides the figure, if it must, so that each part can be read on paper that has that many inches inside its margins.
func (r *Rendering) Sheets(width, height float64) (sheets []*Rendering) {
	for _, page := range r.page.Sheets(width, height) {
		sheet := *r
		sheet.page = page
		sheets = append(sheets, &sheet)
	}
	return sheets
}

// File returns the figure as png, svg or pdf, or its numbers as csv. The same outcomes always give the same bytes.
func (r *Rendering) File(format string) ([]byte, error) {
	switch format {
	case "png":
		return r.page.PNG()
	case "svg":
		return r.page.SVG()
	case "pdf":
		return r.page.PDF()
	case "csv":
		var text bytes.Buffer
		err := csv.NewWriter(&text).WriteAll(r.rows)
		return text.Bytes(), err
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
	if f.By != "" {
		return f.layOut(ofBreakdown(e.Plan(), f, confidence, ask))
	}
	if needsJobs(e.Plan(), f) {
		return f.layOut(ofJobs(e, f, ask))
	}
	if f.Query.SQL == "" {
		return f.layOut(ofMetrics(e, f, confidence))
	}
	r, err := ofQuery(f.Query.For(e.Plan()), f, ask)
	if err == nil && f.Group != "" {
		colourAsLevels(r.chart, e.Plan(), f.Group)
	}
	return f.layOut(r, err)
}

// For returns the query's SQL with the plan's experiment named in it.
func (q Query) For(plan *results.Plan) string {
	return strings.ReplaceAll(q.SQL, "{experiment}", plan.Experiment)
}

// RenderQuery lays out the rows of the figure's query. An error in the query or its columns wraps invalid.Err.
func (f Spec) RenderQuery(ctx context.Context, warehouse *results.Warehouse, analyser results.Analyser) (*Rendering, error) {
	return f.layOut(ofQuery(f.Query.SQL, f, Asker(ctx, warehouse, analyser)))
}

// RenderRows is RenderQuery for rows that are at hand. A cell is nil, a number, a boolean or text.
func (f Spec) RenderRows(columns []string, rows [][]any) (*Rendering, error) {
	table := newTable(columns)
	for _, cells := range rows {
		table.add(cells)
	}
	return f.layOut(ofTable(table, f))
}

func ofQuery(sql string, f Spec, ask Ask) (*Rendering, error) {
	table, err := ask(sql)
	if err != nil {
		return nil, err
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
