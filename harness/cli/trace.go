package cli

import (
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/results/invalid"
	"github.com/gridsweep/gridsweep/workloads"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

func (a *app) traceCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "trace", Short: "Inspect, convert and generate workloads", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return errors.New("trace needs a command after it") },
	}
	command.AddCommand(a.traceInfoCommand(), a.traceConvertCommand(), a.traceGenerateCommand())
	return command
}

// traceOptions are the flags of the commands that read a job log.
type traceOptions struct {
	read  workloads.ReadOptions
	clean workloads.CleanOptions
}

func traceFlags(command *cobra.Command) *traceOptions {
	options := &traceOptions{}
	command.Flags().BoolVar(&options.read.SkipMalformed, "skip-malformed", false,
		"skip and count malformed records instead of refusing the file")
	const usage = "what a column of a table is, as in processors=node_num or \"requested_time=time_limit (min)\"; may be repeated"
	command.Flags().Var(columnFlag{&options.read.Columns}, "column", usage)
	countFlag(command, &options.clean.Processors, "processors", math.MaxInt32, "the machine's size, in place of the header's")
	return options
}

// A columnFlag takes ROLE=NAME.
type columnFlag struct{ columns *workloads.Columns }

func (columnFlag) String() string { return "" }

func (columnFlag) Type() string { return "role=name" }

func (f columnFlag) Set(text string) error {
	role, name, ok := strings.Cut(text, "=")
	if !ok {
		return errors.New("write what the column is and then its name, as in processors=node_num")
	}
	return f.columns.Set(role, name)
}

func readTrace(path string, file io.Reader, options workloads.ReadOptions) (*workloads.Trace, error) {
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

func (a *app) traceConvertCommand() *cobra.Command {
	var output string
	command := &cobra.Command{
		Use: "convert FILE", Short: "Write a job log as SWF, with users and job names replaced by numbers",
		Example: "  gridsweep trace convert jobs.txt --processors 512 --output jobs.swf.gz", Args: needs(1, 1, "one file"),
	}
	options := traceFlags(command)
	command.Flags().StringVarP(&output, "output", "o", "", "the `file` to write, packed if it ends in .gz (default: standard output)")
	command.RunE = a.action(func(_ context.Context, args []string) error {
		if sameFile(args[0], output) {
			return invalid.Errorf("--output would replace %s itself", args[0])
		}
		file, err := a.open(args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		trace, err := readTrace(args[0], file, options.read)
		if err != nil {
			return err
		}
		a.warn(trace.Warnings...)
		if trace.Malformed > 0 {
			a.warn(plural.Phrase(trace.Malformed, "malformed record is", "malformed records are") + " left out")
		}
		if trace.Rows.Remarks > 0 {
			a.warn(plural.Phrase(trace.Rows.Remarks, "total or comment among the jobs is", "totals or comments among the jobs are") + " left out")
		}
		trace.Processors = cmp.Or(options.clean.Processors, trace.Processors)
		slices.SortStableFunc(trace.Records, func(x, y workloads.Record) int { return cmp.Compare(x.Submit, y.Submit) })
		return a.writeSWF(output, trace, "Converted by gridsweep from "+trace.Format+".")
	})
	return command
}
