package analysis

import (
	"context"

	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
	"github.com/gridsweep/gridsweep/results"
)

// version is raised whenever a summary of the same runs and settings would differ.
const version = "8"

// A Summary is what analysis derives from the outcomes of a plan: each scenario's estimates, and the verdicts of its claims.
type Summary = summaries.Summary

// Summarise returns the stored summary of the outcomes if it is current, and otherwise derives one by the settings in the plan.
func Summarise(ctx context.Context, outcomes *results.Outcomes) (*Summary, error) {
	if stored := outcomes.Derived(version); stored != nil {
		return summaries.FromTables(outcomes.Plan(), stored), nil
	}
	return summarise(ctx, outcomes)
}

// KeepSummary stores the summary of the outcomes in their warehouse, so that it need not be derived again.
func KeepSummary(outcomes *results.Outcomes, summary *Summary) error {
	return outcomes.KeepDerived(version, summaries.Tables(outcomes.Plan(), summary))
}

// Analyser lets a query derive the summaries that are not stored.
func Analyser() results.Analyser {
	analyse := func(ctx context.Context, outcomes *results.Outcomes) (results.Derived, error) {
		summary, err := summarise(ctx, outcomes)
		if err != nil {
			return nil, err
		}
		return summaries.Tables(outcomes.Plan(), summary), nil
	}
	return results.Analyser{Version: version, Analyse: analyse}
}

func summarise(ctx context.Context, outcomes *results.Outcomes) (*summaries.Summary, error) {
	settings, err := settingsOf(outcomes.Plan())
	if err != nil {
		return nil, err
	}
	summary, err := window.Summarise(ctx, window.Stored(outcomes), settings.Warmup, settings.confidence())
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
	summary.Verdicts, err = settings.verdicts(ctx, e)
	return summary, err
}

func experimentOf(outcomes *results.Outcomes, summary *summaries.Summary) *window.Experiment {
	return window.NewExperiment(window.Stored(outcomes), summary)
}
