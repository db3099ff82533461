package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/report"
)

func (a *app) summaryCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "summary [EXPERIMENT...]", Short: "Print every scenario's headline metrics, every verdict and every warning",
		ValidArgsFunction: a.completeExperiments,
	}
	format := formatFlag(command)
	command.RunE = a.action(func(ctx context.Context, args []string) error {
		warehouse, plans, err := a.openPlans(args...)
		if err != nil {
			return err
		}
		screen := a.newClosing(plans, *format, true)
		screen.Unabridged = true
		for _, plan := range plans {
			a.warn(plan.Warnings...)
			err := report.Read(ctx, warehouse, plan, a.studies, func(e *analysis.Experiment) error { return screen.add(e, nil) })
			if err != nil {
				return err
			}
		}
		return screen.endTables()
	})
	return command
}
