// Package analysis turns stored runs into estimates, verdicts and figures. It
// reads only the warehouse, so changing any of its settings never simulates again.
package analysis

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/warmup"
	"github.com/gridsweep/gridsweep/results"
)

// Settings is the part of a spec that analysis reads. Plans store it as JSON.
type Settings struct {
	Warmup   Warmup    `json:"warmup,omitzero"`
	Figures  []Figure  `json:"figures,omitempty"`
	Claims   []Claim   `json:"claims,omitempty"`
	Readings []Reading `json:"readings,omitempty"`
}

// Warmup says how each scenario's window is chosen.
type Warmup struct {
	// Method is one of WarmupMethods. If empty, steady-state scenarios get yucesan and others none.
	Method string `json:"method,omitempty"`
	// Time is where the fixed method cuts, in simulated seconds.
	Time float64 `json:"time,omitempty"`
	// Metrics are the series to test; by default all.
	Metrics []string `json:"metrics,omitempty"`
}

// The warm-up methods that test nothing.
const (
	FixedWarmup = "fixed"
	NoWarmup    = "none"
)

// WarmupMethods lists the values of Warmup.Method.
func WarmupMethods() []string {
	return []string{string(warmup.Yucesan), string(warmup.YucesanClassic), string(warmup.MSER5), FixedWarmup, NoWarmup}
}

// A Selector picks scenarios: for each parameter it names, the levels allowed, as PlanParam.Level writes them.
type Selector map[string][]string

// Matches reports whether the selector picks a scenario.
func (s Selector) Matches(plan *results.Plan, scenario int) bool {
	for name, levels := range s {
		if p := plan.ParamIndex(name); p < 0 || !slices.Contains(levels, level(plan, scenario, p)) {
			return false
		}
	}
	return true
}

// pick returns the scenarios that match, in plan order.
func (s Selector) pick(plan *results.Plan) []int {
	var picked []int
	for i := range plan.Scenarios {
		if s.Matches(plan, i) {
			picked = append(picked, i)
		}
	}
	return picked
}

func level(plan *results.Plan, scenario, param int) string {
	return plan.Params[param].Level(plan.Scenarios[scenario].Values[param])
}

// describe names a scenario by some of its parameters, as in "policy = easy, load = 0.7".
func describe(plan *results.Plan, scenario int, params []int) string {
	parts := make([]string, len(params))
	for i, p := range params {
		parts[i] = plan.Params[p].Name + " = " + level(plan, scenario, p)
	}
	return strings.Join(parts, ", ")
}

// ScenarioName names a scenario by its swept parameters.
func ScenarioName(plan *results.Plan, scenario int) string {
	if swept := plan.Swept(); len(swept) > 0 {
		return describe(plan, scenario, swept)
	}
	return plan.Experiment
}

// ApplyTo puts the settings into a plan.
func (s Settings) ApplyTo(plan *results.Plan) (err error) {
	plan.HasClaims = len(s.Claims) > 0
	plan.Analysis, err = json.Marshal(s)
	return err
}

func settingsOf(plan *results.Plan) (Settings, error) {
	var settings Settings
	if len(plan.Analysis) == 0 {
		return settings, nil
	}
	if err := json.Unmarshal(plan.Analysis, &settings); err != nil {
		return settings, fmt.Errorf("the analysis settings of %s: %w", plan.Experiment, err)
	}
	return settings, nil
}
