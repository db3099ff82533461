// Package paired compares scenarios replication by replication, since those share their random numbers.
//
// A comparison is a list of [Term]s: a subject, a baseline with the opposite sign, and for a
// comparison of two comparisons two more. [Pair] takes every term over the same share of its
// runs, the latest of their cuts, drops the replications that some term lacks, and hands the rest
// to package stats. Whatever it dropped or doubts is counted in the [Caveats] of the result.
package paired

import (
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/analysis/internal/stats"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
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

// A Term is one side of a comparison: the mean of some scenarios, added or subtracted.
type Term struct {
	Of        *window.Experiment
	Scenarios []int
	Sign      float64
}

// A Result is a comparison's effect, and all that qualifies it.
type Result struct {
	Effect stats.Effect
	Caveats
	// N counts the replications in the effect. It is 1 where the batches of one long run give the interval.
	N int
	// Values has each replication's own difference or ratio, or NaN.
	Values []float64
	// Signs has the sign of each replication's difference, whatever the measure, and Score counts them.
	Signs []float64
	Score Score
	// Exact says that no side has any randomness.
	Exact bool
	// Share is the part of every series that was left out.
	Share float64
}

// Pair compares terms in the metric of that name. A term with no randomness meets every replication of the others.
func Pair(metric string, measure Measure, terms ...Term) (Result, error) {
	result, count := qualify(metric, terms)
	sides, err := sidesOf(terms, metric, count, func(e *window.Experiment, s, m int) ([]float64, error) {
		return e.Values(s, m, result.Share)
	})
	if err != nil {
		return result, err
	}
	result.Values = make([]float64, count)
	usable := make([]bool, count)
	for r := range count {
		result.Signs = append(result.Signs, sign(sides, r))
		result.Score.Add(result.Signs[r])
		usable[r] = result.admit(sides, r, measure)
		result.Values[r] = math.NaN()
		if usable[r] {
			result.N++
			result.Values[r] = own(sides, r, measure)
		}
	}
	result.Effect = effect(measure, keep(sides, usable))
	if math.IsInf(result.Effect.Mean, 0) {
		result.Effect.P = math.NaN()
	}
	result.NoRatio = result.N > 0 && measure == Ratio && math.IsNaN(result.Effect.Mean)
	if count > 1 || result.Exact || result.N == 0 || measure == GeometricRatio {
		return result, nil
	}
	// Each side has one long run, whose batches stand in for replications.
	batches, err := sidesOf(terms, metric, stats.IntervalBatches, func(e *window.Experiment, s, m int) ([]float64, error) {
		if e.Plan().Scenarios[s].Deterministic() {
			return e.Values(s, m, result.Share)
		}
		return e.BatchValues(s, m, result.Share)
	})
	if batches != nil {
		result.Effect = effect(measure, batches)
		result.Batched = true
	}
	return result, err
}

// Against is Pair for one scenario and its baseline in the same experiment.
func Against(e *window.Experiment, metric string, measure Measure, subject, baseline int) (Result, error) {
	return Pair(metric, measure, Term{e, []int{subject}, 1}, Term{e, []int{baseline}, -1})
}

// qualify finds the window and caveats of a comparison, and how many replications all its sides have.
func qualify(metric string, terms []Term) (result Result, count int) {
	count = math.MaxInt
	for _, t := range terms {
		m := t.Of.Plan().MetricIndex(metric)
		for _, s := range t.Scenarios {
			summary := &t.Of.Summary.Scenarios[s]
			result.Share = max(result.Share, summary.Estimates[m].Cut.Share)
			result.FiniteHorizon = result.FiniteHorizon || summary.Estimates[m].Unsettled()
			result.Failed += summary.Failed
			result.Stopped += window.Stopped(t.Of, s)
			if scenario := &t.Of.Plan().Scenarios[s]; !scenario.Deterministic() {
				count = min(count, len(scenario.Runs))
			}
		}
	}
	if len(terms) > 1 {
		result.Unlike = Unlike(terms[0].Of, terms[0].Scenarios[0], terms[1].Of, terms[1].Scenarios[0])
	}
	if count == math.MaxInt {
		result.Exact = true
		count = 1
	}
	return result, count
}

// A valueReader gives a scenario's values of a metric: one for each replication, a single one that stands for all, or nil.
type valueReader func(e *window.Experiment, scenario, metric int) ([]float64, error)

// sidesOf averages the first values of each term's scenarios. It returns nil if a scenario has none.
func sidesOf(terms []Term, metric string, count int, read valueReader) ([]stats.Side, error) {
	var sides []stats.Side
	for _, t := range terms {
		plan := t.Of.Plan()
		side := stats.Side{Values: make([]float64, count), Sign: t.Sign, Fixed: true}
		for _, s := range t.Scenarios {
			values, err := read(t.Of, s, plan.MetricIndex(metric))
			if err != nil || values == nil {
				return nil, err
			}
			for r := range side.Values {
				side.Values[r] += values[min(r, len(values)-1)] / float64(len(t.Scenarios))
			}
			side.Fixed = side.Fixed && plan.Scenarios[s].Deterministic()
		}
		sides = append(sides, side)
	}
	return sides, nil
}

// admit reports whether every side has a usable value in a replication. If one does not, it counts the reason as a caveat.
func (c *Caveats) admit(sides []stats.Side, r int, measure Measure) bool {
	switch {
	case slices.ContainsFunc(sides, func(side stats.Side) bool { return math.IsNaN(side.Values[r]) }):
		c.Missing++
	case measure == GeometricRatio && slices.ContainsFunc(sides, func(side stats.Side) bool { return side.Values[r] <= 0 }):
		c.NotPositive++
	default:
		return true
	}
	return false
}

// own is the difference or ratio of the sides in a single replication. A ratio to 0 is NaN.
func own(sides []stats.Side, r int, measure Measure) float64 {
	sum, product := 0.0, 1.0
	for _, side := range sides {
		sum += side.Sign * side.Values[r]
		product *= math.Pow(side.Values[r], side.Sign)
	}
	switch {
	case measure == Value || measure == Difference:
		return sum
	case math.IsInf(product, 0):
		return math.NaN()
	}
	return product
}

// keep returns the sides with only the usable replications.
func keep(sides []stats.Side, usable []bool) []stats.Side {
	kept := slices.Clone(sides)
	for i, side := range sides {
		kept[i].Values = nil
		for r, value := range side.Values {
			if usable[r] {
				kept[i].Values = append(kept[i].Values, value)
			}
		}
	}
	return kept
}

func effect(measure Measure, sides []stats.Side) stats.Effect {
	switch measure {
	case Ratio:
		return stats.RatioOfMeans(sides)
	case GeometricRatio:
		return stats.GeometricRatio(sides)
	}
	return stats.Difference(sides)
}
