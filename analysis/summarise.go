package analysis

import (
	"context"

	"github.com/gridsweep/gridsweep/analysis/internal/claims"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
	"github.com/gridsweep/gridsweep/results"
)

// version is raised whenever a summary of the same runs and settings would differ.
const version = "4"

// Analyser derives each scenario's warm-up and estimates, and the verdicts, by the settings in the plan.
func Analyser() results.Analyser { return results.Analyser{Version: version, Analyse: summarise} }

func summarise(ctx context.Context, outcomes *results.Outcomes) (*results.Summary, error) {
	settings, err := settingsOf(outcomes.Plan())
	if err != nil {
		return nil, err
	}
	summary, err := window.Summarise(ctx, window.Stored(outcomes), window.Rule(settings.Warmup), settings.confidence())
	if err != nil {
		return nil, err
	}
	e := experimentOf(outcomes, summary)
	if settings.Search != nil {
		summary.Optima, err = settings.Search.optima(e, settings.confidence())
		if err != nil {
			return nil, err
		}
	}
	if settings.Sensitivity != nil {
		summary.Influences = settings.Sensitivity.influences(e, settings.confidence())
	}
	for _, claim := range settings.Claims {
		for _, reading := range settings.readings() {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			outcome, evidence, err := claims.Judge(e, reading.apply(claim), settings.confidence())
			if err != nil {
				return nil, err
			}
			summary.Verdicts = append(summary.Verdicts, results.Verdict{
				Claim: claim.Name, Reading: reading.Name, Statement: claim.Statement, Verdict: outcome.String(), Evidence: evidence,
			})
		}
	}
	return summary, nil
}

func experimentOf(outcomes *results.Outcomes, summary *results.Summary) *window.Experiment {
	return window.NewExperiment(window.Stored(outcomes), summary)
}
