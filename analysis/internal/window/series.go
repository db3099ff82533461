package window

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/analysis/internal/steady"
	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// EstimateSeries summarises finite observations as the one run of a scenario, in which observation i is at time i.
func EstimateSeries(ctx context.Context, observations []float64, rule Rule, confidence float64) (summaries.Estimate, error) {
	count := len(observations)
	if isTested := rule.Method != Fixed && rule.Method != None; isTested && count < steady.MinBins {
		return summaries.Estimate{}, fmt.Errorf("too few observations: %d, and the test needs %d", count, steady.MinBins)
	}
	if rule.Time >= float64(count) {
		return summaries.Estimate{}, fmt.Errorf("a cut of %.0f leaves none of the %d observations", rule.Time, count)
	}
	series := simcore.Series{Time: make([]float64, count), Value: observations, Weight: slices.Repeat([]float64{1}, count)}
	for i := range series.Time {
		series.Time[i] = float64(i)
	}
	summary, err := Summarise(ctx, loneRun{series}, rule, confidence)
	if err != nil {
		return summaries.Estimate{}, err
	}
	estimate := summary.Scenarios[0].Estimates[0]
	if estimate.Note == "" && math.IsNaN(estimate.Low) {
		estimate.Note = "no interval: what is kept is too short, or not steady"
	}
	return estimate, nil
}

// A loneRun is a Source of one scenario, and also that scenario's only Run.
type loneRun struct{ series simcore.Series }

func (loneRun) Plan() *results.Plan {
	return &results.Plan{
		Metrics:   []results.PlanMetric{{Weight: "observations"}},
		Scenarios: []results.Scenario{{SteadyState: true, Runs: []results.PlannedRun{{Seed: 1}}}},
	}
}

func (l loneRun) Run(_, _ int) Run { return l }

func (loneRun) OK() bool { return true }

func (loneRun) Failed() bool { return false }

func (l loneRun) Metric(int) float64 { return l.series.MeanFrom(0) }

func (l loneRun) Series() ([]simcore.Series, error) { return []simcore.Series{l.series}, nil }
