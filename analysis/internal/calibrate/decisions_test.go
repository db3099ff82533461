package calibrate

import (
	"slices"
	"strconv"
	"testing"

	"github.com/gridsweep/gridsweep/analysis/internal/claims"
	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/paired"
	"github.com/gridsweep/gridsweep/analysis/internal/precision"
	"github.com/gridsweep/gridsweep/analysis/internal/synthetic"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
)

// twoSides makes cases of an old and a new side. The new is lower by gain in the first few, and the same in the rest.
func twoSides(cases, gaining int, gain float64) (scenarios []synthetic.Scenario) {
	for c := range cases {
		name := strconv.Itoa(c)
		mean := 10 - gain*is(c < gaining)
		scenarios = append(scenarios,
			normal("old"+name, 10).at("case", name, "side", "old"),
			normal("new"+name, mean).at("case", name, "side", "new"))
	}
	return scenarios
}

// below is the claim that a measure is under a bound, in that many cases or in all.
func below(measure paired.Measure, bound float64, atLeast int) claims.Claim {
	test := claims.Test{Metrics: []string{synthetic.Metric}, Measure: measure, Below: &bound}
	if measure != paired.Value {
		test.Subject = design.Selector{"side": {"new"}}
		test.Baseline = design.Selector{"side": {"old"}}
	}
	return claims.Claim{AtLeast: atLeast, Tests: []claims.Test{test}}
}

func TestClaims(t *testing.T) {
	row := func(name string, scenarios []synthetic.Scenario, replications int, claim claims.Claim, right claims.Outcome) trialCase {
		return trialCase{name, []goal{seldom}, func(seed int) []float64 {
			outcome, _, err := claims.Judge(synthetic.New(seed, replications, scenarios...).Summarise(window.Rule{}), claim, 0.95)
			return []float64{is(must(outcome, err) == claims.Holds-right), is(outcome == right)}
		}}
	}
	equal := twoSides(40, 0, 0)
	rare := []synthetic.Scenario{rareEvent(0.1).at()}
	rarer := []synthetic.Scenario{rareEvent(0.01).at()}
	section{title: "Claim, and replications", columns: rates("Wrong", "Right"), cases: []trialCase{
		row(`"Never worse" in 40 equal cases (true), 5`, equal, 5, below(paired.Difference, 0.001, 0), claims.Holds),
		row(`"Better somewhere" in 40 equal cases (false), 5`, equal, 5, below(paired.Difference, 0, 1), claims.Fails),
		row(`"Better in 21 of 40", where 20 are (false), 10`, twoSides(40, 20, 5), 10, below(paired.Ratio, 1, 21), claims.Fails),
		row(`"Better in 20 of 40", where 20 are by 5σ (true), 10`, twoSides(40, 20, 5), 10, below(paired.Ratio, 1, 20), claims.Holds),
		row(`"Better" in one equal case (false), 5`, twoSides(1, 0, 0), 5, below(paired.Ratio, 1, 0), claims.Fails),
		row(`"Under 0.1%" of a 10% event (false), 10`, rare, 10, below(paired.Value, 0.001, 0), claims.Fails),
		row(`"Under 1%" of a 1% event (false), 100`, rarer, 100, below(paired.Value, 0.01, 0), claims.Fails),
	}}.run(t)
}

// ladder makes ten independent scenarios whose means rise from the first by a step.
func ladder(step float64) (scenarios []synthetic.Scenario) {
	for i := range 10 {
		name := strconv.Itoa(i)
		scenarios = append(scenarios, normal(name, 10+step*float64(i)).at("rung", name))
	}
	return scenarios
}

// The truly best scenario is the first.
func TestContests(t *testing.T) {
	once := func(name string, scenarios []synthetic.Scenario, replications int) trialCase {
		return trialCase{name, []goal{seldom}, func(seed int) []float64 {
			e := synthetic.New(seed, replications, scenarios...).Summarise(window.Rule{})
			standings := must(paired.Contest{Metric: synthetic.Metric, Risk: 0.05}.Standings(e, design.Selector{}.Pick(e.Plan())))
			beaten := slices.DeleteFunc(standings, func(s paired.Standing) bool { return !s.Beaten })
			lost := slices.ContainsFunc(beaten, func(s paired.Standing) bool { return s.Scenario == 0 })
			return []float64{is(lost), float64(len(beaten)) / float64(len(scenarios)), float64(e.Plan().RunCount())}
		}}
	}
	racing := func(name string, scenarios []synthetic.Scenario) trialCase {
		return trialCase{name, []goal{seldom}, func(seed int) []float64 {
			e, stage := pursue(synthetic.New(seed, 10, scenarios...), precision.Goal{Relative: 0.01, Max: 500, Racing: true})
			lost := slices.Contains(stage.Beaten, design.Name(e.Plan(), 0))
			return []float64{is(lost), float64(len(stage.Beaten)) / float64(len(scenarios)), float64(e.Plan().RunCount())}
		}}
	}
	section{title: "The best", columns: append(rates("Best is lost", "Share beaten"), runsColumn), cases: []trialCase{
		once("`--best`, 10 equal scenarios", ladder(0), 10),
		once("`--best`, 10 scenarios 0.5σ apart", ladder(0.5), 10),
		racing("`[precision]` to ±1% with `best`, 10 equal", ladder(0)),
		racing("`[precision]` to ±1% with `best`, 10 that are 0.5σ apart", ladder(0.5)),
	}}.run(t)
}
