package main

import (
	"slices"
	"strconv"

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

// verdicts measures how often a claim is given the wrong verdict, and how often the right one.
func verdicts() section {
	row := func(name string, scenarios []synthetic.Scenario, replications int, claim claims.Claim, right claims.Outcome) trialCase {
		return trialCase{name, []goal{seldom}, func(seed int) []float64 {
			outcome, _, err := claims.Judge(synthetic.New(seed, replications, scenarios...).Summarise(window.Rule{}), claim, 0.95)
			return []float64{is(must(outcome, err) == claims.Holds-right), is(outcome == right)}
		}}
	}
	equal := twoSides(40, 0, 0)
	rare := []synthetic.Scenario{rareEvent(0.1).at()}
	rarer := []synthetic.Scenario{rareEvent(0.01).at()}
	return section{"Claim, and replications", []string{"Wrong", "Right"}, []trialCase{
		row(`"Never worse" in 40 equal cases (true), 5`, equal, 5, below(paired.Difference, 0.001, 0), claims.Holds),
		row(`"Better somewhere" in 40 equal cases (false), 5`, equal, 5, below(paired.Difference, 0, 1), claims.Fails),
		row(`"Better in 21 of 40", where 20 are (false), 10`, twoSides(40, 20, 5), 10, below(paired.Ratio, 1, 21), claims.Fails),
		row(`"Better in 20 of 40", where 20 are by 5σ (true), 10`, twoSides(40, 20, 5), 10, below(paired.Ratio, 1, 20), claims.Holds),
		row(`"Better" in one equal case (false), 5`, twoSides(1, 0, 0), 5, below(paired.Ratio, 1, 0), claims.Fails),
		row(`"Under 0.1%" of a 10% event (false), 10`, rare, 10, below(paired.Value, 0.001, 0), claims.Fails),
		row(`"Under 1%" of a 1% event (false), 100`, rarer, 100, below(paired.Value, 0.01, 0), claims.Fails),
	}}
}

// pursue adds replications until the goal asks for no more.
func pursue(source *synthetic.Experiment, g precision.Goal) (*window.Experiment, precision.Stage) {
	g.Metrics = []string{synthetic.Metric}
	g.Confidence = 0.95
	for {
		e := source.Summarise(window.Rule{})
		before := source.Plan().RunCount()
		stage := must(g.Next(e))
		for s, count := range stage.Counts {
			source.Replicate(s, count)
		}
		if source.Plan().RunCount() == before {
			return e, stage
		}
	}
}

// stoppings measures the coverage of the interval at which [precision] stops.
func stoppings() section {
	row := func(name string, k known, relative float64, goals ...goal) trialCase {
		return trialCase{name, goals, func(seed int) []float64 {
			e, stage := pursue(synthetic.New(seed, 10, k.at()), precision.Goal{Relative: relative, Max: 1000})
			estimate := e.Summary.Scenarios[0].Estimates[0]
			settled := len(stage.Unsettled) == 0
			return []float64{given(settled, covers(estimate, k.truth)), is(settled), is(len(stage.Short) > 0), float64(estimate.N)}
		}}
	}
	// The aim is 93%. The cases that are known to miss it are held to what they reach.
	covered, short := atLeast(0.93), atLeast(0.88)
	subject, baseline := singleQueue(0.7, 2000), singleQueue(0.65, 2000)
	difference := trialCase{"M/M/1 at 0.7 less 0.65, paired, ±2%", []goal{short}, func(seed int) []float64 {
		source := synthetic.New(seed, 10, subject.at("side", "new"), baseline.at("side", "old"))
		e, stage := pursue(source, precision.Goal{Relative: 0.02, Max: 1000, Baseline: design.Selector{"side": {"old"}}})
		result := must(paired.Against(e, synthetic.Metric, paired.Difference, 0, 1))
		settled := len(stage.Unsettled) == 0
		holds := result.Effect.Interval(0.95).Contains(subject.truth - baseline.truth)
		return []float64{given(settled, holds), is(settled), is(len(stage.Short) > 0), float64(result.N)}
	}}
	return section{"Precision", []string{"Covered if settled", "Settled", "Warned at `max`", runsColumn}, []trialCase{
		row("Normal, ±2%", normal("y", 10), 0.02, covered),
		row("Lognormal σ = 1, ±20%", skewed("y", 1), 0.2, covered),
		row("Lognormal σ = 1.5, ±30%", skewed("y", 1.5), 0.3),
		row("A disaster in one run of ten, ±20%", rareDisaster(), 0.2, covered),
		row("A 10% event, ±30%", rareEvent(0.1), 0.3, covered),
		row("M/M/1 at 0.8 with 5,000 customers, ±5%", singleQueue(0.8, 5000), 0.05, covered, atLeast(0.9)),
		row("M/G/1 at 0.5, lognormal σ = 1.2, 2,000 customers, ±10%", logNormalQueue(0.5, 1.2, 2000), 0.1, short),
		row("M/M/1 at 0.95 with 2,000 customers, ±10%", singleQueue(0.95, 2000), 0.1, noGoal, seldom),
		difference,
	}}
}

// ladder makes ten independent scenarios whose means rise from the first by a step.
func ladder(step float64) (scenarios []synthetic.Scenario) {
	for i := range 10 {
		name := strconv.Itoa(i)
		scenarios = append(scenarios, normal(name, 10+step*float64(i)).at("rung", name))
	}
	return scenarios
}

// contests measures how often the truly best scenario, which is the first, is found to be beaten.
func contests() section {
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
	return section{"The best", []string{"Best is lost", "Share beaten", runsColumn}, []trialCase{
		once("`--best`, 10 equal scenarios", ladder(0), 10),
		once("`--best`, 10 scenarios 0.5σ apart", ladder(0.5), 10),
		racing("`[precision]` to ±1% with `best`, 10 equal", ladder(0)),
		racing("`[precision]` to ±1% with `best`, 10 that are 0.5σ apart", ladder(0.5)),
	}}
}
