package figure

import (
	"fmt"

	"github.com/gridsweep/gridsweep/analysis/internal/chart"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
	"github.com/gridsweep/gridsweep/results"
)

// A Picture is a chart and the rows behind it.
type Picture struct {
	chart *chart.Chart
	rows  [][]string
	// Warnings name the scenarios that the picture leaves out.
	Warnings []string
	// groupColumn is that of a table's groups.
	groupColumn string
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

// ColourAsLevels gives the groups of a table the colours that a plan's levels have.
func (p Picture) ColourAsLevels(plan *results.Plan) {
	if p.groupColumn != "" {
		colourAsLevels(p.chart, plan, p.groupColumn)
	}
}

// LayOut places the picture's parts on a page.
func (p Picture) LayOut() chart.Drawing { return p.chart.LayOut() }

// CSV has the rows behind the picture.
func (p Picture) CSV() ([]byte, error) { return csvText(p.rows) }
