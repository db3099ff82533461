package experiment

import (
	"context"
	"fmt"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/results"
)

// A Stage says what Extend found.
type Stage struct {
	// Grew reports that the plan has changed.
	Grew bool
	analysis.Stage
	// Failed counts a search's failed runs, and Winnerless names the scenarios in which all its candidates failed.
	Failed     int
	Winnerless []string
}

// Extend adds the runs that the precision or the search asks for next, given the runs that are stored.
func (e *Experiment) Extend(ctx context.Context, warehouse *results.Warehouse) (stage Stage, err error) {
	if e.Plan.Question == results.Search {
		return Interruptibly(ctx, func() (Stage, error) { return e.designer.extendSearch(ctx, warehouse) })
	}
	if len(e.Precision.Metrics) == 0 {
		return stage, nil
	}
	err = warehouse.Read(e.Plan, func(outcomes *results.Outcomes) error {
		summary, err := analysis.Summarise(ctx, outcomes)
		if err != nil {
			return err
		}
		stage.Stage, err = e.Precision.Next(outcomes, summary)
		return err
	})
	if err != nil {
		return stage, err
	}
	for s, count := range stage.Counts {
		planned := len(e.Plan.Scenarios[s].Runs)
		e.Replicate(s, count)
		if len(e.Plan.Scenarios[s].Runs) > planned {
			stage.Grew = true
		} else if count > planned {
			stage.Short = append(stage.Short, fmt.Sprintf("%s (it has only %d)", analysis.ScenarioName(e.Plan, s), planned))
		}
	}
	return stage, nil
}
