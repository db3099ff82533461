package analysis_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// The analyser gives a warehouse's runs their means and intervals.
func ExampleAnalyser() {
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

	err = warehouse.Read(plan, func(outcomes *results.Outcomes) error {
		summary, err := outcomes.Summary(context.Background(), analysis.Analyser())
		if err != nil {
			return err
		}
		wait := summary.Scenarios[0].Estimates[0]
		fmt.Printf("%v from %d runs; the interval has it: %t\n", wait.Mean, wait.N, wait.Low < 10 && 10 < wait.High)
		return nil
	})
	if err != nil {
		log.Panic(err)
	}
	// Output: 10 from 3 runs; the interval has it: true
}
