package main

import (
	"math"

	"github.com/gridsweep/gridsweep/analysis/internal/paired"
	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
	"github.com/gridsweep/gridsweep/analysis/internal/synthetic"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
)

func covers(e summaries.Estimate, truth float64) bool { return e.Low <= truth && truth <= e.High }

// steadyStates measures how often a scenario is called settled, and how often its interval then holds the truth.
func steadyStates() section {
	row := func(name string, k known, replications int, goals ...goal) trialCase {
		return trialCase{name, goals, func(seed int) []float64 {
			summary := synthetic.New(seed, replications, k.at()).Summarise(window.Rule{}).Summary.Scenarios[0]
			settled := !summary.Estimates[0].Unsettled()
			return []float64{is(settled), given(settled, covers(summary.Estimates[0], k.truth))}
		}}
	}
	settles, never, covered := atLeast(0.95), seldom, atLeast(0.85)
	decaying := autoregressive(10, func(share float64) float64 { return 5 * math.Exp(-20*share) })
	climbing := autoregressive(math.NaN(), func(share float64) float64 { return 10 * max(0, share-0.8) })
	return section{"Steady state: model, runs × length", []string{"Settled", "Then covered"}, []trialCase{
		row("M/M/1 at 0.5, 10 × 10,000", singleQueue(0.5, 10_000), 10, settles, covered),
		row("M/M/1 at 0.8, 10 × 10,000", singleQueue(0.8, 10_000), 10, settles, covered),
		row("M/M/1 at 0.9, 10 × 10,000", singleQueue(0.9, 10_000), 10, settles, covered),
		row("M/M/1 at 0.95, 10 × 10,000", singleQueue(0.95, 10_000), 10),
		row("M/M/1 at 0.99, 10 × 10,000", singleQueue(0.99, 10_000), 10, never),
		row("M/M/1 at 1.0, 10 × 10,000", singleQueue(1, 10_000), 10, never),
		row("M/M/1 at 1.0, 3 × 10,000", singleQueue(1, 10_000), 3, never),
		row("M/M/1 at 1.0, 1 × 100,000", singleQueue(1, 100_000), 1),
		row("M/M/1 at 0.95, 50 × 2,000", singleQueue(0.95, 2000), 50, never),
		row("M/M/1 at 0.8, 1 × 100,000 (batch means)", singleQueue(0.8, 100_000), 1, atLeast(0.9), covered),
		row("M/M/4 at 0.85, 10 × 10,000", manyServers(4, 0.85, 10_000), 10, settles, covered),
		row("M/G/1 at 0.7, lognormal σ = 1.2, 10 × 10,000", logNormalQueue(0.7, 1.2, 10_000), 10, settles),
		row("M/G/1 at 0.7, Pareto shape 2.5, 10 × 10,000", paretoQueue(0.7, 2.5, 10_000), 10, settles),
		row("AR(1) with a decaying start, 10 × 5,000", decaying, 10, settles, covered),
		row("AR(1) with a decaying start, 1 × 5,000 (batch means)", decaying, 1, settles, covered),
		row("AR(1) that climbs in its last fifth, 10 × 5,000", climbing, 10, never),
	}}
}

// comparisons measures how often the interval of a paired effect holds the truth.
func comparisons() section {
	row := func(name string, subject, baseline known, replications int, goals ...goal) trialCase {
		return trialCase{name, goals, func(seed int) []float64 {
			e := synthetic.New(seed, replications, subject.at("side", "new"), baseline.at("side", "old")).Summarise(window.Rule{})
			holds := func(measure paired.Measure, truth float64) float64 {
				result := must(paired.Against(e, synthetic.Metric, measure, 0, 1))
				return given(result.Effect.N > 1, result.Effect.Interval(0.95).Contains(truth))
			}
			return []float64{holds(paired.Ratio, subject.truth/baseline.truth), holds(paired.Difference, subject.truth-baseline.truth)}
		}}
	}
	exact, near := atLeast(0.95), atLeast(0.9)
	return section{"Comparison, and pairs", []string{"Ratio covered", "Difference covered"}, []trialCase{
		row("Equal normal distributions, 5", normal("new", 10), normal("old", 10), 5, exact, exact),
		row("Equal lognormal distributions, σ = 1, 10", skewed("new", 1), skewed("old", 1), 10, exact, exact),
		row("M/M/1 at 0.8 against 0.5, 10", singleQueue(0.8, 5000), singleQueue(0.5, 5000), 10, near, near),
		row("M/M/1 at 0.8 against 0.5, one of 50,000", singleQueue(0.8, 50_000), singleQueue(0.5, 50_000), 1, near, near),
		row("A disaster in one run of ten against none, 200", rareDisaster(), normal("old", 100), 200, near, near),
		row("The same, 10", rareDisaster(), normal("old", 100), 10),
	}}
}
