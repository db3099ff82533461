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

// withOutcomes stores three runs of each of two policies in a temporary warehouse, and passes them to use with their summary.
func withOutcomes(use func(*results.Outcomes, *analysis.Summary) error) {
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
		Metrics: []results.PlanMetric{{Name: "wait", Better: simcore.Lower}},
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
		summary, err := analysis.Summarise(context.Background(), outcomes)
		if err != nil {
			return err
		}
		return use(outcomes, summary)
	}))
}

// A summary has each scenario's means and intervals.
func ExampleSummarise() {
	withOutcomes(func(_ *results.Outcomes, summary *analysis.Summary) error {
		wait := summary.Scenarios[0].Estimates[0]
		fmt.Printf("%v from %d runs; the interval has it: %t\n", wait.Mean, wait.N, wait.Low < 10 && 10 < wait.High)
		return nil
	})
	// Output: 10 from 3 runs; the interval has it: true
}

// An experiment gives tables that are ready to be printed. Here each scenario is paired with its baseline.
func ExamplePresent() {
	withOutcomes(func(outcomes *results.Outcomes, summary *analysis.Summary) error {
		e, err := analysis.Present(outcomes, summary)
		if err != nil {
			return err
		}
		table, err := e.Tabulate(analysis.Table{Metric: "wait", Baseline: analysis.Selector{"policy": {"fcfs"}}, Measure: "difference"})
		if err != nil {
			return err
		}
		fmt.Println(table.Paper().Rows)
		return nil
	})
	// Output: [[fcfs 0] [easy -5.0 ± 1.2]]
}
