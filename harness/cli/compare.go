package cli

import (
	"context"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results"
)

type compareFlags struct {
	baseline, metrics []string
	measure           analysis.Measure
	noPlots           bool
	format            *table.Format
}

func (a *app) compareCommand() *cobra.Command {
	f := compareFlags{measure: analysis.Ratio}
	command := &cobra.Command{
		Use: "compare [EXPERIMENT]", Short: "Compare each level with a baseline, paired by replication",
		Long: "Compare each level with a baseline, paired by replication, with 95% intervals and\np-values that Holm's method corrects for the whole table, and draw a forest plot.",
		Example: `  gridsweep compare replay --baseline policy=fcfs --metric mean_wait
  gridsweep compare replay --measure difference --format latex`,
		Args: needs(0, 1, "at most one experiment"), ValidArgsFunction: a.completeExperiments,
	}
	f.format = formatFlag(command)
	command.Flags().StringArrayVar(&f.baseline, "baseline", nil, "the level to compare with, as `key=value`; may be repeated (default: the first level of the first axis)")
	command.Flags().StringSliceVar(&f.metrics, "metric", nil, "a metric's `name`; may be repeated (default: the headline metrics)")
	choiceFlag(command, &f.measure, "measure", "what to estimate", []string{string(analysis.Ratio), string(analysis.Difference)})
	command.Flags().BoolVar(&f.noPlots, "no-plots", false, "draw no forest plot")
	command.RunE = a.action(func(ctx context.Context, args []string) error {
		warehouse, versions, err := a.openExperiments(args...)
		if err != nil {
			return err
		}
		if len(versions) > 1 {
			return results.Invalidf("the warehouse has several experiments; name one of those that gridsweep plans lists")
		}
		plan, err := warehouse.LoadPlan(versions[0])
		if err != nil {
			return err
		}
		return withSummary(ctx, warehouse, plan, func(outcomes *results.Outcomes, summary *results.Summary) error {
			return a.compare(outcomes, summary, &f)
		})
	})
	return command
}

func (a *app) compare(outcomes *results.Outcomes, summary *results.Summary, f *compareFlags) error {
	plan := outcomes.Plan()
	baseline, err := baselineOf(plan, f.baseline)
	if err != nil {
		return badInput(err)
	}
	metrics, err := metricsOf(plan, f.metrics)
	if err != nil {
		return badInput(err)
	}
	comparisons, err := analysis.Compare(outcomes, summary, baseline, metrics, f.measure)
	if err != nil {
		return err
	}
	if len(comparisons) == 0 {
		return results.Invalidf("%s has nothing to compare with that baseline", plan.Experiment)
	}
	var words []string
	for _, p := range plan.Swept() {
		if levels := baseline[plan.Params[p].Name]; levels != nil {
			words = append(words, plan.Params[p].Name+" = "+levels[0])
		}
	}
	against := strings.Join(words, ", ")
	a.say("%s: each scenario's %s to the one with %s", plan.Experiment, f.measure, against)
	if err := a.printComparisons(plan, comparisons, against, f); err != nil || f.noPlots {
		return err
	}
	return a.drawForest(outcomes, comparisons, against, f.measure)
}

func baselineOf(plan *results.Plan, assignments []string) (analysis.Selector, error) {
	var names []string
	for _, p := range plan.Swept() {
		names = append(names, plan.Params[p].Name)
	}
	if len(names) == 0 {
		return nil, results.Invalidf("%s sweeps no parameter, so there is nothing to compare", plan.Experiment)
	}
	if len(assignments) == 0 {
		assignments = names[:1]
	}
	baseline := analysis.Selector{}
	for _, assignment := range assignments {
		key, level, given := strings.Cut(assignment, "=")
		name, err := suggest.Choose("swept parameter", key, names)
		if err != nil {
			return nil, err
		}
		p := plan.ParamIndex(name)
		var levels []string
		for _, scenario := range plan.Scenarios {
			if text := plan.Params[p].Level(scenario.Values[p]); !slices.Contains(levels, text) {
				levels = append(levels, text)
			}
		}
		if x, err := strconv.ParseFloat(strings.TrimSpace(level), 64); !given {
			level = levels[0]
		} else if err == nil && !slices.Contains(levels, level) {
			level = strconv.FormatFloat(x, 'f', -1, 64)
		}
		if level, err = suggest.Choose("level of "+name, level, levels); err != nil {
			return nil, err
		}
		baseline[name] = []string{level}
	}
	return baseline, nil
}

