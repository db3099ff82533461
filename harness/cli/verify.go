package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

func (a *app) verifyCommand() *cobra.Command {
	sample := 20
	command := &cobra.Command{
		Use: "verify [EXPERIMENT...]", Short: "Run a sample of stored runs again and compare them bit for bit",
		Long:              "Run a random sample of stored runs again, and compare every metric, bin and recorded row\nbit for bit. It writes nothing, and exits 1 if any differs or cannot be run.",
		ValidArgsFunction: a.completeExperiments,
	}
	format := formatFlag(command)
	countFlag(command, &sample, "sample", math.MaxInt32, "runs to check in each experiment")
	command.RunE = a.action(func(ctx context.Context, args []string) error {
		warehouse, versions, err := a.openExperiments(args...)
		if err != nil {
			return err
		}
		var shared simcore.Shared
		var failures []error
		out := table.NewWriter(a.stdout, *format, "experiment", "checked", "identical", "different")
		for _, version := range versions {
			checked, different, err := a.verify(ctx, warehouse, version, sample, &shared)
			if out.Row(version.Plan.Experiment, checked, checked-different, different); different > 0 {
				err = errors.Join(err, fmt.Errorf("%d run(s) of %s differ from what is stored", different, version.Plan.Experiment))
			}
			failures = append(failures, err)
		}
		return errors.Join(append(failures, out.Close())...)
	})
	return command
}

func (a *app) verify(ctx context.Context, warehouse *results.Warehouse, version *results.PlanVersion, sample int, shared *simcore.Shared) (checked, different int, err error) {
	plan, err := warehouse.LoadPlan(version)
	if err != nil {
		return 0, 0, err
	}
	e, err := experiment.Revive(ctx, plan, a.studies, shared)
	if err != nil {
		return 0, 0, fmt.Errorf("%s cannot be verified: %w", plan.Experiment, err)
	}
	err = warehouse.Read(plan, func(outcomes *results.Outcomes) error {
		checked, different = 0, 0
		// A few at a time bound the memory that recorded rows take.
		for tasks := range slices.Chunk(sampleTasks(outcomes, sample), 2*runtime.GOMAXPROCS(0)) {
			for i, attempt := range executeAll(ctx, e, tasks) {
				difference, err := outcomes.Run(tasks[i].Scenario, tasks[i].Run).Difference(attempt.Result)
				if err = errors.Join(err, ctx.Err()); err != nil {
					return err
				}
				if cause, _, _ := strings.Cut(attempt.Error, "\n"); cause != "" {
					difference = "it now fails: " + cause
				}
				if checked++; difference != "" {
					different++
					a.say("%s: %s: %s", plan.Experiment, e.Describe(tasks[i]), table.Printable(difference))
				}
			}
		}
		return nil
	})
	return checked, different, err
}

// sampleTasks draws finished runs, other ones each time.
func sampleTasks(outcomes *results.Outcomes, count int) (tasks []experiment.Task) {
	for s, scenario := range outcomes.Plan().Scenarios {
		for r := range scenario.Runs {
			if run := outcomes.Run(s, r); run.OK() {
				tasks = append(tasks, experiment.Task{Scenario: s, Run: r, Records: run.Records()})
			}
		}
	}
	rand.Shuffle(len(tasks), func(i, j int) { tasks[i], tasks[j] = tasks[j], tasks[i] })
	return tasks[:min(count, len(tasks))]
}

func executeAll(ctx context.Context, e *experiment.Experiment, tasks []experiment.Task) []results.Attempt {
	attempts := make([]results.Attempt, len(tasks))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, task := range tasks {
		workers.Go(func() error {
			attempts[i] = e.Execute(ctx, task)
			return nil
		})
	}
	_ = workers.Wait() // A failure is in its attempt.
	return attempts
}
