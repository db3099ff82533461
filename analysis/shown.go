package analysis

import (
	"slices"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/results"
)

// This file says which of a plan's metrics are shown first, and what the scenarios are called.

// headlines returns the indexes of the metrics to show by default: those that the study marks, or else its first three.
// A search or a study of sensitivity shows its own.
func headlines(plan *results.Plan) []int {
	if asked := askedMetrics(plan); len(asked) > 0 {
		return asked
	}
	marked := slices.ContainsFunc(plan.Metrics, func(m results.PlanMetric) bool { return m.Headline })
	var shown []int
	for i, metric := range plan.Metrics {
		if metric.Headline || !marked && len(shown) < 3 && metric.ChecksumOf == "" {
			shown = append(shown, i)
		}
	}
	return shown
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
