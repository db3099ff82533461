package window

import (
	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/stats"
	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
)

// An Experiment is a plan's runs with their summary. It can average them over later windows than the summary's.
type Experiment struct {
	Source
	*design.Index
	Summary *summaries.Summary
	// later has the means, by metric and run, of the windows asked for so far.
	later map[window][][]float64
}

type window struct {
	scenario int
	share    float64
}

// NewExperiment joins runs with their summary.
func NewExperiment(source Source, summary *summaries.Summary) *Experiment {
	return &Experiment{Source: source, Index: design.NewIndex(source.Plan()), Summary: summary, later: map[window][][]float64{}}
}

// Values returns each run's mean of a metric after a share of its series. A plain number is returned whole.
func (e *Experiment) Values(scenario, metric int, share float64) ([]float64, error) {
	summary := &e.Summary.Scenarios[scenario]
	if share <= summary.Estimates[metric].Cut.Share || e.Plan().Metrics[metric].Weight == "" {
		return summary.Estimates[metric].Values, nil
	}
	key := window{scenario, share}
	if e.later[key] == nil {
		values, err := means(e.Source, scenario, atShare(share))
		if err != nil {
			return nil, err
		}
		e.later[key] = values
	}
	return e.later[key][metric], nil
}

// BatchValues returns values that stand in for replications of a scenario's one long run, after
// a share of its series. It returns nil if the summary gave that run no interval.
func (e *Experiment) BatchValues(scenario, metric int, share float64) ([]float64, error) {
	estimate := e.Summary.Scenarios[scenario].Estimates[metric]
	hasInterval := estimate.Low <= estimate.High
	if len(estimate.Values) != 1 || !hasInterval {
		return nil, nil
	}
	all, err := e.Run(scenario, 0).Series()
	if err != nil {
		return nil, err
	}
	kept := tail(all[metric], atShare(share)(metric, all[metric]))
	return stats.BatchValues(kept.Value, kept.Weight), nil
}
