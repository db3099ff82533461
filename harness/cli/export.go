package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/results/invalid"
)

func (a *app) exportCommand() *cobra.Command {
	var output string
	command := &cobra.Command{
		Use: "export [FILE]", Short: "Write a standalone .duckdb file with the warehouse's views as tables",
		Args: needs(0, 1, "at most one file"),
	}
	command.Flags().StringVarP(&output, "output", "o", "", "the `file` to write (default WAREHOUSE/results.duckdb)")
	command.RunE = a.action(func(ctx context.Context, _ []string) error {
		warehouse, _, err := a.openExperiments()
		if err != nil {
			return err
		}
		if output != "" && command.Flags().NArg() > 0 {
			return invalid.Errorf("name the file once: either %s or --output %s", command.Flags().Arg(0), output)
		}
		path := cmp.Or(output, command.Flags().Arg(0), filepath.Join(warehouse.Dir(), "results.duckdb"))
		if !slices.Contains([]string{".duckdb", ".db", ".ddb"}, strings.ToLower(filepath.Ext(path))) {
			return invalid.Errorf("%s: the name must end in .duckdb; for one table in another format use sql --output", path)
		}
		if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
			return invalid.Errorf("%s: there is no folder %s", path, filepath.Dir(path))
		}
		if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
			return invalid.Errorf("%s is a folder or a device, not a file", path)
		}
		if err := warehouse.Export(ctx, analysis.Analyser(), path); err != nil {
			return err
		}
		a.say("the export is %s", path)
		return nil
	})
	return command
}
