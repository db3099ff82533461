package analysis

import (
	"slices"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/figure"
	"github.com/gridsweep/gridsweep/analysis/internal/report"
	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
	"github.com/gridsweep/gridsweep/results"
)

// The types of package report that the commands and the server handle.
type (
	// An Experiment is a plan's stored runs with their summary. It gives their conclusions, tables, comparisons and figures.
	Experiment = report.Experiment
	// An Inquiry asks for a comparison of scenarios.
	Inquiry = report.Inquiry
	// An Answer is the outcome of an inquiry.
	Answer = report.Answer
	// A Section is all that the report shows of one experiment.
	Section = report.Section
	// A Rendering is a figure that has been laid out, ready to be written in any format.
	Rendering = figure.Rendering
	// A Screen is what a command shows of some experiments.
	Screen = report.Screen
	// A Grid is a table that is ready to be printed.
	Grid = report.Grid
	// A Cell is a number in a grid as people read it, such as a mean with its interval.
	Cell = report.Cell
)

// Present makes an experiment of a plan's runs and their summary, by the settings in the plan.
// The caller may then fill in its Origin, which the report shows.
func Present(outcomes *results.Outcomes, summary *summaries.Summary) (*Experiment, error) {
	plan := outcomes.Plan()
	s, err := SettingsOf(plan)
	if err != nil {
		return nil, err
	}
	shown := report.Settings{
		Confidence: s.confidence(), Headlines: s.headlines(plan), Analyser: Analyser(),
		Figures: s.Figures, Tables: s.Tables, Claims: s.Claims, Readings: s.readings(),
	}
	if s.Search != nil {
		shown.Search = &report.Search{
			Metric: s.Search.Metric, Better: s.Search.Direction, Over: s.Search.Over,
			Open: s.Search.Open, Leaders: s.Search.Leaders,
		}
		for _, final := range s.Search.Finals {
			shown.Search.Winners = append(shown.Search.Winners, final.Winner)
		}
	}
	return report.New(outcomes, summary, shown), nil
}

// headlines returns the indexes of the metrics to show first: those that a search or a study
// of sensitivity is about, or else those that the study marks, or else its first three.
func (s Settings) headlines(plan *results.Plan) (shown []int) {
	var asked []string
	if s.Search != nil {
		asked = s.Search.Metrics()
	} else if s.Sensitivity != nil {
		asked = s.Sensitivity.Metrics
	}
	for _, name := range asked {
		if m := plan.MetricIndex(name); m >= 0 {
			shown = append(shown, m)
		}
	}
	if shown != nil {
		return shown
	}
	marked := slices.ContainsFunc(plan.Metrics, func(m results.PlanMetric) bool { return m.Headline })
	for m, metric := range plan.Metrics {
		if metric.Headline || !marked && len(shown) < 3 && metric.ChecksumOf == "" {
			shown = append(shown, m)
		}
	}
	return shown
}

// ScenarioName names a scenario by its swept parameters.
func ScenarioName(plan *results.Plan, scenario int) string { return design.Name(plan, scenario) }

// SpreadsheetText puts an apostrophe before text that a spreadsheet would run as a formula.
func SpreadsheetText(text string) string { return figure.SpreadsheetText(text) }
