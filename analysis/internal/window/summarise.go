package window

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/analysis/internal/stats"
	"github.com/gridsweep/gridsweep/analysis/internal/steady"
	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
	"github.com/gridsweep/gridsweep/results"
)

// Summarise finds each scenario's cuts, and estimates each metric over what they keep. It judges no claim.
func Summarise(ctx context.Context, source Source, rule Rule, confidence float64) (*summaries.Summary, error) {
	summary := &summaries.Summary{Scenarios: make([]summaries.Scenario, len(source.Plan().Scenarios))}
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

// A metric is one metric of a scenario while it is being summarised.
type metric struct {
	results.PlanMetric
	pooled
	summaries.Estimate
}

func summariseScenario(source Source, s int, rule Rule, confidence float64) (summary summaries.Scenario, err error) {
	plan := source.Plan()
	scenario := &plan.Scenarios[s]
	method := rule.methodFor(scenario)
	oneLongRun := len(scenario.Runs) == 1 && !scenario.Deterministic() && (scenario.SteadyState || method != None)
	pools := make([]pooled, len(plan.Metrics))
	if method != None || oneLongRun {
		pools, err = poolAll(source, s)
		if err != nil {
			return summary, err
		}
	}
	metrics := make([]*metric, len(plan.Metrics))
	for i, declared := range plan.Metrics {
		metrics[i] = &metric{PlanMetric: declared, pooled: pools[i], Estimate: summaries.Estimate{Cut: summaries.Cut{Method: None}}}
		if declared.Weight == "" {
			metrics[i].pooled = pooled{} // Any series that it has is only to be looked at.
			metrics[i].Note = summaries.NeverCut
		}
	}
	if method != None {
		for _, clock := range clocks(metrics) {
			if err := rule.cutClock(method, clock); err != nil {
				return summary, err
			}
		}
	}
	var from start
	if slices.ContainsFunc(metrics, func(m *metric) bool { return m.Cut.Share > 0 }) {
		from = atCuts(metrics)
	}
	values, err := means(source, s, from)
	if err != nil {
		return summary, err
	}
	worst := worstOf(metrics)
	finished := Finished(source, s)
	for i, m := range metrics {
		m.Values = values[i]
		if m.ChecksumOf != "" {
			summary.Estimates = append(summary.Estimates, summaries.Estimate{Mean: math.NaN(), Low: math.NaN(), High: math.NaN(), Values: m.Values})
			continue
		}
		sample := stats.Describe(m.Values)
		if !m.Tested && sample.N > 0 && (m.Weight == "" || m.Note == "") {
			m.Tested, m.Trouble = worst.Tested, worst.Trouble
		}
		if trouble := steady.Trouble(m.Trouble); trouble != "" {
			m.Note = fmt.Sprintf("%s: %s", trouble, trouble.Advice())
		}
		interval := sample.Interval(confidence)
		if oneLongRun && !m.Unsettled() {
			interval = m.batchInterval(m.Cut.Share, sample.Mean, confidence)
		}
		m.Estimate.Mean, m.Low, m.High = sample.Mean, interval.Low, interval.High
		m.N, m.Gaps = sample.N, finished-sample.N
		summary.Estimates = append(summary.Estimates, m.Estimate)
	}
	summary.Diverges = worst.Trouble == string(steady.Diverging)
	for r := range scenario.Runs {
		if source.Run(s, r).Failed() {
			summary.Failed++
		}
	}
	summaries.Bridge(&summary)
	return summary, nil
}

// worstOf returns the verdict that explains most among those of a scenario's series.
func worstOf(metrics []*metric) summaries.Estimate {
	for _, trouble := range steady.Troubles() {
		if slices.ContainsFunc(metrics, func(m *metric) bool { return m.Trouble == string(trouble) }) {
			return summaries.Estimate{Tested: true, Trouble: string(trouble)}
		}
	}
	return summaries.Estimate{Tested: slices.ContainsFunc(metrics, func(m *metric) bool { return m.Tested })}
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
