package calibrate

import (
	"math"
	"testing"

	"github.com/gridsweep/gridsweep/analysis/internal/paired"
	"github.com/gridsweep/gridsweep/analysis/internal/stats"
	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
	"github.com/gridsweep/gridsweep/analysis/internal/synthetic"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
)

func covers(e summaries.Estimate, truth float64) bool { return e.Low <= truth && truth <= e.High }

var (
	steadyColumns = append(rates("Wrong", "Settled"), column{"Width", "%.2f"})
	rarelyWrong   = atMost(0.07)
	settles       = atLeast(0.95)
)

// steadyCase measures how often a row has no mark and yet misses the truth, how often it has no mark,
// and how many times as wide as the plain t interval its interval then is.
func steadyCase(name string, k known, replications int, goals ...goal) trialCase {
	return trialCase{name, goals, func(seed int) []float64 {
		e := synthetic.New(seed, replications, k.at()).Summarise(window.Rule{}).Summary.Scenarios[0].Estimates[0]
		settled := !e.Unsettled()
		plain := stats.Describe(e.Values).Interval(0.95)
		return []float64{is(settled && !covers(e, k.truth)), is(settled), given(settled, (e.High-e.Low)/(plain.High-plain.Low))}
	}}
}

func TestSteadyStates(t *testing.T) {
	narrow := atMost(1.3)
	decaying := autoregressive(0.9, 5000, 10, func(share float64) float64 { return 5 * math.Exp(-20*share) })
	climbing := autoregressive(0.9, 5000, math.NaN(), func(share float64) float64 { return 10 * max(0, share-0.8) })
	section{title: "Steady state: model, runs × length", columns: steadyColumns, cases: []trialCase{
		steadyCase("M/M/1 at 0.5, 10 × 10,000", singleQueue(0.5, 10_000), 10, rarelyWrong, settles, narrow),
		steadyCase("M/M/1 at 0.8, 10 × 10,000", singleQueue(0.8, 10_000), 10, rarelyWrong, settles, narrow),
		steadyCase("M/M/1 at 0.9, 10 × 10,000", singleQueue(0.9, 10_000), 10, rarelyWrong),
		steadyCase("M/M/1 at 0.95, 10 × 10,000", singleQueue(0.95, 10_000), 10, rarelyWrong),
		steadyCase("M/M/1 at 0.99, 10 × 10,000", singleQueue(0.99, 10_000), 10, rarelyWrong),
		steadyCase("M/M/1 at 1.0, 10 × 10,000", singleQueue(1, 10_000), 10, rarelyWrong),
		steadyCase("M/M/1 at 1.0, 3 × 10,000", singleQueue(1, 10_000), 3, rarelyWrong),
		steadyCase("M/M/1 at 1.0, 1 × 100,000", singleQueue(1, 100_000), 1, rarelyWrong),
		steadyCase("M/M/1 at 0.95, 50 × 2,000", singleQueue(0.95, 2000), 50, rarelyWrong),
		steadyCase("M/M/1 at 0.8, 1 × 100,000", singleQueue(0.8, 100_000), 1, rarelyWrong),
		steadyCase("M/M/4 at 0.85, 10 × 10,000", manyServers(4, 0.85, 10_000), 10, rarelyWrong, settles, narrow),
		steadyCase("M/G/1 at 0.7, lognormal σ = 1.2, 10 × 10,000", logNormalQueue(0.7, 1.2, 10_000), 10, rarelyWrong),
		steadyCase("M/G/1 at 0.7, Pareto shape 2.5, 10 × 10,000", paretoQueue(0.7, 2.5, 10_000), 10, atMost(0.15)),
		steadyCase("AR(1) with a decaying start, 10 × 5,000", decaying, 10, rarelyWrong, settles),
		steadyCase("AR(1) with a decaying start, 1 × 5,000", decaying, 1, rarelyWrong),
		steadyCase("AR(1) that climbs in its last fifth, 10 × 5,000", climbing, 10, rarelyWrong),
	}}.run(t)
}

