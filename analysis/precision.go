package analysis

import (
	"github.com/gridsweep/gridsweep/analysis/internal/precision"
	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// Precision adds replications to each scenario until its intervals are narrow enough.
type Precision struct {
	Metrics []string
	// Relative is the widest half-width allowed, as a share of the mean.
	Relative float64
	// Max is the most replications that a scenario gets.
	Max int
	// Baseline, if set, aims at each scenario's paired difference from its baseline. Relative is then a share of the baseline's mean.
	Baseline Selector
	// Best, if set, stops the scenarios that are surely beaten in the first metric.
	Best simcore.Direction
	// Within names parameters whose levels each have a best of their own, as input files do.
	Within []string
}

// A Stage is the next number of replications of each scenario. It also names those that stop without the precision.
type Stage struct {
	Counts []int
	// Short are at the maximum. Unsettled have no steady state to close in on. Beaten are surely not the best.
	Short, Unsettled, Beaten []string
}

// Next returns the stage that follows the plan of these outcomes. It depends on their results alone.
func (p Precision) Next(outcomes *results.Outcomes, summary *summaries.Summary) (Stage, error) {
	goal := precision.Goal{
		Metrics: p.Metrics, Relative: p.Relative, Confidence: ConfidenceOf(outcomes.Plan()), Max: p.Max,
		Baseline: p.Baseline, Racing: p.Best != "", Highest: p.Best == simcore.Higher, Within: p.Within,
	}
	stage, err := goal.Next(experimentOf(outcomes, summary))
	return Stage(stage), err
}
