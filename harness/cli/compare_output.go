package cli

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/table"
)

// levelCells returns a scenario's swept levels. People get their names, and programs their values.
func (c comparing) levelCells(scenario int) (cells []any) {
	for _, p := range c.plan.Swept() {
		value := c.plan.Scenarios[scenario].Values[p]
		name, _ := c.namer.Level(scenario, p)
		if c.format.ForPrograms() || name == value.String() {
			cells = append(cells, table.Cell(value))
		} else {
			cells = append(cells, name)
		}
	}
	return cells
}

// metricCell is levelCells for a metric.
func (c comparing) metricCell(metric int) string {
	name := c.plan.Metrics[metric].Name
	if c.format.ForPrograms() {
		return name
	}
	return cmp.Or(c.plan.MetricName(name), name)
}

// number rounds for people, and not for programs.
func (c comparing) number(x float64, digits int) any {
	if c.format.ForPrograms() || math.IsNaN(x) || math.Abs(x) >= 1000 {
		return x
	}
	return table.Number(strconv.FormatFloat(x, 'g', digits, 64))
}

func (c comparing) percent() string { return fmt.Sprintf("%.6g%%", 100*c.inquiry.Confidence) }

func (c comparing) printComparisons(answer analysis.Answer, against string) error {
	columns := sweptNames(c.plan)
	var baseline []any
	if c.format.ForPrograms() {
		columns = append(columns, "baseline")
		baseline = []any{against}
	}
	columns = append(columns, "metric", string(c.measure), "ci_low", "ci_high", "n", "p", "p_holm", "significant", "note")
	out := table.NewWriter(c.stdout, *c.format, columns...)
	for _, row := range answer.Comparisons {
		var significant any
		if !math.IsNaN(row.PHolm) {
			significant = row.PHolm < 1-c.inquiry.Confidence
		}
		out.Row(slices.Concat(c.levelCells(row.Scenario), baseline, []any{
			c.metricCell(row.Metric), c.number(row.Mean, 4), c.number(row.Low, 4), c.number(row.High, 4), row.N,
			c.number(row.P, 2), c.number(row.PHolm, 2), significant, orNull(row.Caveats()),
		})...)
	}
	for _, m := range c.inquiry.Metrics {
		for _, s := range answer.Unmatched {
			blank := []any{c.metricCell(m), nil, nil, nil, 0, nil, nil, nil, "no scenario to compare with"}
			out.Row(slices.Concat(c.levelCells(s), baseline, blank)...)
		}
	}
	return out.Close()
}

func (c comparing) drawForest(comparisons []analysis.Comparison, against string) {
	figure := analysis.Figure{
		Kind: "forest", X: "scenario", FreeY: true, Columns: 1, Width: 6, Title: "Against " + against,
		Note:  "Paired by replication. The " + c.percent() + " intervals are not corrected for their number.",
		Query: analysis.Query{Facet: "metric", YLabel: string(c.inquiry.Measure), XLabel: " "},
	}
	if c.measure == analysis.Ratio {
		figure.Scale = "log"
	}
	var rows [][]any
	label := analysis.Labeller(c.plan)
	for i, row := range comparisons {
		metric := c.plan.Metrics[row.Metric]
		title := cmp.Or(c.plan.MetricName(metric.Name), strings.ReplaceAll(metric.Name, "_", " "))
		if c.measure == analysis.Difference && metric.Unit != "" {
			title += " (" + metric.Unit + ")"
		}
		name := label(row.Scenario)
		if i > 0 && comparisons[i-1].Scenario == row.Scenario && comparisons[i-1].Metric == row.Metric {
			// A scenario can meet several of another experiment.
			name += fmt.Sprintf(" (against scenario %d)", row.Baseline+1)
		}
		rows = append(rows, []any{name, title, row.Mean, row.Low, row.High, row.PHolm, !row.FiniteHorizon})
	}
	stem := filepath.Join(c.inquiry.Outcomes.Warehouse().FigureDir(c.plan.Experiment), "compare")
	rendering, err := analysis.RenderRows([]string{"scenario", "metric", "mean", "ci_low", "ci_high", "p_holm", "settled"}, rows, figure)
	if err == nil {
		c.warn(rendering.Warnings...)
		err = rendering.Write(stem)
	}
	if err != nil {
		c.warn("the forest plot is not drawn: " + err.Error())
		return
	}
	c.say("%s: the forest plot is %s.png, .svg, .pdf and .csv", c.plan.Experiment, stem)
}