// No constant of the methods was chosen on these cases, so they have no goals: the page reports what they give.
func TestFurtherSteadyStates(t *testing.T) {
	rising := autoregressive(0.7, 2000, 10, func(share float64) float64 { return -3 * math.Exp(-12*share) })
	slow := autoregressive(0.99, 10_000, 10, func(float64) float64 { return 0 })
	section{title: "Further cases: model, runs × length", columns: steadyColumns, fullOnly: true, cases: []trialCase{
		steadyCase("M/M/1 at 0.6, 3 × 5,000", singleQueue(0.6, 5000), 3),
		steadyCase("M/M/1 at 0.7, 100 × 1,500", singleQueue(0.7, 1500), 100),
		steadyCase("M/M/1 at 0.85, 5 × 20,000", singleQueue(0.85, 20_000), 5),
		steadyCase("M/M/1 at 0.88, 30 × 6,000", singleQueue(0.88, 6000), 30),
		steadyCase("M/M/1 at 0.93, 8 × 15,000", singleQueue(0.93, 15_000), 8),
		steadyCase("M/M/1 at 0.97, 2 × 60,000", singleQueue(0.97, 60_000), 2),
		steadyCase("M/M/1 at 0.92, 1 × 30,000", singleQueue(0.92, 30_000), 1),
		steadyCase("M/M/1 at 1.02, 5 × 5,000", singleQueue(1.02, 5000), 5),
		steadyCase("M/M/16 at 0.9, 10 × 15,000", manyServers(16, 0.9, 15_000), 10),
		steadyCase("M/D/1 at 0.9, 6 × 20,000", logNormalQueue(0.9, 0, 20_000), 6),
		steadyCase("M/G/1 at 0.8, Weibull shape 0.5, 10 × 20,000", weibullQueue(0.8, 0.5, 20_000), 10),
		steadyCase("M/G/1 at 0.6, lognormal σ = 1.5, 20 × 8,000", logNormalQueue(0.6, 1.5, 8000), 20),
		steadyCase("M/G/1 at 0.6, Pareto shape 3.2, 15 × 5,000", paretoQueue(0.6, 3.2, 5000), 15),
		steadyCase("M/G/1 at 0.5, Pareto shape 2.2, 10 × 20,000", paretoQueue(0.5, 2.2, 20_000), 10),
		steadyCase("AR(1), φ = 0.7, rising slowly to its level, 20 × 2,000", rising, 20),
		steadyCase("AR(1), φ = 0.99, 5 × 10,000", slow, 5),
	}}.run(t)
}

func TestComparisons(t *testing.T) {
	row := func(name string, subject, baseline known, replications int, goals ...goal) trialCase {
		return trialCase{name, goals, func(seed int) []float64 {
			e := synthetic.New(seed, replications, subject.at("side", "new"), baseline.at("side", "old")).Summarise(window.Rule{})
			holds := func(measure paired.Measure, truth float64) float64 {
				result := must(paired.Against(e, synthetic.Metric, measure, 0, 1))
				return given(result.Effect.N > 1, is(result.Effect.Interval(0.95).Contains(truth)))
			}
			return []float64{holds(paired.Ratio, subject.truth/baseline.truth), holds(paired.Difference, subject.truth-baseline.truth)}
		}}
	}
	symmetric, skew := atLeast(0.93), atLeast(0.9)
	section{title: "Comparison, and pairs", columns: rates("Ratio covered", "Difference covered"), cases: []trialCase{
		row("Equal normal distributions, 5", normal("new", 10), normal("old", 10), 5, symmetric, symmetric),
		row("Equal lognormal distributions, σ = 1, 10", skewed("new", 1), skewed("old", 1), 10, symmetric, symmetric),
		row("M/M/1 at 0.8 against 0.5, 10", singleQueue(0.8, 5000), singleQueue(0.5, 5000), 10, skew, skew),
		row("M/M/1 at 0.8 against 0.5, one of 50,000", singleQueue(0.8, 50_000), singleQueue(0.5, 50_000), 1, skew, skew),
		row("A disaster in one run of ten against none, 200", rareDisaster(), normal("old", 100), 200, skew, skew),
		row("The same, 10", rareDisaster(), normal("old", 100), 10),
	}}.run(t)
}
