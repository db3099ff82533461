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
	"github.com/gridsweep/gridsweep/results"
)

func (a *app) reportCommand() *cobra.Command {
	var output string
	command := &cobra.Command{
		Use: "report [EXPERIMENT...]", Short: "Write one HTML file with conclusions, figures, tables and how to reproduce them",
		ValidArgsFunction: a.completeExperiments,
	}
	command.Flags().StringVarP(&output, "output", "o", "", "the `file` to write (default WAREHOUSE/report.html)")
	command.RunE = a.action(func(ctx context.Context, args []string) error {
		warehouse, versions, err := a.openExperiments(args...)
		if err != nil {
			return err
		}
		path := cmp.Or(output, filepath.Join(warehouse.Dir(), reportFile))
		sections, err := a.composeReport(ctx, warehouse, versions)
		if err != nil {
			return err
		}
		err = a.writeTo(path, func(w io.Writer) error { return report.Write(w, sections...) })
		if err != nil {
			return err
		}
		a.say("the report is %s", path)
		return nil
	})
	return command
}

// composeReport draws the figures afresh, and changes nothing in the warehouse. A figure that is wrong is one of its warnings.
func (a *app) composeReport(ctx context.Context, warehouse *results.Warehouse, versions []*results.PlanVersion) ([]*report.Section, error) {
	sections := make([]*report.Section, len(versions))
	for i, version := range versions {
		plan, err := warehouse.LoadPlan(version)
		if err != nil {
			return nil, err
		}
		err = withSummary(ctx, warehouse, plan, func(outcomes *results.Outcomes, summary *results.Summary) (err error) {
			sections[i], _, err = report.Compose(ctx, outcomes, summary, a.studies, func(*analysis.Rendering) {})
			if sections[i] != nil {
				return nil
			}
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", plan.Experiment, err)
		}
	}
	return sections, nil
}
