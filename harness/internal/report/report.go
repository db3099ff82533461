// Package report joins analysis's presentation to what only the harness has: the studies, the spec's own text and the table formats.
package report

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// File is the name of a report.
const File = "report.html"

// Read summarises a plan's stored runs and passes them to use. If a compaction removes a file meanwhile, use is called again.
func Read(ctx context.Context, warehouse *results.Warehouse, plan *results.Plan, studies []simcore.Study, use func(*analysis.Experiment) error) error {
	return warehouse.Read(plan, func(outcomes *results.Outcomes) error {
		summary, err := analysis.Summarise(ctx, outcomes)
		if err != nil {
			return err
		}
		e, err := Present(outcomes, summary, studies)
		if err != nil {
			return err
		}
		return use(e)
	})
}

// Present is analysis.Present, with the experiment's origin found from its plan.
func Present(outcomes *results.Outcomes, summary *analysis.Summary, studies []simcore.Study) (*analysis.Experiment, error) {
	e, err := analysis.Present(outcomes, summary)
	if err == nil {
		fillOrigin(e, studies)
	}
	return e, err
}

// Publish writes an experiment's figures, tables and report into its folder, and returns what the report shows.
// A figure whose query is wrong does not keep the rest from being written: the section then comes with that error.
func Publish(ctx context.Context, e *analysis.Experiment) (*analysis.Section, error) {
	if err := os.MkdirAll(e.Dir(), 0o777); err != nil {
		return nil, err
	}
	section, err := e.Compose(ctx, true)
	if err != nil {
		return nil, err
	}
	save := func(name string, write func(io.Writer) error) {
		var content bytes.Buffer
		if err == nil {
			err = write(&content)
		}
		if err == nil {
			err = renameio.WriteFile(filepath.Join(e.Dir(), filepath.Base(name)), content.Bytes(), 0o666, renameio.WithTempDir(e.Dir()))
		}
	}
	save(File, func(w io.Writer) error { return section.Write(w) })
	for _, t := range section.Tables {
		save(t.Name+".table.tex", func(w io.Writer) error { return table.WriteGrid(w, table.LaTeX, t.Paper()) })
		save(t.Name+".table.md", func(w io.Writer) error { return table.WriteGrid(w, table.Markdown, t.Paper()) })
		save(t.Name+".table.csv", func(w io.Writer) error { return table.WriteGrid(w, table.CSV, t.Data()) })
	}
	if err != nil {
		return nil, err
	}
	return section, section.Wrong
}
