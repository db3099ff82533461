package paired

import (
	"cmp"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/analysis/internal/window"
)

// A Contest asks which of some scenarios may be the best in a metric.
type Contest struct {
	Metric string
	// Highest says that more is better.
	Highest bool
	// Risk is the chance allowed that the truly best scenario is found to be beaten.
	Risk float64
}

// A Standing is a scenario's place in a contest.
type Standing struct {
	Scenario int
	// Leader has the best mean, if any scenario has a value.
	Leader int
	// Beaten says that some other scenario is surely better.
	Beaten bool
	// NoValue says that no run gave the metric. The scenario may then be the best, so the contest has no winner.
	NoValue bool
}

// mostRivals is how many of the leading scenarios another is tested against. With no limit, the cost of a
// contest among near equals would be the square of its size. A test left out can only spare a scenario.
const mostRivals = 50

// Standings returns the scenarios from the best mean to the worst, and last those with no value.
// One is beaten if a one-sided paired test finds one of the leaders to be better.
// Any other scenario could beat the truly best by chance, so the risk is divided among them all (Bonferroni).
func (c Contest) Standings(e *window.Experiment, scenarios []int) ([]Standing, error) {
	m := e.Plan().MetricIndex(c.Metric)
	sign := 1.0
	if c.Highest {
		sign = -1
	}
	cost := func(s int) float64 { return sign * e.Summary.Scenarios[s].Estimates[m].Mean }
	ranked := slices.DeleteFunc(slices.Clone(scenarios), func(s int) bool { return math.IsNaN(cost(s)) })
	slices.SortStableFunc(ranked, func(a, b int) int { return cmp.Compare(cost(a), cost(b)) })
	leader := scenarios[0]
	if len(ranked) > 0 {
		leader = ranked[0]
	}
	risk := c.Risk / float64(max(2, len(ranked))-1)

	var standings []Standing
	for place, s := range ranked {
		standing := Standing{Scenario: s, Leader: leader}
		for _, rival := range ranked[:min(place, mostRivals)] {
			gap, err := Pair(c.Metric, Difference, Term{e, []int{s}, sign}, Term{e, []int{rival}, -sign})
			if err != nil {
				return nil, err
			}
			// An infinite mean has no interval, and needs no test against a finite one.
			standing.Beaten = math.IsInf(cost(s)-cost(rival), 1) || surelyAboveZero(gap, risk)
			if standing.Beaten {
				break
			}
		}
		standings = append(standings, standing)
	}
	for _, s := range scenarios {
		if math.IsNaN(cost(s)) {
			standings = append(standings, Standing{Scenario: s, Leader: leader, NoValue: true})
		}
	}
	return standings, nil
}

// Contenders returns the scenarios that may be the best. It is empty if some rival has no value, or there is no rival.
func Contenders(standings []Standing) (scenarios []int) {
	if len(standings) < 2 || standings[len(standings)-1].NoValue {
		return nil
	}
	for _, standing := range standings {
		if !standing.Beaten {
			scenarios = append(scenarios, standing.Scenario)
		}
	}
	return scenarios
}

// surelyAboveZero applies a one-sided t test to a paired difference, or a sign test if every replication is above 0.
// The sign test catches a scenario that always loses, but whose occasional huge losses make the t interval reach 0.
func surelyAboveZero(gap Result, risk float64) bool {
	always := gap.N > 0 && !slices.ContainsFunc(gap.Values, func(x float64) bool { return x <= 0 })
	if always && (gap.Exact || math.Pow(0.5, float64(gap.N)) <= risk/signCaution) {
		return true
	}
	// If the sides vary, even a constant difference is evidence: common random numbers have cancelled the noise.
	if gap.Effect.SidesVary() {
		return gap.Effect.Interval(1-2*risk).Low > 0
	}
	return gap.Effect.CautiousInterval(1-2*risk).Low > 0
}

// signCaution divides the risk allowed to the sign test, so that the two tests together stay near the t test's error rate.
const signCaution = 4
