package calibrate

import (
	"slices"
	"testing"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/paired"
	"github.com/gridsweep/gridsweep/analysis/internal/precision"
	"github.com/gridsweep/gridsweep/analysis/internal/synthetic"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
)

// pursue adds and lengthens runs until the goal asks for no more, within the default limit on length.
func pursue(source *synthetic.Experiment, g precision.Goal) (*window.Experiment, precision.Stage) {
	g.Metrics = []string{synthetic.Metric}
	g.Confidence = 0.95
	for {
		e := source.Summarise(window.Rule{})
		if length := e.Summary.Scenarios[0].Length; length > 0 && g.Longest == nil {
			g.Longest = slices.Repeat([]float64{precision.DefaultStretch * length}, len(e.Summary.Scenarios))
		}
		before := source.Plan().RunCount()
		stage := must(g.Next(e))
		for s, length := range stage.Lengths {
			source.SetLength(s, int(length))
		}
		for s, count := range stage.Counts {
			source.Replicate(s, count)
		}
		if len(stage.Lengths) == 0 && source.Plan().RunCount() == before {
			return e, stage
		}
	}
}

var precisionColumns = append(rates("Settled and covered", "Settled", "Warned at `max`"), runsColumn, column{"Length", "%.0f"})

// stoppingCase measures the coverage of the interval at which [precision] stops. With a baseline it is that of the paired difference.
func stoppingCase(name string, k known, baseline *known, relative float64, goals ...goal) trialCase {
	return trialCase{name, goals, func(seed int) []float64 {
		g := precision.Goal{Relative: relative, Max: 1000}
		scenarios := []synthetic.Scenario{k.at("side", "new")}
		if baseline != nil {
			g.Baseline = design.Selector{"side": {"old"}}
			scenarios = append(scenarios, baseline.at("side", "old"))
		}
		e, stage := pursue(synthetic.New(seed, 10, scenarios...), g)
		summary := e.Summary.Scenarios[0]
		covered := covers(summary.Estimates[0], k.truth)
		if baseline != nil {
			result := must(paired.Against(e, synthetic.Metric, paired.Difference, 0, 1))
			covered = result.Effect.Interval(0.95).Contains(k.truth - baseline.truth)
		}
		settled := len(stage.Unsettled) == 0
		return []float64{
			is(settled && covered), is(settled), is(len(stage.Short) > 0),
			float64(summary.Estimates[0].N), given(summary.Length > 0, summary.Length),
		}
	}}
}

func TestPrecision(t *testing.T) {
	covered := atLeast(0.93)
	section{title: "Precision", columns: precisionColumns, cases: []trialCase{
		stoppingCase("Normal, ±2%", normal("y", 10), nil, 0.02, covered),
		stoppingCase("Lognormal σ = 1, ±20%", skewed("y", 1), nil, 0.2, covered),
		stoppingCase("Lognormal σ = 1.5, ±30%", skewed("y", 1.5), nil, 0.3, covered),
		stoppingCase("A disaster in one run of ten, ±20%", rareDisaster(), nil, 0.2, covered),
		stoppingCase("A 10% event, ±30%", rareEvent(0.1), nil, 0.3, covered),
		stoppingCase("M/M/1 at 0.8, 5,000 customers, ±5%", singleQueue(0.8, 5000), nil, 0.05, covered),
		stoppingCase("M/G/1 at 0.5, lognormal σ = 1.2, 2,000 customers, ±10%", logNormalQueue(0.5, 1.2, 2000), nil, 0.1, covered),
		stoppingCase("M/M/1 at 0.95, 2,000 customers, ±10%", singleQueue(0.95, 2000), nil, 0.1, covered),
		stoppingCase("M/M/1 at 1.0, 500 customers, ±10%", singleQueue(1, 500), nil, 0.1, noGoal, seldom),
		stoppingCase("M/M/1 at 0.7 less 0.65, 2,000 customers, ±2%", singleQueue(0.7, 2000), new(singleQueue(0.65, 2000)), 0.02, covered),
	}}.run(t)
}

// No constant of the methods was chosen on these cases, so they have no goals: the page reports what they give.
func TestFurtherPrecision(t *testing.T) {
	section{title: "Further cases of precision", columns: precisionColumns, fullOnly: true, cases: []trialCase{
		stoppingCase("M/M/1 at 0.9, 500 customers, ±15%", singleQueue(0.9, 500), nil, 0.15),
		stoppingCase("M/M/4 at 0.8, 1,000 customers, ±8%", manyServers(4, 0.8, 1000), nil, 0.08),
		stoppingCase("M/G/1 at 0.6, Weibull shape 0.5, 3,000 customers, ±10%", weibullQueue(0.6, 0.5, 3000), nil, 0.1),
		stoppingCase("M/M/1 at 0.85 less 0.6, 1,000 customers, ±25%", singleQueue(0.85, 1000), new(singleQueue(0.6, 1000)), 0.25),
	}}.run(t)
}
