package cli

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/stat"

	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/harness/internal/traceplot"
	"github.com/gridsweep/gridsweep/results/invalid"
	"github.com/gridsweep/gridsweep/workloads"
	"github.com/gridsweep/gridsweep/workloads/amr"
)

func (a *app) traceInfoCommand() *cobra.Command {
	var plots string
	command := &cobra.Command{Use: "info FILE", Short: "Show what a trace holds, and what cleaning drops", Args: needs(1, 1, "one file")}
	format := formatFlag(command)
	options := traceFlags(command)
	command.Flags().StringVar(&plots, "plot", "", "draw a job log's arrivals, sizes, runtimes and estimate accuracy into this `folder`")
	command.RunE = a.action(func(ctx context.Context, args []string) error {
		facts, err := a.traceInfo(ctx, args[0], options, plots)
		if err != nil {
			return err
		}
		return a.printRow(*format, facts)
	})
	return command
}

// traceInfo describes a job log or an adaptive-mesh trace, and draws a log into the folder plots if that is given.
func (a *app) traceInfo(ctx context.Context, path string, options *traceOptions, plots string) ([]fact, error) {
	file, err := a.open(path)
	if err != nil && path == "rm3d" {
		// That is the built-in trace, unless a file has its name.
		return gridFacts(amr.RM3D())
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	whole, isGrid := amr.Recognize(file)
	if isGrid && plots != "" {
		return nil, invalid.Errorf("--plot draws job logs, and %s is an adaptive-mesh trace", path)
	}
	if isGrid {
		return gridFacts(amr.Read(ctx, path, whole))
	}
	trace, err := readTrace(path, whole, options.read)
	if err != nil {
		return nil, err
	}
	workload, err := trace.Clean(options.clean)
	if err != nil {
		return nil, invalid.Errorf("%s: %w", path, err)
	}
	a.warn(workload.Warnings...)
	if plots != "" {
		names, err := traceplot.Draw(trace, workload, plots)
		if err != nil {
			return nil, err
		}
		a.say("figures are in %s, as png, svg, pdf and csv: %s", plots, strings.Join(names, ", "))
	}
	return traceFacts(trace, workload), nil
}

// A fact is one column of a table of one row.
type fact struct {
	name  string
	value any
}

// printRow stands the row on end for people, since it is too wide for a screen.
func (a *app) printRow(format table.Format, facts []fact) error {
	if format == table.Text {
		out := table.NewWriter(a.stdout, format, "fact", "value")
		for _, f := range facts {
			out.Row(f.name, table.Number(table.Rounded(f.value)))
		}
		return out.Close()
	}
	names, values := make([]string, len(facts)), make([]any, len(facts))
	for i, f := range facts {
		names[i], values[i] = f.name, f.value
	}
	out := table.NewWriter(a.stdout, format, names...)
	out.Row(values...)
	return out.Close()
}

func traceFacts(trace *workloads.Trace, w *workloads.Workload) []fact {
	users := map[int32]bool{}
	var runtime, size float64
	for _, job := range w.Jobs {
		if user := trace.Records[job.Record].User; user >= 0 {
			users[user] = true
		}
		runtime += job.Runtime
		size += float64(job.Size)
	}
	jobs := float64(len(w.Jobs))
	facts := []fact{
		{"format", trace.Format}, {"records", len(w.Jobs) + w.Dropped.Total()}, {"job_count", len(w.Jobs)},
		{"dropped_count", w.Dropped.Total()}, {"processors", w.Processors}, {"users", len(users)},
		{"days", workloads.Span(w.Jobs) / 86400}, {"offered_load", workloads.OfferedLoad(w.Jobs, w.Processors)},
		{"mean_runtime", runtime / jobs}, {"mean_size", size / jobs}, {"no_estimate", w.Unestimated}, {"past_estimate", w.Overrun},
		{"dropped_malformed", w.Dropped.Malformed}, {"dropped_no_size", w.Dropped.NoSize}, {"dropped_too_large", w.Dropped.TooLarge},
		{"dropped_no_runtime", w.Dropped.NoRuntime}, {"dropped_no_submit", w.Dropped.NoSubmit}, {"dropped_parts", w.Dropped.Parts},
		{"dropped_remarks", w.Dropped.Remarks},
		{"rows", trace.Rows.Read}, {"steps", trace.Rows.Steps}, {"repeats", trace.Rows.Repeats}, {"events", trace.Rows.Events},
	}
	facts = append(facts, waitFacts(trace, w)...)
	for _, column := range trace.Columns {
		facts = append(facts, fact{"column_" + column.Role, column.Name})
	}
	return facts
}

// waitFacts are about the waits that the jobs had in the log itself.
func waitFacts(trace *workloads.Trace, w *workloads.Workload) []fact {
	var waits []float64
	for _, job := range w.Jobs {
		if wait := trace.Records[job.Record].Wait; wait >= 0 {
			waits = append(waits, wait)
		}
	}
	mean, median, p95 := math.NaN(), math.NaN(), math.NaN()
	if len(waits) > 0 {
		slices.Sort(waits)
		mean = stat.Mean(waits, nil)
		median, p95 = quantile(waits, 0.5), quantile(waits, 0.95)
	}
	return []fact{{"logged_wait_count", len(waits)}, {"logged_mean_wait", mean}, {"logged_median_wait", median}, {"logged_p95_wait", p95}}
}

// quantile lies between the two nearest ranks, as those of replay do.
func quantile(sorted []float64, probability float64) float64 {
	rank, fraction := math.Modf(probability * float64(len(sorted)-1))
	below, above := sorted[int(rank)], sorted[min(int(rank)+1, len(sorted)-1)]
	return below + fraction*(above-below)
}
