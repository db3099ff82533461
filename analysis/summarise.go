package analysis

import (
	"context"

	"github.com/gridsweep/gridsweep/results"
)

// version is raised whenever a summary of the same runs and settings would differ.
const version = "1"

// Analyser derives each scenario's warm-up and estimates, by the settings in the plan.
func Analyser() results.Analyser { return results.Analyser{Version: version, Analyse: summarise} }

func summarise(ctx context.Context, outcomes *results.Outcomes) (*results.Summary, error) {
	plan := outcomes.Plan()
	settings, err := settingsOf(plan)
	if err != nil {
		return nil, err
	}
	summary := &results.Summary{Scenarios: make([]results.ScenarioSummary, len(plan.Scenarios))}
	for s := range plan.Scenarios {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if summary.Scenarios[s], err = summariseScenario(outcomes, s, settings.Warmup); err != nil {
			return nil, err
		}
	}
	summary.Verdicts, err = judge(ctx, newComparer(outcomes, summary), settings)
	return summary, err
}

func summariseScenario(outcomes *results.Outcomes, scenario int, settings Warmup) (summary results.ScenarioSummary, err error) {
	if summary.Warmup, err = findWarmup(outcomes, scenario, settings); err != nil {
		return summary, err
	}
	values, err := windowValues(outcomes, scenario, summary.Warmup.End)
	if err != nil {
		return summary, err
	}
	for _, metric := range values {
		summary.Estimates = append(summary.Estimates, estimate(metric))
	}
	for r := range outcomes.Plan().Scenarios[scenario].Runs {
		if outcomes.Run(scenario, r).Failed() {
			summary.Failed++
		}
	}
	return summary, nil
}
