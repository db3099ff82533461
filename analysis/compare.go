package analysis

import (
	"cmp"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/paired"
	"github.com/gridsweep/gridsweep/analysis/internal/stats"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/results/invalid"
)

// A Comparison is one scenario against its baseline, in one metric.
type Comparison struct {
	Scenario, Baseline, Metric int // indexes in the plan
	Paired
	// PHolm is P corrected for all the comparisons that were made together.
	PHolm float64
}

// Compare pairs every scenario with the one that differs only in having the baseline's levels.
// Inquiry.ToBaseline also says which scenarios have none.
func Compare(outcomes *results.Outcomes, summary *results.Summary, baseline Selector, metrics []int, measure Measure) ([]Comparison, error) {
	answer, err := Inquiry{Outcomes: outcomes, Summary: summary, Metrics: metrics, Measure: measure}.ToBaseline(baseline)
	return answer.Comparisons, err
}

// An Inquiry compares the scenarios of an experiment in some of its metrics.
type Inquiry struct {
	Outcomes *results.Outcomes
	Summary  *results.Summary
	Metrics  []int // indexes in the plan
	Measure  Measure
	// Confidence is that of the intervals; 0 takes the plan's.
	Confidence float64
}

// An Answer has the comparisons by metric and then scenario, and the scenarios that are in none.
type Answer struct {
	Comparisons []Comparison
	// Unmatched have nothing to be compared with. OtherUnmatched is the same for the other experiment of Against.
	Unmatched, OtherUnmatched []int
}

// ToBaseline pairs every scenario with the one that differs only in having the baseline's levels.
func (q Inquiry) ToBaseline(baseline Selector) (Answer, error) {
	e := experimentOf(q.Outcomes, q.Summary)
	matches, unmatched := e.Baselines(design.Selector(baseline))
	comparisons, err := q.compare(e, e, matches)
	return Answer{Comparisons: comparisons, Unmatched: unmatched}, err
}

// Against pairs every scenario with those of another experiment that have the same levels of the parameters which
// either sweeps. Comparison.Baseline is then an index in the other's plan, which must have the metrics too.
func (q Inquiry) Against(outcomes *results.Outcomes, summary *results.Summary) (Answer, error) {
	plan, other := q.Outcomes.Plan(), outcomes.Plan()
	for _, m := range q.Metrics {
		if name := plan.Metrics[m].Name; other.MetricIndex(name) < 0 {
			return Answer{}, invalid.Errorf("the plan of %s to compare with has no metric %s", other.Experiment, name)
		}
	}
	matches, unmatched, otherUnmatched := design.Across(plan, other)
	comparisons, err := q.compare(experimentOf(q.Outcomes, q.Summary), experimentOf(outcomes, summary), matches)
	return Answer{comparisons, unmatched, otherUnmatched}, err
}

func (q Inquiry) confidence() float64 { return cmp.Or(q.Confidence, ConfidenceOf(q.Outcomes.Plan())) }

// compare measures each match in each metric, and corrects the p-values for all of them together.
func (q Inquiry) compare(subjects, baselines *window.Experiment, matches []design.Match) ([]Comparison, error) {
	confidence := q.confidence()
	var comparisons []Comparison
	var p []float64
	for _, m := range q.Metrics {
		for _, match := range matches {
			result, err := paired.Pair(subjects.Plan().Metrics[m].Name, paired.Measure(q.Measure),
				paired.Term{Of: subjects, Scenarios: []int{match.Scenario}, Sign: 1},
				paired.Term{Of: baselines, Scenarios: []int{match.Baseline}, Sign: -1})
			if err != nil {
				return nil, err
			}
			c := Comparison{Scenario: match.Scenario, Baseline: match.Baseline, Metric: m, Paired: newPaired(result, q.Measure, confidence)}
			if match.Ambiguous {
				c.remarks = append(c.remarks, "against "+design.Name(baselines.Plan(), match.Baseline))
			}
			comparisons = append(comparisons, c)
			p = append(p, c.P)
		}
	}
	for i, corrected := range stats.Holm(p) {
		comparisons[i].PHolm = corrected
	}
	return comparisons, nil
}

// DefaultBaseline is the first level of the first axis that does not choose an input file. It is nil if there is no such axis.
func DefaultBaseline(plan *results.Plan) Selector {
	if finals := Reported(plan); plan.Stage != "" && len(finals) > 1 {
		// The winner comes first, and then its rivals.
		return Selector{plan.Stage: {design.Level(plan, finals[1], plan.ParamIndex(plan.Stage))}}
	}
	var inputs []string
	for _, p := range design.Inputs(plan) {
		inputs = append(inputs, plan.Params[p].Name)
	}
	free := design.Others(plan, inputs)
	if len(free) == 0 {
		return nil
	}
	return Selector{plan.Params[free[0]].Name: {design.Level(plan, 0, free[0])}}
}
