package design

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// planOf has the parameters policy and order, which move together, and load. Each row gives their levels.
func planOf(rows ...string) *results.Plan {
	plan := &results.Plan{Params: []results.PlanParam{{Name: "policy", Axis: 1}, {Name: "order", Axis: 1}, {Name: "load", Axis: 2}}}
	for _, row := range rows {
		var scenario results.Scenario
		for level := range strings.FieldsSeq(row) {
			scenario.Values = append(scenario.Values, simcore.Text(level))
		}
		plan.Scenarios = append(plan.Scenarios, scenario)
	}
	return plan
}

func TestAScenarioWithTheBaselinesLevelsIsStillCompared(t *testing.T) {
	plan := planOf("easy arrival low", "easy wfp low", "fcfs arrival low", "fcfs arrival high")
	matches, unmatched := NewIndex(plan).Baselines(Selector{"policy": {"easy"}})
	if !slices.Equal(matches, []Match{{1, 0, true}, {2, 0, false}}) || !slices.Equal(unmatched, []int{3}) {
		t.Errorf("got %v and %v", matches, unmatched)
	}
}

func TestEveryScenarioIsMatchedOrUnmatchedOrHasTheOnlyBaseline(t *testing.T) {
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 0))
		var rows []string
		for _, row := range []string{"easy arrival", "easy wfp", "easy sjf", "fcfs arrival", "fcfs wfp", "best sjf"} {
			rows = append(rows, row+" low", row+" high")
		}
		plan := planOf(slices.DeleteFunc(rows, func(string) bool { return rng.IntN(3) == 0 })...)
		matches, unmatched := NewIndex(plan).Baselines(Selector{"policy": {"easy"}})
		for s := range plan.Scenarios {
			shown := slices.Contains(unmatched, s) || slices.ContainsFunc(matches, func(m Match) bool { return m.Scenario == s || m.Baseline == s })
			alone := len(Selector{"load": {Level(plan, s, 2)}}.Pick(plan)) == 1
			if !shown && !alone {
				t.Errorf("seed %d: %s is left out", seed, Name(plan, s))
			}
		}
	}
}

func TestPlansAreMatchedByWhatEitherSweeps(t *testing.T) {
	other := planOf("easy arrival high", "best sjf high")
	other.Params[2].Axis = 0
	matches, unmatched, otherUnmatched := Across(planOf("easy arrival low", "easy arrival high"), other)
	if !slices.Equal(matches, []Match{{1, 0, false}}) || !slices.Equal(unmatched, []int{0}) || !slices.Equal(otherUnmatched, []int{1}) {
		t.Errorf("got %v, %v and %v", matches, unmatched, otherUnmatched)
	}
}
