package analysis

import (
	"cmp"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/results"
)

// A Comparison is one scenario against its baseline, in one metric.
type Comparison struct {
	Scenario, Baseline, Metric int // indexes in the plan
	Paired
	// PHolm is P corrected for all the comparisons that were made together.
	PHolm float64
}

// Compare pairs every scenario with the one that differs only in having the baseline's levels.
func Compare(outcomes *results.Outcomes, summary *results.Summary, baseline Selector, metrics []int, measure Measure) ([]Comparison, error) {
	c := newComparer(outcomes, summary)
	var comparisons []Comparison
	for _, m := range metrics {
		for s := range c.plan.Scenarios {
			base, ok := c.baselineOf(s, baseline)
			if !ok {
				continue
			}
			paired, err := c.pair(m, measure, term{[]int{s}, 1}, term{[]int{base}, -1})
			if err != nil {
				return nil, err
			}
			comparisons = append(comparisons, Comparison{Scenario: s, Baseline: base, Metric: m, Paired: paired})
		}
	}
	holm(comparisons)
	return comparisons, nil
}

// holm multiplies the i-th smallest of m p-values by m - i + 1, and keeps them from falling (Holm 1979).
func holm(comparisons []Comparison) {
	var tested []*Comparison
	for i := range comparisons {
		if comparisons[i].PHolm = math.NaN(); !math.IsNaN(comparisons[i].P) {
			tested = append(tested, &comparisons[i])
		}
	}
	slices.SortStableFunc(tested, func(a, b *Comparison) int { return cmp.Compare(a.P, b.P) })
	highest := 0.0
	for i, comparison := range tested {
		highest = max(highest, min(1, comparison.P*float64(len(tested)-i)))
		comparison.PHolm = highest
	}
}
