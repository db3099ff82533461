package runner

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// A Verification counts the stored runs that were run again, and those of them that came out otherwise.
type Verification struct{ Checked, Different int }

// Verify runs a random sample of a plan's finished runs again, and says how each that is not the same differs.
func (r *Runner) Verify(ctx context.Context, version *results.PlanVersion, sample int, shared *simcore.Shared) (Verification, error) {
	var found Verification
	plan, err := r.Warehouse.LoadPlan(version)
	if err != nil {
		return found, err
	}
	e, err := experiment.Recall(ctx, plan, r.Studies, shared, r.Warehouse.Dir())
	if err != nil {
		return found, fmt.Errorf("%s cannot be verified: %w", plan.Experiment, err)
	}
	r.warn(e.Warnings...)
	err = r.Warehouse.Read(plan, func(outcomes *results.Outcomes) error {
		found = Verification{}
		// A few at a time bound the memory that recorded rows take.
		for runs := range slices.Chunk(sampleRuns(outcomes, sample), 2*runtime.GOMAXPROCS(0)) {
			for i, attempt := range executeAll(ctx, e, runs) {
				difference, err := outcomes.Run(runs[i].Scenario, runs[i].Index).Difference(attempt.Result)
				if err := errors.Join(err, ctx.Err()); err != nil {
					return err
				}
				if cause, _, _ := strings.Cut(attempt.Error, "\n"); cause != "" {
					difference = "it now fails: " + cause
				}
				found.Checked++
				if difference != "" {
					found.Different++
					r.say("%s: %s: %s", plan.Experiment, e.Describe(runs[i]), table.Printable(difference))
				}
			}
		}
		return nil
	})
	return found, err
}

// sampleRuns draws finished runs, other ones each time.
func sampleRuns(outcomes *results.Outcomes, count int) (runs []experiment.Run) {
	for s, scenario := range outcomes.Plan().Scenarios {
		for i := range scenario.Runs {
			if outcome := outcomes.Run(s, i); outcome.OK() {
				runs = append(runs, experiment.Run{Scenario: s, Index: i, Records: outcome.Records()})
			}
		}
	}
	rand.Shuffle(len(runs), func(i, j int) { runs[i], runs[j] = runs[j], runs[i] })
	return runs[:min(count, len(runs))]
}

func executeAll(ctx context.Context, e *experiment.Experiment, runs []experiment.Run) []results.Attempt {
	attempts := make([]results.Attempt, len(runs))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, run := range runs {
		workers.Go(func() error {
			attempts[i], _ = e.Execute(ctx, run) // The error is in the attempt.
			return nil
		})
	}
	_ = workers.Wait() // No worker fails.
	return attempts
}
