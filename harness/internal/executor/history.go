package executor

import (
	"context"
	"fmt"
	"slices"

	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore/estimate"
)

// runSeconds predicts a run of each scenario from the warehouse: by its own finished runs, else
// by the experiment's other scenarios, else by the study's. It is nil if the study has never run.
func runSeconds(ctx context.Context, warehouse *results.Warehouse, plan *results.Plan) ([]float64, error) {
	// Both are names, which need no escaping.
	similar := fmt.Sprintf("study = '%s'", plan.Study)
	if plan.OpenMetrics {
		// The outside programs of other experiments say nothing of this one's.
		similar = fmt.Sprintf("experiment = '%s'", plan.Experiment)
	}
	query := fmt.Sprintf(`select experiment = '%s', min(run_id), avg(wall_seconds) from runs
		where %s and status = 'ok' group by experiment, params order by all`, plan.Experiment, similar)
	estimator := estimate.GAEMean()
	own := map[string]float64{}
	known := false
	err := warehouse.Query(ctx, results.Query{SQL: query}, func(rows *results.Rows) error {
		for cells, ok := rows.Next(); ok; cells, ok = rows.Next() {
			same, _ := cells[0].(bool)
			id, _ := cells[1].(string)
			seconds, _ := cells[2].(float64)
			known = true
			if same {
				own[id] = seconds
			} else {
				estimator.Observe(estimate.Outcome{Runtime: seconds})
			}
		}
		return nil
	})
	// Damage to another experiment must not stop this one, which can do without a prediction.
	if err != nil || !known {
		return nil, ctx.Err()
	}
	job := func(scenario int) estimate.Job {
		return estimate.Job{User: estimate.Name(plan.Experiment), Queue: estimate.Number(scenario)}
	}
	for s := range plan.Scenarios {
		for _, run := range plan.Scenarios[s].Runs {
			if seconds, ok := own[run.ID]; ok {
				estimator.Observe(estimate.Outcome{Job: job(s), Runtime: seconds})
			}
		}
	}
	seconds := make([]float64, len(plan.Scenarios))
	for s := range seconds {
		seconds[s] = estimator.Predict(job(s))
	}
	return seconds, nil
}

// lastPace predicts every run by the experiment's last sweep, which costs no query. It is nil if there is none.
func lastPace(warehouse *results.Warehouse, plan *results.Plan) []float64 {
	folders, _ := sweep.List(warehouse.Dir(), plan.Experiment) // With none there is no history.
	if len(folders) == 0 {
		return nil
	}
	state, err := folders[len(folders)-1].Journal().Read()
	if err != nil {
		return nil
	}
	seconds := pace(state)
	if seconds == 0 {
		return nil
	}
	return slices.Repeat([]float64{seconds}, len(plan.Scenarios))
}

// pace is the mean seconds of a sweep's runs so far, or 0 if none has ended.
func pace(s *sweep.State) float64 {
	busy, ran := 0.0, 0
	for i := range s.Tasks {
		busy += s.Tasks[i].Try.Busy
		ran += s.Tasks[i].Try.Ran
	}
	return busy / float64(max(1, ran))
}
