// Package window chooses the part of each run that counts, and averages over it.
//
// Series that have the same bin edges are on one clock. The series of a clock are tested
// together and all take the latest of their cuts; nothing else is touched by it, neither a
// series on another clock nor a plain number. A cut is kept both as a time and as a share of the
// bins, since scenarios that are compared may have different clocks.
//
// Runs come from a [Source], so that the same code serves a warehouse and runs made in memory.
package window

import (
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// A Source has the runs of a plan.
type Source interface {
	Plan() *results.Plan
	Run(scenario, run int) Run
}

// A Run is one replication. Its methods are those of results.Outcome.
type Run interface {
	OK() bool
	Failed() bool
	Metric(metric int) float64
	Series() ([]simcore.Series, error)
}

// Stored returns a warehouse's runs as a Source.
func Stored(outcomes *results.Outcomes) Source { return stored{outcomes} }

type stored struct{ *results.Outcomes }

func (s stored) Run(scenario, run int) Run { return s.Outcomes.Run(scenario, run) }

// Stopped counts a scenario's runs that were stopped at the study's horizon.
func Stopped(source Source, scenario int) (count int) {
	plan := source.Plan()
	for r := range plan.Scenarios[scenario].Runs {
		for m, metric := range plan.Metrics {
			if metric.Horizon && source.Run(scenario, r).Metric(m) > 0 {
				count++
				break
			}
		}
	}
	return count
}

// Finished counts a scenario's finished runs.
func Finished(source Source, scenario int) (count int) {
	for r := range source.Plan().Scenarios[scenario].Runs {
		if source.Run(scenario, r).OK() {
			count++
		}
	}
	return count
}

// A start gives the first bin to keep of one run's series of a metric.
type start func(metric int, series simcore.Series) int

// atShare starts every series at a share of its own bins.
func atShare(share float64) start {
	return func(_ int, series simcore.Series) int {
		// The slack keeps a share that was a whole number of bins from rounding up.
		bin := int(math.Ceil(share*float64(len(series.Time)) - 1e-9))
		return max(0, min(bin, len(series.Time)-1))
	}
}

// atCuts starts each series at the time of its metric's cut. It is nil if none has one.
func atCuts(metrics []*metric) start {
	if !slices.ContainsFunc(metrics, func(m *metric) bool { return m.Cut.Share > 0 }) {
		return nil
	}
	return func(m int, series simcore.Series) int {
		if metrics[m].Cut.Share == 0 {
			return 0
		}
		bin, _ := slices.BinarySearch(series.Time, metrics[m].Cut.End)
		return bin
	}
}

// means returns, by metric and then run, the mean from a start on. A run that has no series
// of a metric keeps its plain number, and one that has not finished has NaN. A nil start cuts nothing.
// An infinite value stays, so that no cut can hide it.
func means(source Source, scenario int, from start) ([][]float64, error) {
	plan := source.Plan()
	runs := len(plan.Scenarios[scenario].Runs)
	values := make([][]float64, len(plan.Metrics))
	for m := range values {
		values[m] = make([]float64, runs)
	}
	for r := range runs {
		run := source.Run(scenario, r)
		for m := range values {
			values[m][r] = run.Metric(m)
		}
		if from == nil {
			continue
		}
		all, err := run.Series()
		if err != nil {
			return nil, err
		}
		for m, series := range all {
			if first := from(m, series); first > 0 && !math.IsInf(values[m][r], 0) {
				values[m][r] = tail(series, first).MeanFrom(math.Inf(-1))
			}
		}
	}
	return values, nil
}

func tail(series simcore.Series, first int) simcore.Series {
	return simcore.Series{Time: series.Time[first:], Value: series.Value[first:], Weight: series.Weight[first:]}
}
