package analysis_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// withExperiment stores three runs of each of two policies in a temporary warehouse, and passes them to use with their summary.
func withExperiment(use func(*results.Outcomes, *results.Summary) error) {
	check := func(err error) {
		if err != nil {
			log.Panic(err)
		}
	}
	dir, err := os.MkdirTemp("", "warehouse")
	check(err)
	defer os.RemoveAll(dir)
	warehouse, err := results.Open(dir)
	check(err)

	plan := &results.Plan{
		Experiment: "tiny", Study: "by_hand",
		Params:  []results.PlanParam{{Name: "policy", Kind: simcore.KindText, Axis: 1}},
		Metrics: []results.PlanMetric{{Name: "wait"}},
	}
	waits := map[string][]float64{"fcfs": {9, 10, 11}, "easy": {4, 5.5, 5.5}}
	var attempts []results.Attempt
	for _, policy := range []string{"fcfs", "easy"} {
		scenario := results.Scenario{Values: []simcore.Value{simcore.Text(policy)}}
		for r, wait := range waits[policy] {
			id := fmt.Sprint(policy, r)
			scenario.Runs = append(scenario.Runs, results.PlannedRun{ID: id, Seed: uint64(r + 1)})
			attempts = append(attempts, results.Attempt{RunID: id, Result: simcore.Result{Metrics: map[string]float64{"wait": wait}}})
		}
		plan.Scenarios = append(plan.Scenarios, scenario)
	}
	_, err = warehouse.SavePlan(plan)
	check(err)
	check(warehouse.Commit(results.Producer{Study: plan.Study}, attempts))

	check(warehouse.Read(plan, func(outcomes *results.Outcomes) error {
		summary, err := outcomes.Summary(context.Background(), analysis.Analyser())
		if err != nil {
			return err
		}
		return use(outcomes, summary)
	}))
}

// The analyser gives a warehouse's runs their means and intervals.
func ExampleAnalyser() {
	withExperiment(func(outcomes *results.Outcomes, _ *results.Summary) error {
		summary, err := outcomes.Summary(context.Background(), analysis.Analyser())
		if err != nil {
			return err
		}
		wait := summary.Scenarios[0].Estimates[0]
		fmt.Printf("%v from %d runs; the interval has it: %t\n", wait.Mean, wait.N, wait.Low < 10 && 10 < wait.High)
		return nil
	})
	// Output: 10 from 3 runs; the interval has it: true
}

// Each scenario is paired with its baseline, replication by replication.
func ExampleCompare() {
	withExperiment(func(outcomes *results.Outcomes, summary *results.Summary) error {
		plan := outcomes.Plan()
		baseline := analysis.Selector{"policy": {"fcfs"}}
		comparisons, err := analysis.Compare(outcomes, summary, baseline, []int{plan.MetricIndex("wait")}, analysis.Difference)
		for _, c := range comparisons {
			fmt.Printf("%s: %.2f [%.2f, %.2f] from %d pairs\n", analysis.ScenarioName(plan, c.Scenario), c.Mean, c.Low, c.High, c.N)
		}
		return err
	})
	// Output: policy = easy: -5.00 [-6.24, -3.76] from 3 pairs
}

// The rows of any SQL become a figure in three formats, with its numbers beside it.
func ExampleDrawQuery() {
	withExperiment(func(outcomes *results.Outcomes, _ *results.Summary) error {
		warehouse := outcomes.Warehouse()
		stem := filepath.Join(warehouse.Dir(), "waits")
		figure := analysis.Figure{Query: analysis.Query{SQL: "select policy, mean from tiny_summary order by mean"}}
		err := analysis.DrawQuery(context.Background(), warehouse, figure, stem)
		if err != nil {
			return err
		}
		files, _ := filepath.Glob(stem + ".*") // The pattern is well formed.
		for _, file := range files {
			fmt.Println(filepath.Base(file))
		}
		numbers, err := os.ReadFile(stem + ".csv")
		fmt.Print(string(numbers))
		return err
	})
	// Output:
	// waits.csv
	// waits.pdf
	// waits.png
	// waits.svg
	// policy,mean
	// easy,5
	// fcfs,10
}
