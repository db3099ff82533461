package cli

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads"
)

func (a *app) traceCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "trace", Short: "Inspect, convert and generate workloads", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return errors.New("trace needs a command after it") },
	}
	command.AddCommand(a.traceInfoCommand(), a.traceGenerateCommand())
	return command
}

func (a *app) readTrace(path string, options workloads.ReadOptions) (*workloads.Trace, error) {
	file, err := a.open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	trace, err := workloads.Read(path, file, options)
	if errors.Is(err, workloads.ErrMalformed) {
		err = fmt.Errorf("%w; --skip-malformed skips and counts such records", err)
	}
	return trace, badInput(err)
}

// writeSWF packs the file if its name ends in .gz.
func (a *app) writeSWF(path string, trace *workloads.Trace, note string) error {
	return a.writeTo(path, func(w io.Writer) error {
		if !strings.HasSuffix(path, ".gz") {
			return trace.WriteSWF(w, note)
		}
		packed := gzip.NewWriter(w)
		return errors.Join(trace.WriteSWF(packed, note), packed.Close())
	})
}

func (a *app) traceInfoCommand() *cobra.Command {
	var read workloads.ReadOptions
	var clean workloads.CleanOptions
	command := &cobra.Command{Use: "info FILE", Short: "Show what a trace holds, and what cleaning drops", Args: needs(1, 1, "one file")}
	format := formatFlag(command)
	command.Flags().BoolVar(&read.SkipMalformed, "skip-malformed", false, "skip and count malformed records instead of refusing the file")
	countFlag(command, &clean.Processors, "processors", math.MaxInt32, "the machine's size, in place of the header's")
	command.RunE = a.action(func(_ context.Context, args []string) error {
		if facts, err := a.gridFacts(args[0]); err != nil {
			return err
		} else if facts != nil {
			return a.printRow(*format, facts)
		}
		trace, err := a.readTrace(args[0], read)
		if err != nil {
			return err
		}
		workload, err := trace.Clean(clean)
		if err != nil {
			return results.Invalidf("%s: %w", args[0], err)
		}
		a.warn(workload.Warnings...)
		return a.printRow(*format, traceFacts(trace, workload))
	})
	return command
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

func (a *app) traceGenerateCommand() *cobra.Command {
	model, jobs := workloads.Lublin{Processors: 128}, 10_000
	var seed uint64
	var load float64
	var output string
	command := &cobra.Command{Use: "generate", Short: "Write jobs from the Lublin-Feitelson model as SWF", Args: needs(0, 0, "only flags")}
	flags := command.Flags()
	countFlag(command, &jobs, "jobs", 20_000_000, "jobs to generate")
	countFlag(command, &model.Processors, "processors", 1e9, "the machine's size")
	flags.Uint64Var(&seed, "seed", 1, "the seed")
	flags.Float64Var(&load, "load", 0, "scale submit times to this offered load (default: the model's own)")
	flags.BoolVar(&model.Typed, "types", false, "draw interactive and batch jobs from models of their own")
	flags.StringVarP(&output, "output", "o", "", "the `file` to write, packed if it ends in .gz (default: standard output)")
	command.RunE = a.action(func(context.Context, []string) error {
		trace := model.Generate(jobs, simcore.Replication{Seed: seed}.Stream("lublin"))
		if flags.Changed("load") {
			if err := scaleTrace(trace, load); err != nil {
				return results.Invalidf("--load: %w", err)
			}
		}
		return a.writeSWF(output, trace, fmt.Sprintf("Generated by gridsweep from the Lublin-Feitelson model, seed %d.", seed))
	})
	return command
}

func scaleTrace(trace *workloads.Trace, load float64) error {
	if allowed := simcore.Between(0.001, 10); !allowed.Contains(load) {
		return fmt.Errorf("it must be %s", allowed)
	}
	workload, err := trace.Clean(workloads.CleanOptions{})
	if err != nil {
		return err
	}
	factor, err := workload.StretchFor(load)
	for i := range trace.Records {
		trace.Records[i].Submit = math.Round(trace.Records[i].Submit * factor)
	}
	return err
}
