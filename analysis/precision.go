package analysis

import (
	"cmp"

	"github.com/gridsweep/gridsweep/analysis/internal/precision"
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
	// MaxLength is the greatest length to which runs that have not settled are lengthened; 0 is 100 times their own.
	MaxLength float64
	// Baseline, if set, aims at each scenario's paired difference from its baseline. Relative is then a share of the baseline's mean.
	Baseline Selector
	// Best, if set, stops the scenarios that are surely beaten in the first metric.
	Best simcore.Direction
	// Within names parameters whose levels each have a best of their own, as input files do.
	Within []string
}

// Limit is the greatest length of a run that the spec asked to be that long.
func (p Precision) Limit(asked float64) float64 {
	return cmp.Or(p.MaxLength, precision.DefaultStretch*asked)
}

// Next returns the counts and lengths that follow the plan of these outcomes. It depends on their results
// alone. Longest has the greatest length of each scenario's runs, and is nil if none may be lengthened.
func (p Precision) Next(outcomes *results.Outcomes, summary *Summary, longest []float64) (precision.Stage, error) {
	goal := precision.Goal{
		Metrics: p.Metrics, Relative: p.Relative, Confidence: confidenceOf(outcomes.Plan()), Max: p.Max, Longest: longest,
		Baseline: p.Baseline, Racing: p.Best != "", Highest: p.Best == simcore.Higher, Within: p.Within,
	}
	return goal.Next(experimentOf(outcomes, summary))
}
