package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/report"
	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results/invalid"
)

type tableFlags struct {
	analysis.Table
	baseline, where []string
	by              string
	format          *table.Format
}

func (a *app) tableCommand() *cobra.Command {
	var f tableFlags
	command := &cobra.Command{
		Use: "table [EXPERIMENT]", Short: "Print a metric as the table that papers have, with the best cells marked",
		Long: "Print a metric with some parameters down the side and others across the top: means with their\n" +
			"intervals, or compared with a baseline. Cells that cannot be told from the best are bold, and those\n" +
			"that never settle have a dagger. Unless flags describe a table, it prints the spec's, if that has any.",
		Example: `  gridsweep table mine --metric mean_wait --rows trace --columns policy
  gridsweep table mine --metric mean_wait --baseline policy=fcfs --format latex > waits.tex`,
		Args: needs(0, 1, "at most one experiment"), ValidArgsFunction: a.completeExperiments,
	}
	flags := command.Flags()
	f.format = formatFlag(command)
	flags.StringVar(&f.Name, "name", "", "print only the spec's table of this `name`")
	flags.StringVar(&f.Metric, "metric", "", "the metric's `name` (default: the first headline metric)")
	flags.StringVar(&f.by, "by", "", "a row for each user, account or other `grouping` by which the spec breaks the metric down")
	flags.StringSliceVar(&f.Rows, "rows", nil, "the `parameters` down the side; any that is in neither list is added")
	flags.StringSliceVar(&f.Columns, "columns", nil, "the `parameters` across the top (default: the last that has a few levels)")
	flags.StringArrayVar(&f.baseline, "baseline", nil,
		"compare with this level, as `key=value` or one of the spec's names; may be repeated")
	flags.StringArrayVar(&f.where, "where", nil, "keep the scenarios with this level, given as `key=value`; may be repeated")
	maximise, measure := maximiseFlag(command), measureFlags(command)
	choiceFlag(command, &f.BestIn, "best-in", "where a cell's rivals are (default: its row, unless the columns are files)",
		[]string{"row", "column"})
	flags.StringVar(&f.Title, "title", "", "`text` to begin the caption with")
	flags.StringVar(&f.Caption, "caption", "", "`text` in place of the whole caption")
	flags.StringVar(&f.Label, "label", "", "the `name` by which LaTeX refers to the table")
	command.MarkFlagsMutuallyExclusive("title", "caption")
	command.RunE = a.action(func(ctx context.Context, args []string) error {
		describing := []string{"metric", "rows", "columns", "baseline", "where", "measure", "geometric", "maximise", "best-in", "title"}
		if f.by != "" {
			return a.printBreakdown(ctx, args, &f, flags.Changed)
		}
		described := slices.ContainsFunc(describing, flags.Changed)
		if described && f.Name != "" {
			return invalid.Errorf("--name prints a table as the spec has it, and goes only with --format, --caption and --label")
		}
		q, err := measure()
		if err != nil {
			return err
		}
		if f.baseline == nil && (flags.Changed("measure") || flags.Changed("geometric")) {
			return invalid.Errorf("--measure and --geometric go with --baseline")
		}
		f.Measure, f.Maximise = q.Measure, maximise()
		return a.withOne(ctx, args, func(e *analysis.Experiment) error {
			tables, err := f.tables(e, described)
			if err == nil {
				tables, err = f.captioned(tables)
			}
			if err != nil {
				return badInput(err)
			}
			return a.printTables(e, tables, *f.format)
		})
	})
	return command
}

// tables are those that the spec declares, unless the flags describe one.
func (f *tableFlags) tables(e *analysis.Experiment, described bool) ([]analysis.Table, error) {
	var names []string
	for _, t := range e.Tables {
		names = append(names, t.Name)
	}
	switch {
	case f.Name != "" && !slices.Contains(names, f.Name):
		return nil, suggest.Unknown("table", f.Name, names)
	case f.Name != "":
		return []analysis.Table{e.Tables[slices.Index(names, f.Name)]}, nil
	case described || len(names) == 0:
		t, err := f.described(e)
		return []analysis.Table{t}, err
	case len(names) > 1 && f.format.ForPrograms():
		return nil, fmt.Errorf("%s holds one table; choose with --name among %q", *f.format, names)
	}
	return e.Tables, nil
}

// captioned gives a table the caption and the label of the flags.
func (f *tableFlags) captioned(tables []analysis.Table) ([]analysis.Table, error) {
	if f.Caption == "" && f.Label == "" {
		return tables, nil
	}
	if len(tables) > 1 {
		return nil, errors.New("--caption and --label are for one table; choose it with --name")
	}
	t := tables[0]
	t.Caption = cmp.Or(f.Caption, t.Caption)
	t.Label = cmp.Or(f.Label, t.Label)
	return []analysis.Table{t}, t.CheckLabel()
}

// described is the table that the flags describe, with its names checked against the plan.
func (f *tableFlags) described(e *analysis.Experiment) (analysis.Table, error) {
	t, plan := f.Table, e.Plan
	var asked []string
	if t.Metric != "" {
		asked = []string{t.Metric}
	}
	metrics, err := report.Metrics(e, asked)
	if err != nil {
		return t, err
	}
	if len(metrics) == 0 {
		return t, fmt.Errorf("%s has no finished run", plan.Experiment)
	}
	t.Metric = plan.Metrics[metrics[0]].Name
	var params []string
	for _, param := range plan.Params {
		params = append(params, param.Name)
	}
	for _, side := range [][]string{t.Rows, t.Columns} {
		for i := range side {
			side[i], err = suggest.Choose("parameter", side[i], params)
			if err != nil {
				return t, err
			}
		}
	}
	t.Baseline, err = report.Baseline(e, f.baseline)
	if err != nil {
		return t, err
	}
	t.Where, err = report.Where(e, f.where)
	return t, err
}

func (a *app) printTables(e *analysis.Experiment, tables []analysis.Table, format table.Format) error {
	for i, t := range tables {
		filled, err := e.Tabulate(t)
		if err != nil {
			return err
		}
		if i > 0 {
			fmt.Fprintln(a.stdout)
		}
		grid := filled.Paper()
		if format.ForPrograms() {
			grid = filled.Data()
		}
		err = table.WriteGrid(a.stdout, format, grid)
		if err != nil {
			return err
		}
	}
	return nil
}
