package analysis

import (
	"github.com/gridsweep/gridsweep/analysis/internal/report"
	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
	"github.com/gridsweep/gridsweep/results"
)

// The types of package report that the commands and the server handle.
type (
	// An Experiment is a plan's stored runs with their summary. It gives their conclusions, tables, comparisons and figures.
	Experiment = report.Experiment
	// An Origin is what the program knows of an experiment, and its stored plan does not.
	Origin = report.Origin
	// A Table declares one metric with some parameters down its side and others across its top.
	Table = report.Table
	// An Inquiry asks for a comparison of scenarios, and an Answer has its outcome.
	Inquiry = report.Inquiry
	Answer  = report.Answer
	// A Section is all that the report shows of one experiment.
	Section = report.Section
	// A Screen is what a command shows of some experiments.
	Screen = report.Screen
	// A Grid is a table that is ready to be printed, and a Cell a number in it as people read it.
	Grid = report.Grid
	Cell = report.Cell
)

// Present makes an experiment of a plan's runs and their summary, by the settings in the plan.
func Present(outcomes *results.Outcomes, summary *summaries.Summary, origin Origin) (*Experiment, error) {
	plan := outcomes.Plan()
	s, err := SettingsOf(plan)
	if err != nil {
		return nil, err
	}
	shown := report.Settings{Confidence: s.confidence(), Headlines: headlines(plan), Figures: s.Figures, Tables: s.Tables, Analyser: Analyser()}
	for _, reading := range s.readings() {
		read := report.Reading{Name: reading.Name, Metrics: reading.Metrics}
		for _, claim := range s.Claims {
			if claim.Headline != "" {
				read.Headlines = append(read.Headlines, report.Headline{Name: claim.Name, Sentence: claim.Headline, Claim: reading.apply(claim)})
			}
		}
		shown.Readings = append(shown.Readings, read)
	}
	if s.Search != nil {
		shown.Search = &report.Search{Metric: s.Search.Metric, Better: s.Search.Direction, Over: s.Search.Over}
		for _, final := range s.Search.Finals {
			shown.Search.Winners = append(shown.Search.Winners, final.Winner)
		}
	}
	return report.New(outcomes, summary, shown, origin), nil
}
