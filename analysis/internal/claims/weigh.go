package claims

import (
	"fmt"
	"math"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/paired"
	"github.com/gridsweep/gridsweep/analysis/internal/stats"
)

// test makes every comparison of a test in one case.
func (j judge) test(test *Test, scenarios []int, allowed risk) (finding, error) {
	contrasts, unmatched := j.contrasts(test, scenarios)
	if len(contrasts) == 0 {
		return finding{outcome: Inconclusive, evidence: nothingToCompare}, nil
	}
	if test.Negate {
		allowed = risk{holding: allowed.failing, failing: allowed.holding}
	}
	allowed.failing /= float64(len(contrasts) * len(test.Metrics))
	found := finding{reservations: reservations{unmatched: unmatched}}
	for _, c := range contrasts {
		for _, metric := range test.Metrics {
			result, err := paired.Pair(metric, test.Measure, c.terms...)
			if err != nil {
				return found, err
			}
			words := strings.Join(strings.Fields(metric+" "+c.words), " ")
			found = found.and(j.weigh(test, result, words, allowed))
		}
	}
	if test.Negate {
		found.outcome = Holds - found.outcome
		found.slack = -found.slack
	}
	return found, nil
}

// weigh judges one comparison. The evidence has the interval that a table would show,
// and also the wider one that was used, if that changed the outcome.
func (j judge) weigh(test *Test, result paired.Result, words string, allowed risk) finding {
	effect := result.Effect
	found := finding{outcome: Inconclusive, reservations: reservations{caveats: result.Caveats, exact: result.Exact}}
	if math.IsNaN(effect.Mean) {
		found.evidence = words + " has no value"
		return found
	}
	found.evidence = fmt.Sprintf("%s, %s %.4g", words, test.Measure, effect.Mean)
	if result.Exact {
		found.outcome, found.slack = test.place(stats.Interval{Low: effect.Mean, High: effect.Mean})
		return found
	}
	if effect.N == 1 {
		found.evidence += " from one replication, so with no interval"
		return found
	}
	plain := effect.Interval(j.confidence)
	found.evidence += fmt.Sprintf(" [%.4g, %.4g], n = %d", plain.Low, plain.High, result.N)
	var leaning Outcome
	leaning, found.slack = test.place(plain)
	// Leaving out exactly the smallest values would bias a geometric mean.
	if leaning == Inconclusive || result.NotPositive > 0 {
		return found
	}
	tail := allowed.holding
	if leaning == Fails {
		tail = allowed.failing
	}
	strict := effect.CautiousInterval(1 - 2*tail)
	found.outcome, _ = test.place(strict)
	switch {
	case found.outcome == leaning:
	case math.IsNaN(strict.Low):
		found.evidence += fmt.Sprintf(", but equal values in fewer than %d random runs prove nothing", stats.EnoughEqualRuns)
	case effect.Doubted():
		found.evidence += fmt.Sprintf(", but [%.4g, %.4g] if a run not yet seen may differ", strict.Low, strict.High)
	default:
		found.evidence += fmt.Sprintf(", but [%.4g, %.4g] once corrected for the claim's many comparisons", strict.Low, strict.High)
	}
	return found
}

// place says whether all of an interval is inside the bounds or none of it, and how far inside it is.
func (t *Test) place(i stats.Interval) (outcome Outcome, slack float64) {
	slack = math.Inf(1)
	if t.Above != nil {
		slack = i.Low - *t.Above
	}
	if t.Below != nil {
		slack = min(slack, *t.Below-i.High)
	}
	switch {
	case slack > 0:
		return Holds, slack
	case t.Above != nil && i.High <= *t.Above, t.Below != nil && i.Low >= *t.Below:
		return Fails, slack
	}
	return Inconclusive, slack
}
