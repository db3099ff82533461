package cli

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/report"
	"github.com/gridsweep/gridsweep/results"
)

func (a *app) exportCommand() *cobra.Command {
	var output string
	command := &cobra.Command{Use: "export [FILE]", Short: "Write a standalone .duckdb file with the warehouse's views as tables", Args: needs(0, 1, "at most one file")}
	command.Flags().StringVarP(&output, "output", "o", "", "the `file` to write (default WAREHOUSE/results.duckdb)")
	command.RunE = a.action(func(ctx context.Context, _ []string) error {
		warehouse, _, err := a.openExperiments()
		if err != nil {
			return err
		}
		path := cmp.Or(output, command.Flags().Arg(0), filepath.Join(warehouse.Dir(), "results.duckdb"))
		if extension := strings.ToLower(filepath.Ext(path)); extension != ".duckdb" && extension != ".db" && extension != ".ddb" {
			return results.Invalidf("%s: the name must end in .duckdb; for one table in another format use sql --output", path)
		}
		if err := replace(path, func(temporary string) error { return warehouse.Export(ctx, analysis.Analyser(), temporary) }); err != nil {
			return err
		}
		a.say("the export is %s", path)
		return nil
	})
	return command
}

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
		path := cmp.Or(output, filepath.Join(warehouse.Dir(), "report.html"))
		sections, err := a.composeReport(ctx, warehouse, versions)
		if err != nil {
			return err
		}
		if err := a.writeTo(path, func(w io.Writer) error { return report.Write(w, sections...) }); err != nil {
			return err
		}
		a.say("the report is %s", path)
		return nil
	})
	return command
}
