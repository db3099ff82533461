package cli

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

func (a *app) verifyCommand() *cobra.Command {
	sample := 20
	command := &cobra.Command{
		Use: "verify [EXPERIMENT...]", Short: "Run a sample of stored runs again and compare them bit for bit",
		Long: "Run a random sample of stored runs again, and compare every metric, bin and recorded row\n" +
			"bit for bit. It writes nothing, and exits 1 if any differs or cannot be run.",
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
			found, err := a.runner(warehouse).Verify(ctx, version, sample, &shared)
			out.Row(version.Plan.Experiment, found.Checked, found.Checked-found.Different, found.Different)
			if found.Different > 0 {
				differ := plural.Phrase(found.Different, "run differs", "runs differ")
				err = errors.Join(err, fmt.Errorf("%s: %s from what is stored", version.Plan.Experiment, differ))
			}
			failures = append(failures, err)
		}
		return errors.Join(append(failures, out.Close())...)
	})
	return command
}
