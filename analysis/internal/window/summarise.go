package window

import (
	"context"
	"slices"

	"github.com/gridsweep/gridsweep/analysis/internal/stats"
	"github.com/gridsweep/gridsweep/analysis/internal/steady"
	"github.com/gridsweep/gridsweep/results"
)

// Summarise finds each scenario's cuts, and estimates each metric over what they keep. It judges no claim.
func Summarise(ctx context.Context, source Source, rule Rule, confidence float64) (*results.Summary, error) {
	summary := &results.Summary{Scenarios: make([]results.ScenarioSummary, len(source.Plan().Scenarios))}
	for s := range summary.Scenarios {
		err := ctx.Err()
		if err != nil {
			return nil, err
		}
		summary.Scenarios[s], err = summariseScenario(source, s, rule, confidence)
		if err != nil {
			return nil, err
		}
	}
	return summary, nil
}

func summariseScenario(source Source, s int, rule Rule, confidence float64) (summary results.ScenarioSummary, err error) {
	plan := source.Plan()
	scenario := &plan.Scenarios[s]
	c := cutter{
		rule: rule, method: rule.methodFor(scenario), metrics: plan.Metrics,
		cuts: uncut(len(plan.Metrics)), troubled: map[steady.Trouble][]string{},
	}
	oneLongRun := len(scenario.Runs) == 1 && !scenario.Deterministic() && (scenario.SteadyState || c.method != None)
	if c.method != None || oneLongRun {
		c.pools, err = poolAll(source, s)
		if err != nil {
			return summary, err
		}
		for m, metric := range plan.Metrics {
			if metric.Weight == "" {
				c.pools[m] = pooled{} // Any series that it has is only to be looked at.
			}
		}
	}
	if c.method != None {
		for _, clock := range clocks(c.pools) {
			if err := c.cutClock(clock); err != nil {
				return summary, err
			}
		}
	}
	summary.Warmup = c.warmup()
	summary.Cuts = c.cuts

	var from start
	if slices.ContainsFunc(c.cuts, func(cut results.Cut) bool { return cut.Share > 0 }) {
		from = atCuts(c.cuts)
	}
	values, err := means(source, s, from)
	if err != nil {
		return summary, err
	}
	for m := range values {
		sample := stats.Describe(values[m])
		interval := sample.Interval(confidence)
		if oneLongRun && !summary.Warmup.Unsettled() {
			interval = c.pools[m].batchInterval(c.cuts[m].Share, sample.Mean, confidence)
		}
		estimate := results.Estimate{Mean: sample.Mean, Low: interval.Low, High: interval.High, N: sample.N, Values: values[m]}
		summary.Estimates = append(summary.Estimates, estimate)
	}
	for r := range scenario.Runs {
		if source.Run(s, r).Failed() {
			summary.Failed++
		}
	}
	return summary, nil
}

// batchInterval is the batch-means interval about the mean of one run from a share on. There is
// none unless what is kept is long enough to be tested, and passes the checks for a steady state.
func (p *pooled) batchInterval(share, mean, confidence float64) stats.Interval {
	if len(p.times) < steady.MinBins {
		return stats.NoInterval()
	}
	series := p.series()
	first := atShare(share)(0, series)
	if !p.Holds(first) {
		return stats.NoInterval()
	}
	batches := stats.Describe(stats.BatchValues(series.Value[first:], series.Weight[first:]))
	batches.Mean = mean
	return batches.Interval(confidence)
}