func metricsOf(plan *results.Plan, asked []string) (metrics []int, err error) {
	if len(asked) == 0 {
		return analysis.Headlines(plan), nil
	}
	var names []string
	for _, metric := range plan.Metrics {
		names = append(names, metric.Name)
	}
	for _, name := range asked {
		if name, err = suggest.Choose("metric", name, names); err != nil {
			return nil, err
		}
		if m := plan.MetricIndex(name); !slices.Contains(metrics, m) {
			metrics = append(metrics, m)
		}
	}
	return metrics, nil
}

func (a *app) printComparisons(plan *results.Plan, comparisons []analysis.Comparison, against string, f *compareFlags) error {
	var columns []string
	for _, p := range plan.Swept() {
		columns = append(columns, plan.Params[p].Name)
	}
	if f.format.ForPrograms() {
		columns = append(columns, "baseline")
	}
	out := table.NewWriter(a.stdout, *f.format, append(columns, "metric", string(f.measure), "ci_low", "ci_high", "n", "p", "p_holm", "significant", "note")...)
	for _, c := range comparisons {
		var cells []any
		for _, p := range plan.Swept() {
			cells = append(cells, table.Cell(plan.Scenarios[c.Scenario].Values[p]))
		}
		var significant any
		if !math.IsNaN(c.PHolm) {
			significant = c.PHolm < 0.05
		}
		number := func(x float64, digits int) any {
			if f.format.ForPrograms() || math.IsNaN(x) || math.Abs(x) >= 1000 {
				return x
			}
			return table.Number(strconv.FormatFloat(x, 'g', digits, 64))
		}
		if f.format.ForPrograms() {
			cells = append(cells, against)
		}
		out.Row(append(cells, plan.Metrics[c.Metric].Name, number(c.Mean, 4), number(c.Low, 4), number(c.High, 4), c.N,
			number(c.P, 2), number(c.PHolm, 2), significant, orNull(c.Caveats()))...)
	}
	return out.Close()
}

func (a *app) drawForest(outcomes *results.Outcomes, comparisons []analysis.Comparison, against string, measure analysis.Measure) error {
	plan := outcomes.Plan()
	figure := analysis.Figure{
		Kind: "forest", X: "scenario", FreeY: true, Columns: 1, Width: 6, Title: "Against " + against,
		Note:  "Paired by replication. The 95% intervals are not corrected for their number.",
		Query: analysis.Query{Facet: "metric", YLabel: string(measure), XLabel: " "},
	}
	if measure == analysis.Ratio {
		figure.Scale = "log"
	}
	var rows [][]any
	for _, c := range comparisons {
		metric := plan.Metrics[c.Metric]
		title := strings.ReplaceAll(metric.Name, "_", " ")
		if measure == analysis.Difference && metric.Unit != "" {
			title += " (" + metric.Unit + ")"
		}
		rows = append(rows, []any{analysis.ScenarioName(plan, c.Scenario), title, c.Mean, c.Low, c.High, c.PHolm, !c.FiniteHorizon})
	}
	stem := filepath.Join(outcomes.Warehouse().FigureDir(plan.Experiment), "compare")
	if err := analysis.DrawRows([]string{"scenario", "metric", "mean", "ci_low", "ci_high", "p_holm", "settled"}, rows, figure, stem); err != nil {
		a.warn("the forest plot is not drawn: " + err.Error())
	} else {
		a.say("%s: the forest plot is %s.png, .svg, .pdf and .csv", plan.Experiment, stem)
	}
	return nil
}
