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
	// Short are the scenarios that miss the precision at the maximum, Unsettled those with no steady state
	// to close in on, and Beaten those that are surely not the best. Lengthened have longer runs than the spec asked.
	Short, Unsettled, Beaten, Lengthened []string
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
		stage, err = e.extendToPrecision(ctx, outcomes)
		return err
	})
	return stage, err
}

func (e *Experiment) extendToPrecision(ctx context.Context, outcomes *results.Outcomes) (stage Stage, err error) {
	summary, err := analysis.Summarise(ctx, outcomes)
	if err != nil {
		return stage, err
	}
	e.limitLengths(summary)
	var counts []int
	// Each length that the study refuses lowers a limit, so this ends.
	for accepted := false; !accepted; {
		next, err := e.Precision.Next(outcomes, summary, e.longest)
		if err != nil {
			return stage, err
		}
		accepted, err = e.lengthen(ctx, summary, next.Lengths)
		if err != nil {
			return stage, err
		}
		counts = next.Counts
		stage = Stage{Short: next.Short, Unsettled: next.Unsettled, Beaten: next.Beaten, Lengthened: e.lengthened()}
	}
	for s, count := range counts {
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
