package cli

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/harness/internal/executor/gate"
	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results"
)

func (a *app) removeCommand() *cobra.Command {
	var dryRun bool
	command := &cobra.Command{
		Use: "remove EXPERIMENT...", Short: "Delete experiments, and the runs that no other one uses",
		Long: "Delete an experiment's plans, sweeps, summaries and figures, and reclaim the space of every run\n" +
			"that is in no plan, present or past, of another experiment. It cannot be undone.",
		Args: needs(1, math.MaxInt, "the name of an experiment"), ValidArgsFunction: a.completeExperiments,
	}
	format := formatFlag(command)
	command.Flags().BoolVar(&dryRun, "dry-run", false, "only count the runs")
	command.RunE = a.action(func(ctx context.Context, args []string) error {
		warehouse, err := a.openWarehouseFor(dryRun)
		if err != nil {
			return err
		}
		versions, err := experimentsNamed(warehouse, args...)
		if err != nil && !dryRun {
			// The name may be unknown because a removal of it was cut short, which this finishes.
			return errors.Join(err, warehouse.Tidy())
		}
		if err != nil {
			return err
		}
		var names []string
		for _, version := range versions {
			if !slices.Contains(names, version.Plan.Experiment) {
				names = append(names, version.Plan.Experiment)
			}
		}
		return a.remove(ctx, warehouse, names, dryRun, *format)
	})
	return command
}

// remove deletes nothing if any of the experiments has a sweep that is running.
func (a *app) remove(ctx context.Context, warehouse *results.Warehouse, names []string, dryRun bool, format table.Format) error {
	for _, name := range names {
		err := sweep.CheckIdle(warehouse.Dir(), name)
		if err != nil && !dryRun {
			return err
		}
	}
	for _, name := range names {
		if dryRun {
			break
		}
		if err := errors.Join(sweep.Forget(warehouse.Dir(), name), gate.Forget(warehouse.Dir(), name)); err != nil {
			return err
		}
	}
	removals, err := warehouse.Remove(ctx, names, dryRun)
	if err != nil {
		return err
	}
	out := table.NewWriter(a.stdout, format, "experiment", "runs_deleted", "runs_kept")
	for i, removal := range removals {
		out.Row(names[i], removal.Deleted, removal.Kept)
	}
	return out.Close()
}
