package figure

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/gridsweep/gridsweep/analysis/internal/chart"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
)

// A Picture is a chart and the rows behind it.
type Picture struct {
	chart *chart.Chart
	rows  [][]string
	// Warnings name the scenarios that the picture leaves out.
	Warnings []string
}

// OfMetrics lays out an experiment's estimates, whose intervals have that confidence.
func OfMetrics(e *window.Experiment, figure Spec, confidence float64) (p Picture, err error) {
	d := &drawing{figure: figure, experiment: e, plan: e.Plan(), summary: e.Summary, confidence: confidence}
	for _, name := range figure.Metrics {
		if d.plan.MetricIndex(name) < 0 {
			return p, fmt.Errorf("%w: the stored runs have no metric %s", ErrNothingToDraw, name)
		}
	}
	scenarios := figure.Where.Pick(d.plan)
	if len(figure.Baseline) > 0 {
		scenarios, err = d.toBaseline(scenarios)
		if err != nil {
			return p, err
		}
	}
	if len(scenarios) == 0 {
		return p, fmt.Errorf("%w: the plan has none of its scenarios", ErrNothingToDraw)
	}
	d.arrangement = arrange(d.plan, figure, scenarios)
	p.chart, err = d.chart()
	p.rows = d.data.rows
	p.Warnings = d.leftOut()
	return p, err
}

// Write makes a file for each format, by adding its extension to stem.
func (p Picture) Write(stem string) error {
	files, err := p.chart.Render()
	if err != nil {
		return fmt.Errorf("figure %s: %w", filepath.Base(stem), err)
	}
	files["csv"], err = csvText(p.rows)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(stem), 0o777); err != nil {
		return err
	}
	for extension, content := range files {
		err = cmp.Or(err, replaceFile(stem+"."+extension, content))
	}
	return err
}

// replaceFile never leaves half a file, and leaves an equal one untouched.
func replaceFile(path string, content []byte) error {
	old, err := os.ReadFile(path)
	if err == nil && bytes.Equal(old, content) {
		return nil
	}
	return renameio.WriteFile(path, content, 0o666, renameio.WithTempDir(filepath.Dir(path)))
}
