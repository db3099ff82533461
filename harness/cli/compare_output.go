package cli

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/table"
)

// levelCells returns a scenario's swept levels.
func (c comparing) levelCells(scenario int) (cells []any) {
	for _, p := range c.plan.Swept() {
		cells = append(cells, table.Cell(c.plan.Scenarios[scenario].Values[p]))
	}
	return cells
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
			c.plan.Metrics[row.Metric].Name, c.number(row.Mean, 4), c.number(row.Low, 4), c.number(row.High, 4), row.N,
			c.number(row.P, 2), c.number(row.PHolm, 2), significant, orNull(row.Caveats()),
		})...)
	}
	for _, m := range c.inquiry.Metrics {
		for _, s := range answer.Unmatched {
			blank := []any{c.plan.Metrics[m].Name, nil, nil, nil, 0, nil, nil, nil, "no scenario to compare with"}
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
	for i, row := range comparisons {
		metric := c.plan.Metrics[row.Metric]
		title := strings.ReplaceAll(metric.Name, "_", " ")
		if c.measure == analysis.Difference && metric.Unit != "" {
			title += " (" + metric.Unit + ")"
		}
		name := analysis.ScenarioName(c.plan, row.Scenario)
		if i > 0 && comparisons[i-1].Scenario == row.Scenario && comparisons[i-1].Metric == row.Metric {
			// A scenario can meet several of another experiment.
			name += fmt.Sprintf(" (against scenario %d)", row.Baseline+1)
		}
		rows = append(rows, []any{name, title, row.Mean, row.Low, row.High, row.PHolm, !row.FiniteHorizon})
	}
	stem := filepath.Join(c.inquiry.Outcomes.Warehouse().FigureDir(c.plan.Experiment), "compare")
	err := analysis.DrawRows([]string{"scenario", "metric", "mean", "ci_low", "ci_high", "p_holm", "settled"}, rows, figure, stem)
	if err != nil {
		c.warn("the forest plot is not drawn: " + err.Error())
		return
	}
	c.say("%s: the forest plot is %s.png, .svg, .pdf and .csv", c.plan.Experiment, stem)
}
