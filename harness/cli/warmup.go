package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/stat"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/analysis/warmup"
	"github.com/gridsweep/gridsweep/harness/internal/csvseries"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results/invalid"
)

func (a *app) warmupCommand() *cobra.Command {
	var column string
	var cut int
	var level float64
	const defaultLevel = 0.95
	method := string(warmup.Yucesan)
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
	command.RunE = a.action(func(context.Context, []string) error {
		if cut > 0 && !command.Flags().Changed("method") {
			method = analysis.FixedWarmup
		}
		if (cut > 0) != (method == analysis.FixedWarmup) {
			return invalid.Errorf("--cut and --method fixed go together")
		}
		return a.warmup(command.Flags().Arg(0), column, method, cut, cmp.Or(level, defaultLevel), *format)
	})
	return command
}

func (a *app) warmup(path, column, method string, cut int, level float64, format table.Format) error {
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
		a.warn(fmt.Sprintf("%s: %d row(s) are totals or comments, and are no observations", path, series.Remarks))
	}
	if series.Blanks > 0 {
		a.warn(fmt.Sprintf("%s: %d row(s) have no value in the column, and are no observations", path, series.Blanks))
	}
	var settled any
	var note string
	if method != analysis.FixedWarmup && method != analysis.NoWarmup {
		found, why, err := warmup.Explain(series.Values, warmup.Method(method))
		if err != nil {
			return invalid.Errorf("%s: %w", path, err)
		}
		cut = found.Cut
		settled = found.Settled
		note = why
		if !found.Settled {
			a.warn("the series never settles, so its second half is reported, with no interval")
		}
	}
	if cut >= len(series.Values) {
		return invalid.Errorf("%s: a cut of %d leaves none of the %d observations", path, cut, len(series.Values))
	}
	low, high := math.NaN(), math.NaN()
	if note == "" {
		low, high = warmup.Interval(series.Values, cut, level)
	}
	if note == "" && math.IsNaN(low) {
		note = "no interval: what is kept is too short, or not steady"
	}
	out := table.NewWriter(a.stdout, format, "method", "cut", "settled", "mean", "observations", "ci_low", "ci_high", "note")
	out.Row(method, cut, settled, stat.Mean(series.Values[cut:], nil), len(series.Values), low, high, orNull(note))
	return out.Close()
}
