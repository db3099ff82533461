// Package design reads the layout of a plan: what its scenarios are called, which of them
// a selector picks, and which differ only in some parameters and so can be compared.
// Scenarios and parameters are indexes into the plan.
package design

import (
	"maps"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// A Selector picks scenarios: for each parameter it names, the levels allowed, as PlanParam.Level writes them.
type Selector map[string][]string

// Matches reports whether the selector picks a scenario.
func (s Selector) Matches(plan *results.Plan, scenario int) bool {
	for name, levels := range s {
		p := plan.ParamIndex(name)
		if p < 0 || !slices.Contains(levels, Level(plan, scenario, p)) {
			return false
		}
	}
	return true
}

// Matcher is Matches for many scenarios: each call costs the same, however long the selector's lists are.
func (s Selector) Matcher() func(plan *results.Plan, scenario int) bool {
	type choice struct{ param, level string }
	allowed := map[choice]bool{}
	for name, levels := range s {
		for _, level := range levels {
			allowed[choice{name, level}] = true
		}
	}
	return func(plan *results.Plan, scenario int) bool {
		for name := range s {
			p := plan.ParamIndex(name)
			if p < 0 || !allowed[choice{name, Level(plan, scenario, p)}] {
				return false
			}
		}
		return true
	}
}

// TrialStage is the level of Plan.Stage for the candidates of a search.
const TrialStage = "search"

// Pick returns the scenarios that match, in plan order. It takes a search's trials only if it names their stage.
func (s Selector) Pick(plan *results.Plan) []int {
	trials := Selector{plan.Stage: {TrialStage}}
	hidesTrials := plan.Stage != "" && s[plan.Stage] == nil
	matches := s.Matcher()
	return slices.DeleteFunc(All(plan), func(i int) bool { return hidesTrials && trials.Matches(plan, i) || !matches(plan, i) })
}

// All lists every scenario, a search's trials among them.
func All(plan *results.Plan) []int {
	all := make([]int, len(plan.Scenarios))
	for s := range all {
		all[s] = s
	}
	return all
}

// Names returns the selector's parameters in order of name.
func (s Selector) Names() []string { return slices.Sorted(maps.Keys(s)) }

// Level is a scenario's value of a parameter, as a user would type it. Where [precision] has lengthened
// the scenario's runs it is the length that the spec asked for, so that selectors and baselines still follow the spec.
func Level(plan *results.Plan, scenario, param int) string {
	if asked, ok := plan.AskedLengths[scenario]; ok && plan.Params[param].Name == plan.Length {
		return asked
	}
	return plan.Params[param].Level(plan.Scenarios[scenario].Values[param])
}

// Describe names a scenario by some of its parameters, as in "policy = easy, load = 0.7".
func Describe(plan *results.Plan, scenario int, params []int) string {
	parts := make([]string, len(params))
	for i, p := range params {
		parts[i] = plan.Params[p].Name + " = " + Level(plan, scenario, p)
	}
	return strings.Join(parts, ", ")
}

// ParamNames names some parameters.
func ParamNames(plan *results.Plan, params []int) (names []string) {
	for _, p := range params {
		names = append(names, plan.Params[p].Name)
	}
	return names
}

// Name names a scenario by its swept parameters.
func Name(plan *results.Plan, scenario int) string {
	if swept := plan.Swept(); len(swept) > 0 {
		return Describe(plan, scenario, swept)
	}
	return plan.Experiment
}

// LevelWords names the parameter too, unless its level is a word that speaks for itself.
func LevelWords(plan *results.Plan, name, level string) string {
	if p := plan.ParamIndex(name); p >= 0 && plan.Params[p].Kind == simcore.KindText {
		return level
	}
	return name + " " + level
}

// Others returns the swept parameters that neither are named nor move with a named one.
func Others(plan *results.Plan, names []string) []int {
	return slices.DeleteFunc(plan.Swept(), func(p int) bool {
		return slices.ContainsFunc(plan.Params, func(named results.PlanParam) bool {
			return named.Axis == plan.Params[p].Axis && slices.Contains(names, named.Name)
		})
	})
}

// Varying keeps the parameters that have more than one level among some scenarios.
func Varying(plan *results.Plan, params, scenarios []int) []int {
	return slices.DeleteFunc(slices.Clone(params), func(p int) bool {
		differs := func(s int) bool { return Level(plan, s, p) != Level(plan, scenarios[0], p) }
		return !slices.ContainsFunc(scenarios, differs)
	})
}

// Group divides scenarios into those that are equal in some parameters, in order of first appearance.
func Group(plan *results.Plan, scenarios, params []int) [][]int {
	var groups [][]int
	places := map[string]int{}
	for _, s := range scenarios {
		levels := key(plan, s, params)
		place, seen := places[levels]
		if !seen {
			place = len(groups)
			places[levels] = place
			groups = append(groups, nil)
		}
		groups[place] = append(groups[place], s)
	}
	return groups
}

// key is equal for two scenarios just when their levels of the parameters are.
func key(plan *results.Plan, scenario int, params []int) string {
	var text strings.Builder
	for _, p := range params {
		text.WriteString(Level(plan, scenario, p))
		text.WriteByte(0)
	}
	return text.String()
}

// Inputs returns the swept parameters that choose an input file, such as a log. Scenarios
// that differ in one do different work, so that neither is the other's baseline or rival.
func Inputs(plan *results.Plan) []int {
	return slices.DeleteFunc(plan.Swept(), func(p int) bool { return !isInput(plan, p) })
}

// isInput reports whether a parameter chooses the work to be done. A command's parameter does if its levels name files or logs.
func isInput(plan *results.Plan, p int) bool {
	param := plan.Params[p]
	if param.Kind == simcore.KindFile {
		return !slices.Contains(siteFiles, param.Name)
	}
	namesFile := slices.ContainsFunc(plan.Inputs, func(input results.PlanInput) bool { return input.Param == param.Name })
	return param.Kind == simcore.KindText && (namesFile || logExtension().MatchString(Level(plan, 0, p)))
}

// siteFiles describe a machine and its rules, not its work, so that one can be set against another.
var siteFiles = []string{"machine", "accounts", "qos"}

var logExtension = lazy.Regexp(`(?i)\.(swf|csv|tsv|log|txt|parquet)(\.gz)?$`)

// RivalGroups divides the scenarios into those that can be rivals: equal in their inputs and in the named parameters.
func RivalGroups(plan *results.Plan, within []string) [][]int {
	params := Inputs(plan)
	for _, name := range within {
		if p := plan.ParamIndex(name); p >= 0 {
			params = append(params, p)
		}
	}
	return Group(plan, Selector{}.Pick(plan), params)
}

// Reported returns the scenarios whose means are results in their own right: of a search only
// the final tests, and of a study of sensitivity none.
func Reported(plan *results.Plan) []int {
	if plan.Question == results.Sensitivity {
		return nil
	}
	return Selector{}.Pick(plan)
}

// DefaultBaseline is the first level of the first axis that does not choose an input file. It is nil if there is no such axis.
func DefaultBaseline(plan *results.Plan) Selector {
	if finals := Reported(plan); plan.Stage != "" && len(finals) > 1 {
		// The winner comes first, and then its rivals.
		return Selector{plan.Stage: {Level(plan, finals[1], plan.ParamIndex(plan.Stage))}}
	}
	free := Others(plan, ParamNames(plan, Inputs(plan)))
	if len(free) == 0 {
		return nil
	}
	return Selector{plan.Params[free[0]].Name: {Level(plan, 0, free[0])}}
}
