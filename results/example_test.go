package results_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// A plan and its runs are stored apart, and meet in the experiment's view.
func ExampleWarehouse() {
	dir, err := os.MkdirTemp("", "warehouse")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	warehouse, err := results.Open(dir)
	if err != nil {
		log.Panic(err)
	}

	plan := &results.Plan{
		Experiment: "tiny", Study: "by_hand", Metrics: []results.PlanMetric{{Name: "wait"}},
		Scenarios: []results.Scenario{{Runs: []results.PlannedRun{{ID: "a", Seed: 1}, {ID: "b", Seed: 2}, {ID: "c", Seed: 3}}}},
	}
	if _, err := warehouse.SavePlan(plan); err != nil {
		log.Panic(err)
	}
	var attempts []results.Attempt
	for id, wait := range map[string]float64{"a": 9, "b": 10, "c": 11} {
		attempts = append(attempts, results.Attempt{RunID: id, Result: simcore.Result{Metrics: map[string]float64{"wait": wait}}})
	}
	if err := warehouse.Commit(results.Producer{Study: plan.Study}, attempts); err != nil {
		log.Panic(err)
	}

	err = warehouse.Query(context.Background(), results.Query{SQL: "select replication, wait from tiny"}, func(rows *results.Rows) error {
		for cells, ok := rows.Next(); ok; cells, ok = rows.Next() {
			fmt.Println(cells...)
		}
		return nil
	})
	if err != nil {
		log.Panic(err)
	}
	// Output:
	// 1 9
	// 2 10
	// 3 11
}
