package analysis

import (
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/paired"
	"github.com/gridsweep/gridsweep/analysis/internal/stats"
	"github.com/gridsweep/gridsweep/results"
)

// A Measure is what a comparison estimates.
type Measure string

// The measures.
const (
	Value      Measure = "value"
	Difference Measure = "difference"
	// Ratio is the ratio of the two means.
	Ratio Measure = "ratio"
	// GeometricRatio is the geometric mean of each replication's ratio. It describes the
	// typical replication, and can lie on the other side of 1 from the ratio of the means.
	GeometricRatio Measure = "geometric mean ratio"
)

// A Paired is a measure over paired replications, with its interval and all that qualifies it.
// An end of a ratio's interval is infinite where the baseline's mean may be 0.
type Paired struct {
	results.Estimate
	// Exact says that no side has any randomness, so there is one run of each and no interval.
	Exact bool
	// FiniteHorizon says that a side never settles, so the result describes runs of this length only.
	FiniteHorizon bool
	// P is two-sided, from the paired t test of no effect. It is NaN where there is no interval.
	P float64
	// From is the latest of the sides' warm-up cuts, each on its own clock.
	From float64
	// Failed and Stopped count runs; the stopped ones are in the mean.
	Failed, Stopped int
	// Missing counts replications with no value on some side, and NotPositive those with no logarithm for a geometric mean.
	Missing, NotPositive int

	// remarks are the caveats that have no field.
	remarks []string
}

// Caveats lists what qualifies the result, or is empty.
func (p Paired) Caveats() string {
	counted := paired.Caveats{
		FiniteHorizon: p.FiniteHorizon, Failed: p.Failed, Stopped: p.Stopped, Missing: p.Missing, NotPositive: p.NotPositive,
	}
	return strings.Join(append(counted.Notes(), p.remarks...), "; ")
}

func newPaired(r paired.Result, measure Measure, confidence float64) Paired {
	interval := r.Effect.Interval(confidence)
	p := Paired{
		Estimate: results.Estimate{Mean: r.Effect.Mean, Low: interval.Low, High: interval.High, N: r.N, Values: r.Values},
		Exact:    r.Exact, FiniteHorizon: r.FiniteHorizon, P: r.Effect.P, From: r.From,
		Failed: r.Failed, Stopped: r.Stopped, Missing: r.Missing, NotPositive: r.NotPositive,
		remarks: paired.Caveats{NoRatio: r.NoRatio, Batched: r.Batched}.Notes(),
	}
	remark := func(applies bool, what string) {
		if applies {
			p.remarks = append(p.remarks, what)
		}
	}
	remark(measure == GeometricRatio, "geometric mean")
	remark(r.N == 0, "no data")
	remark(r.N == 1 && !r.Batched, "one run, so no interval")
	showsEffect := r.Effect.P < 1
	remark(r.Effect.Flat && r.Effect.Doubted() && showsEffect && r.N < stats.EnoughEqualRuns,
		"every replication gives the same, which so few cannot show to be the rule")
	return p
}
