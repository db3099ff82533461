package experiment

import (
	"context"
	"fmt"
	"math"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/results"
)

// A Stage says what Extend found.
type Stage struct {
	// Grew reports that some scenario has more replications than before.
	Grew bool
	// Short names the scenarios that are at the maximum and still not precise enough.
	Short []string
}

// Extend adds replications to each scenario that has finished all its runs and is not
// precise enough. A scenario's next count depends on nothing but its own results
// so far, so workers, interruptions and other scenarios cannot change where it stops.
func (e *Experiment) Extend(ctx context.Context, warehouse *results.Warehouse) (stage Stage, err error) {
	if len(e.Precision.Metrics) == 0 {
		return stage, nil
	}
	counts := make([]int, len(e.Plan.Scenarios))
	err = warehouse.Read(e.Plan, func(outcomes *results.Outcomes) error {
		summary, err := outcomes.Summary(ctx, analysis.Analyser())
		if err != nil {
			return err
		}
		stage.Short = nil
		for s := range counts {
			count := len(e.Plan.Scenarios[s].Runs)
			if counts[s] = count; e.Plan.Scenarios[s].Deterministic() || outcomes.Finished(s) < count {
				continue
			}
			if excess := e.excess(outcomes.Plan(), &summary.Scenarios[s]); excess > 1 {
				if counts[s] = min(nextCount(count, excess), e.Available(s, e.Precision.Max)); counts[s] == count {
					stage.Short = append(stage.Short, fmt.Sprintf("%s (±%.3g%%)", analysis.ScenarioName(e.Plan, s), 100*excess*e.Precision.Relative))
				}
			}
		}
		return nil
	})
	for s := 0; s < len(counts) && err == nil; s++ {
		stage.Grew = stage.Grew || counts[s] > len(e.Plan.Scenarios[s].Runs)
		e.Replicate(s, counts[s])
	}
	return stage, err
}

// excess is the widest of a scenario's half-widths over the one allowed, and infinite where a metric has no interval.
func (e *Experiment) excess(plan *results.Plan, summary *results.ScenarioSummary) (worst float64) {
	for _, name := range e.Precision.Metrics {
		m := plan.MetricIndex(name)
		if m < 0 || summary.Estimates[m].N < 2 {
			return math.Inf(1)
		}
		if estimate := summary.Estimates[m]; estimate.High > estimate.Low {
			worst = max(worst, (estimate.High-estimate.Low)/2/(e.Precision.Relative*math.Abs(estimate.Mean)))
		}
	}
	return worst
}

// nextCount aims at the count that the interval so far asks for. It at most doubles, since an
// early variance is rough, and adds at least a fifth, since every look is a chance to stop by luck.
func nextCount(count int, excess float64) int {
	return int(math.Ceil(float64(count) * min(max(excess*excess, 1.2), 2)))
}
