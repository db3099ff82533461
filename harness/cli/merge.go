package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/results/invalid"
)

func (a *app) mergeCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "merge OTHER", Short: "Bring in the experiments and runs of another warehouse",
		Long: "Add to this warehouse the plans and runs that the warehouse in the folder OTHER has and this one lacks.\n" +
			"OTHER is only read. An experiment whose name is taken by another gets a number, as in backfill_2.\n" +
			"A merge can be interrupted and repeated, also while sweeps run in either warehouse.",
		Args: needs(1, 1, "the folder of one warehouse"),
	}
	format := formatFlag(command)
	command.RunE = a.action(func(ctx context.Context, args []string) error { return a.merge(ctx, args[0], *format) })
	return command
}

func (a *app) merge(ctx context.Context, dir string, format table.Format) error {
	other, err := results.Open(dir)
	if errors.Is(err, results.ErrDamaged) {
		return err
	}
	if err != nil {
		return badInput(err)
	}
	names, err := other.Names()
	if err != nil {
		return err
	}
	if len(names) == 0 {
		return invalid.Errorf("there is no warehouse with an experiment at %s; name the folder that has warehouse.json", dir)
	}
	warehouse, err := a.openWarehouse()
	if err != nil {
		return err
	}
	arrivals, err := warehouse.Import(ctx, other, func(line string) { a.say("%s", line) })
	if len(arrivals) == 0 {
		return err
	}
	out := table.NewWriter(a.stdout, format, "experiment", "stored_as", "plans_added", "runs_added")
	for _, arrival := range arrivals {
		out.Row(arrival.Name, arrival.NameHere, arrival.Plans, arrival.Runs)
	}
	if err := errors.Join(err, out.Close()); err != nil {
		return err
	}
	if err := warehouse.Compact(ctx); err != nil && ctx.Err() == nil {
		a.warn("tidying up failed, which harms no result: " + err.Error())
	}
	return nil
}
