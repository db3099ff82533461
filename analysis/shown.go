package analysis

import (
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/results"
)

// This file says which of a plan's scenarios and metrics are shown, and what the scenarios are called.

// Reported returns the scenarios whose means are results in their own right: of a search only
// the final tests, and of a study of sensitivity none.
func Reported(plan *results.Plan) []int {
	if plan.Question == results.Sensitivity {
		return nil
	}
	return design.Selector{}.Pick(plan)
}

// Headlines returns the indexes of the metrics to show by default: those that the study marks, or else its first three.
// A search or a study of sensitivity shows its own.
func Headlines(plan *results.Plan) []int {
	if asked := askedMetrics(plan); len(asked) > 0 {
		return asked
	}
	marked := slices.ContainsFunc(plan.Metrics, func(m results.PlanMetric) bool { return m.Headline })
	var headlines []int
	for i, metric := range plan.Metrics {
		if metric.Headline || !marked && i < 3 {
			headlines = append(headlines, i)
		}
	}
	return headlines
}

// askedMetrics returns the indexes of the metrics that a plan's question is about.
func askedMetrics(plan *results.Plan) (metrics []int) {
	if plan.Question == "" {
		return nil
	}
	settings, _ := settingsOf(plan) // Settings that cannot be read ask nothing.
	var names []string
	if settings.Search != nil {
		names = settings.Search.Metrics()
	}
	if settings.Sensitivity != nil {
		names = settings.Sensitivity.Metrics
	}
	for _, name := range names {
		if m := plan.MetricIndex(name); m >= 0 {
			metrics = append(metrics, m)
		}
	}
	return metrics
}

// ScenarioName names a scenario by its swept parameters.
func ScenarioName(plan *results.Plan, scenario int) string { return design.Name(plan, scenario) }

// Labeller returns a function that names a scenario for people: by the spec's names, and by files' stems.
func Labeller(plan *results.Plan) func(scenario int) string {
	dimensions := design.Dimensions(plan, plan.Namer(), design.Selector{}.Pick(plan), nil)
	phrases := make([][]string, len(dimensions))
	for i, d := range dimensions {
		phrases[i], _ = d.Phrases()
	}
	return func(scenario int) string {
		if len(dimensions) == 0 {
			return plan.Experiment
		}
		words := make([]string, len(dimensions))
		for i, d := range dimensions {
			words[i] = phrases[i][d.Place(scenario)]
		}
		return strings.Join(words, ", ")
	}
}
