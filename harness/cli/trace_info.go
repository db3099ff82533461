package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/harness/internal/traceplot"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/workloads"
	"github.com/gridsweep/gridsweep/workloads/amr"
)

func (a *app) traceInfoCommand() *cobra.Command {
	var plots string
	command := &cobra.Command{Use: "info FILE", Short: "Show what a trace holds, and what cleaning drops", Args: needs(1, 1, "one file")}
	format, options := formatFlag(command), traceFlags(command)
	command.Flags().StringVar(&plots, "plot", "", "draw a job log's arrivals, sizes, runtimes and estimate accuracy into this `folder`")
	command.RunE = a.action(func(_ context.Context, args []string) error {
		facts, err := a.traceInfo(args[0], options, plots)
		if err != nil {
			return err
		}
		return a.printRow(*format, facts)
	})
	return command
}

func (a *app) traceInfo(path string, options *traceOptions, plots string) ([]fact, error) {
	file, err := a.open(path)
	if err != nil && path == "rm3d" {
		return gridFacts(amr.RM3D())
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	whole, isGrid := amr.Recognize(file)
	if isGrid && plots != "" {
		return nil, results.Invalidf("--plot draws job logs, and %s is an adaptive-mesh trace", path)
	}
	if isGrid {
		return gridFacts(amr.Read(path, whole))
	}
	trace, err := readTrace(path, whole, options.read)
	if err != nil {
		return nil, err
	}
	workload, err := trace.Clean(options.clean)
	if err != nil {
		return nil, results.Invalidf("%s: %w", path, err)
	}
	if a.warn(workload.Warnings...); plots != "" {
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
		runtime, size = runtime+job.Runtime, size+float64(job.Size)
	}
	jobs := float64(len(w.Jobs))
	return []fact{
		{"format", trace.Format}, {"records", len(trace.Records) + trace.Malformed}, {"job_count", len(w.Jobs)},
		{"dropped_count", w.Dropped.Total()}, {"processors", w.Processors}, {"users", len(users)},
		{"days", workloads.Span(w.Jobs) / 86400}, {"offered_load", workloads.OfferedLoad(w.Jobs, w.Processors)},
		{"mean_runtime", runtime / jobs}, {"mean_size", size / jobs}, {"no_estimate", w.Unestimated}, {"past_estimate", w.Overrun},
		{"dropped_malformed", w.Dropped.Malformed}, {"dropped_no_size", w.Dropped.NoSize}, {"dropped_too_large", w.Dropped.TooLarge},
		{"dropped_no_runtime", w.Dropped.NoRuntime}, {"dropped_no_submit", w.Dropped.NoSubmit}, {"dropped_parts", w.Dropped.Parts},
	}
}
