package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/report"
	"github.com/gridsweep/gridsweep/results/invalid"
)

// This file has what compare, table and plot share.

// withOne passes use the experiment that the arguments name, or with no name the only one.
func (a *app) withOne(ctx context.Context, names []string, use func(*analysis.Experiment) error) error {
	warehouse, err := a.openWarehouse()
	if err != nil {
		return err
	}
	plan, err := onePlan(warehouse, names...)
	if err != nil {
		return err
	}
	return report.Read(ctx, warehouse, plan, a.studies, use)
}

// measureFlags adds --measure and --geometric. The function that it returns combines them into an inquiry's measure.
func measureFlags(command *cobra.Command) func() (analysis.Inquiry, error) {
	q := analysis.Inquiry{Measure: "ratio"}
	choiceFlag(command, &q.Measure, "measure", "what to estimate", []string{"ratio", "difference"})
	geometric := command.Flags().Bool("geometric", false, "take the geometric mean of each replication's ratio, not the ratio of the means")
	return func() (analysis.Inquiry, error) {
		if !*geometric {
			return q, nil
		}
		if q.Measure != "ratio" {
			return q, invalid.Errorf("--geometric goes only with ratios")
		}
		return analysis.Inquiry{Measure: analysis.GeometricRatio}, nil
	}
}

// maximiseFlag adds --maximise. The function that it returns gives nil unless the flag was used.
func maximiseFlag(command *cobra.Command) func() *bool {
	maximise := command.Flags().Bool("maximise", false,
		"take the highest mean as the best, or with =false the lowest (default: as the metric declares)")
	return func() *bool {
		if !command.Flags().Changed("maximise") {
			return nil
		}
		return maximise
	}
}
