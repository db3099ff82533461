package window

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gridsweep/gridsweep/analysis/internal/stats"
	"github.com/gridsweep/gridsweep/analysis/internal/steady"
	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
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
	// stretch is steady.Finding.Stretch.
	stretch int
}

func summariseScenario(source Source, s int, rule Rule, confidence float64) (summary summaries.Scenario, err error) {
	plan := source.Plan()
	scenario := &plan.Scenarios[s]
	method := rule.methodFor(scenario)
	oneLongRun := len(scenario.Runs) == 1 && !scenario.Deterministic() && (scenario.SteadyState || method != None)
	metrics, err := gather(source, s, method != None || oneLongRun)
	if err != nil {
		return summary, err
	}
	if method != None {
		for _, clock := range clocks(metrics) {
			if err := rule.cutClock(method, clock); err != nil {
				return summary, err
			}
		}
	}
	values, err := means(source, s, atCuts(metrics))
	if err != nil {
		return summary, err
	}
	worst := worstOf(metrics)
	summary.Diverges = worst.Trouble == string(steady.Diverging)
	for _, m := range metrics {
		summary.Stretch = max(summary.Stretch, m.stretch)
	}
	summary.Length = lengthOf(plan, s, metrics)
	summary.Advice = lengthAdvice(plan, summary.Length, summary.Stretch)
	finished := Finished(source, s)
	for i, m := range metrics {
		m.Values = values[i]
		if m.ChecksumOf == "" {
			m.judge(worst, summary.Advice)
			m.estimate(oneLongRun, confidence)
			m.Gaps = finished - m.N
		}
		summary.Estimates = append(summary.Estimates, m.Estimate)
	}
	for r := range scenario.Runs {
		if source.Run(s, r).Failed() {
			summary.Failed++
		}
	}
	return summary, nil
}

// gather returns a scenario's metrics with nothing known of them yet, and if asked with their series.
func gather(source Source, scenario int, withSeries bool) (metrics []*metric, err error) {
	declared := source.Plan().Metrics
	pools := make([]pooled, len(declared))
	if withSeries {
		pools, err = poolAll(source, scenario)
		if err != nil {
			return nil, err
		}
	}
	for i := range declared {
		unknown := summaries.Estimate{Mean: math.NaN(), Low: math.NaN(), High: math.NaN(), Cut: summaries.Cut{Method: None}}
		m := &metric{PlanMetric: declared[i], pooled: pools[i], Estimate: unknown}
		if m.Weight == "" || m.ChecksumOf != "" {
			m.pooled = pooled{} // Any series that it has is only to be looked at.
			m.Note = summaries.NeverCut
		}
		metrics = append(metrics, m)
	}
	return metrics, nil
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

// lengthOf is a scenario's value of the parameter that is its length. Where a length in seconds is left to the study, the series' clock shows it.
func lengthOf(plan *results.Plan, scenario int, metrics []*metric) (length float64) {
	p := plan.ParamIndex(plan.Length)
	if p < 0 {
		return 0
	}
	if value := plan.Scenarios[scenario].Values[p]; value.IsSet() || plan.Params[p].Unit != "s" {
		return value.Float()
	}
	for _, m := range metrics {
		if bins := float64(len(m.times)); bins > 1 {
			length = max(length, math.Round((slices.Max(m.times)-m.times[0])*bins/(bins-1)))
		}
	}
	return length
}

// lengthAdvice names a length that is some times the present one: by its parameter, if the study has one.
func lengthAdvice(plan *results.Plan, length float64, stretch int) string {
	switch {
	case stretch == 0:
		return ""
	case length > 0:
		return fmt.Sprintf("try %s = %s", plan.Length, simcore.Float(length*float64(stretch)))
	}
	return fmt.Sprintf("try runs %d times as long", stretch)
}

// judge completes a metric's verdict. One with no series, such as a percentile of the waits, is as much in doubt as the
// scenario's worst series, unless it is the same in every run. A count is of the whole run, and has no steady state to test.
func (m *metric) judge(worst summaries.Estimate, advice string) {
	sample := stats.Describe(m.Values)
	if m.times == nil && sample.N > 0 && !m.Count {
		m.Tested = worst.Tested
		if sample.StdErr != 0 {
			m.Trouble = worst.Trouble
		}
	}
	switch trouble := steady.Trouble(m.Trouble); {
	case trouble != "" && m.times == nil:
		m.Note = fmt.Sprintf("%s: it has no series to test, and one of the scenario's has not settled (%s)", trouble, advice)
	case trouble != "":
		m.Note = fmt.Sprintf("%s: %s (%s)", trouble, trouble.Advice(), advice)
	case slices.ContainsFunc(m.Values, func(x float64) bool { return math.IsInf(x, 0) }):
		m.Note = "infinite in some run, so there is no interval"
	case m.Drift != 0:
		m.Note = fmt.Sprintf("settled but for a drift of %+.2g%% between the halves of its window", 100*m.Drift/math.Abs(sample.Mean))
	}
}

// estimate gives a metric its mean and interval.
func (m *metric) estimate(oneLongRun bool, confidence float64) {
	sample := stats.Describe(m.Values)
	m.Mean, m.N = sample.Mean, sample.N
	first := atShare(m.Cut.Share)(0, simcore.Series{Time: m.times})
	var shape stats.Shape
	if m.times != nil && !m.uneven {
		shape = m.Shape(first)
	}
	values := m.Values
	if oneLongRun && !m.Unsettled() {
		values = m.batchValues(first, sample.Mean)
	}
	interval := stats.MeanInterval(values, shape, confidence)
	// A drift that goes on at the same pace is twice its size from the mean by half a window after the runs end.
	m.Low = interval.Low + 2*min(m.Drift, 0)
	m.High = interval.High + 2*max(m.Drift, 0)
}

// batchValues returns values about the mean of one run, from a bin on, that stand in for replications.
// There are none unless what is kept is long enough to be tested, and passes the checks for a steady state.
func (p *pooled) batchValues(first int, mean float64) []float64 {
	if len(p.times) < steady.MinBins || !p.Holds(first) {
		return nil
	}
	kept := tail(p.series(), first)
	values := stats.BatchValues(kept.Value, kept.Weight)
	floats.AddConst(mean-stat.Mean(values, nil), values)
	return values
}
