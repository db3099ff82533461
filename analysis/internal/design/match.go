package design

import (
	"slices"

	"github.com/gridsweep/gridsweep/results"
)

// A Match is a scenario and the one that it is compared with.
type Match struct {
	Scenario, Baseline int
	// Ambiguous says that the levels asked for fit several scenarios, so that the one taken must be named.
	Ambiguous bool
}

// Baselines matches each scenario with the one that differs only in having the baseline's levels. Every scenario is
// accounted for: it is matched, is itself a baseline, or is among the unmatched, whose baseline the plan lacks.
func (x *Index) Baselines(baseline Selector) (matches []Match, unmatched []int) {
	serves := map[int]bool{}
	var withBaselineLevels []int
	for _, s := range (Selector{}).Pick(x.plan) {
		variants := x.Variants(s, baseline)
		switch {
		case len(variants) == 0:
			unmatched = append(unmatched, s)
		case baseline.Matches(x.plan, s):
			withBaselineLevels = append(withBaselineLevels, s)
		default:
			serves[variants[0]] = true
			matches = append(matches, Match{s, variants[0], len(variants) > 1})
		}
	}
	// On a paired axis several scenarios can have the baseline's levels. One that is no other's baseline is itself compared with one that is.
	for _, s := range withBaselineLevels {
		if serves[s] {
			continue
		}
		rivals := x.relatives(s, baseline)
		serving := slices.DeleteFunc(slices.Clone(rivals), func(rival int) bool { return !serves[rival] })
		if len(serving) == 0 {
			serves[s] = true
			continue
		}
		matches = append(matches, Match{s, x.nearest(s, serving)[0], true})
	}
	slices.SortFunc(matches, func(a, b Match) int { return a.Scenario - b.Scenario })
	return matches, unmatched
}

// Across matches the scenarios of a plan with those of another that have the same levels
// of every parameter which both know and either sweeps. It also lists each plan's unmatched scenarios.
func Across(plan, other *results.Plan) (matches []Match, unmatched, otherUnmatched []int) {
	var ours, theirs []int
	for p, param := range plan.Params {
		q := other.ParamIndex(param.Name)
		// Two searches are compared by their winners, whatever those are.
		isChosen := plan.Stage != "" && param.Name != plan.Stage && param.Axis == plan.Params[plan.ParamIndex(plan.Stage)].Axis
		if q >= 0 && !isChosen && (param.Axis > 0 || other.Params[q].Axis > 0) {
			ours = append(ours, p)
			theirs = append(theirs, q)
		}
	}
	counterparts := map[string][]int{}
	for _, s := range (Selector{}).Pick(other) {
		levels := key(other, s, theirs)
		counterparts[levels] = append(counterparts[levels], s)
	}
	used := make([]bool, len(other.Scenarios))
	for _, s := range (Selector{}).Pick(plan) {
		found := counterparts[key(plan, s, ours)]
		if len(found) == 0 {
			unmatched = append(unmatched, s)
		}
		for _, counterpart := range found {
			used[counterpart] = true
			matches = append(matches, Match{s, counterpart, len(found) > 1})
		}
	}
	for _, s := range (Selector{}).Pick(other) {
		if !used[s] {
			otherUnmatched = append(otherUnmatched, s)
		}
	}
	return matches, unmatched, otherUnmatched
}
