package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/csvseries"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results/invalid"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

func (a *app) warmupCommand() *cobra.Command {
	var column string
	var cut int
	var level float64
	const defaultLevel = 0.95
	method := analysis.WarmupMethods()[0]
	command := &cobra.Command{
		Use: "warmup FILE", Short: "Find where a series in a CSV file settles",
		Long: "Find where a series in a CSV file settles, and its mean from there on, with a batch-means\n" +
			"interval. A FILE of - is standard input.",
		Example: "  gridsweep warmup waits.csv --column wait",
		Args:    needs(1, 1, "one file"),
	}
	format := formatFlag(command)
	command.Flags().StringVar(&column, "column", "", "the `name` of the column; needless if the file has one")
	choiceFlag(command, &method, "method", "the test", analysis.WarmupMethods())
	countFlag(command, &cut, "cut", math.MaxInt32, "observations to drop, for the fixed method")
	confidenceFlag(command, &level, fmt.Sprint(defaultLevel))
	command.RunE = a.action(func(ctx context.Context, _ []string) error {
		if cut > 0 && !command.Flags().Changed("method") {
			method = analysis.FixedWarmup
		}
		if (cut > 0) != (method == analysis.FixedWarmup) {
			return invalid.Errorf("--cut and --method fixed go together")
		}
		rule := analysis.Warmup{Method: method, Time: float64(cut)}
		return a.warmup(ctx, command.Flags().Arg(0), column, rule, cmp.Or(level, defaultLevel), *format)
	})
	return command
}

func (a *app) warmup(ctx context.Context, path, column string, rule analysis.Warmup, level float64, format table.Format) error {
	file, err := a.open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	series, err := csvseries.Read(path, file, column)
	if err != nil {
		return badInput(err)
	}
	if series.Remarks > 0 {
		a.warn(fmt.Sprintf("%s: %s, and left out", path, plural.Phrase(series.Remarks, "row is a total or comment", "rows are totals or comments")))
	}
	if series.Blanks > 0 {
		a.warn(fmt.Sprintf("%s: %s no value in the column", path, plural.Phrase(series.Blanks, "row has", "rows have")))
	}
	estimate, err := analysis.EstimateSeries(ctx, series.Values, rule, level)
	if err != nil {
		return invalid.Errorf("%s: %w", path, err)
	}
	if estimate.Unsettled() {
		a.warn("the series never settles, so its second half is reported, with no interval")
	}
	out := table.NewWriter(a.stdout, format, "method", "cut", "settled", "mean", "observations", "ci_low", "ci_high", "note")
	out.Row(rule.Method, int(estimate.Cut.End), estimate.Settled(), estimate.Mean, len(series.Values),
		estimate.Low, estimate.High, orNull(estimate.Note))
	return out.Close()
}
