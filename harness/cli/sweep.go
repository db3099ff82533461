package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/harness/internal/pool"
	"github.com/gridsweep/gridsweep/harness/internal/progress"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results"
)

// maxListed bounds every list of warnings, failures or scenarios on standard error.
const maxListed = 30

// sweep stores an experiment's plan and executes what is missing. It returns how many runs failed.
func (a *app) sweep(ctx context.Context, warehouse *results.Warehouse, e *experiment.Experiment, f *runFlags) (failed int, err error) {
	if err := a.savePlan(warehouse, e.Plan); err != nil {
		return 0, err
	}
	tasks, err := e.Pending(warehouse, f.rerun)
	if err != nil {
		return 0, err
	}
	planned := e.Plan.RunCount()
	a.say("%s: %d runs planned, %d already done, %d to do", e.Plan.Experiment, planned, planned-len(tasks), len(tasks))
	if len(tasks) == 0 {
		return 0, nil
	}
	return a.runLocally(ctx, warehouse, e, tasks, f)
}

func (a *app) savePlan(warehouse *results.Warehouse, plan *results.Plan) error {
	replaced, err := warehouse.SavePlan(plan)
	if err != nil {
		return fmt.Errorf("store the plan: %w", err)
	}
	if replaced != nil && replaced.Runs > plan.RunCount() {
		a.say("%s: this plan of %d runs replaces one of %d. No run is lost; to see them all again: gridsweep plans %[1]s --restore %[4]d -w %[5]s",
			plan.Experiment, plan.RunCount(), replaced.Runs, replaced.Number, shellWord(a.warehouseDir))
	}
	return nil
}

func (a *app) runLocally(ctx context.Context, warehouse *results.Warehouse, e *experiment.Experiment, tasks []experiment.Task, f *runFlags) (int, error) {
	meter := progress.Start(a.stderr, e.Plan.Experiment, len(tasks))
	err := pool.Run(ctx, warehouse, e, tasks, pool.Options{
		Workers: f.workers, FailFast: f.failFast,
		Warn: func(err error) { meter.Println("warning: compaction failed, which harms no result: " + err.Error()) },
		Finished: func(task experiment.Task, attempt *results.Attempt) {
			meter.Add(attempt.Error != "")
			if _, failed := meter.Counts(); attempt.Error != "" && failed <= maxListed/3 {
				cause, _, _ := strings.Cut(attempt.Error, "\n")
				meter.Println(fmt.Sprintf("failed: %s: %.300s", e.Describe(task), table.Printable(cause)))
			}
		},
	})
	elapsed := meter.Stop()
	ended, failed := meter.Counts()
	switch {
	case errors.Is(err, context.Canceled):
		a.say("%s: %d finished runs are stored; run again for the other %d", e.Plan.Experiment, ended-failed, len(tasks)-ended+failed)
	case err == nil:
		a.say("%s: %d runs finished in %s", e.Plan.Experiment, ended-failed, elapsed.Round(10*time.Millisecond))
	}
	return failed, err
}
