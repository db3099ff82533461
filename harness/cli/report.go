package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/report"
)

func (a *app) reportCommand() *cobra.Command {
	var output string
	command := &cobra.Command{
		Use: "report [EXPERIMENT...]", Short: "Write one HTML file with conclusions, figures, tables and how to reproduce them",
		ValidArgsFunction: a.completeExperiments,
	}
	command.Flags().StringVarP(&output, "output", "o", "", "the `file` to write (default WAREHOUSE/report.html)")
	command.RunE = a.action(func(ctx context.Context, args []string) error {
		warehouse, plans, err := a.openPlans(args...)
		if err != nil {
			return err
		}
		sections := make([]*analysis.Section, len(plans))
		for i, plan := range plans {
			err := report.Read(ctx, warehouse, plan, a.studies, func(e *analysis.Experiment) (err error) {
				sections[i], err = e.Compose(ctx, false)
				return err
			})
			if err != nil {
				return fmt.Errorf("%s: %w", plan.Experiment, err)
			}
		}
		path := cmp.Or(output, filepath.Join(warehouse.Dir(), report.File))
		err = a.writeTo(path, func(w io.Writer) error { return sections[0].Write(w, sections[1:]...) })
		if err == nil {
			a.say("the report is %s", path)
		}
		return err
	})
	return command
}
