package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/harness/internal/pack"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results/invalid"
)

func (a *app) packCommand() *cobra.Command {
	request := pack.Request{Studies: a.studies}
	command := &cobra.Command{
		Use: "pack EXPERIMENT --output FOLDER", Short: "Make a folder from which others can verify and redraw one experiment",
		Long: "Write a warehouse of one experiment, with its spec, programs, figures, report and a page on how to repeat it.\n" +
			"Logs name people, so they and any names taken from them go in only with --inputs. Otherwise their checksums do.",
		Example: `  gridsweep pack backfill --output artifact --inputs
  gridsweep verify -w artifact`,
		Args: needs(1, 1, "the name of one experiment"), ValidArgsFunction: a.completeExperiments,
	}
	command.Flags().StringVarP(&request.Output, "output", "o", "", "the new or empty `folder` to write")
	command.Flags().BoolVar(&request.Inputs, "inputs", false, "put in the logs and other data too, with the names in them")
	command.RunE = a.action(func(ctx context.Context, args []string) (err error) {
		if request.Output == "" {
			return invalid.Errorf("name the folder to write with --output")
		}
		request.Warehouse, err = a.openWarehouse()
		if err != nil {
			return err
		}
		request.Plan, err = onePlan(request.Warehouse, args...)
		if err != nil {
			return err
		}
		notes, err := pack.Make(ctx, request)
		if err != nil {
			return err
		}
		for _, note := range notes {
			a.say("%s", table.Printable(note))
		}
		a.say("the pack is %s; its README.md says how to repeat it", request.Output)
		return nil
	})
	return command
}
