package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results"
)

func hasValue(summary *results.Summary, metric int) bool {
	return slices.ContainsFunc(summary.Scenarios, func(s results.ScenarioSummary) bool { return s.Estimates[metric].N > 0 })
}

// headlineMetrics has after each headline metric its reference, if that has a value.
func headlineMetrics(plan *results.Plan, summary *results.Summary) (metrics []int) {
	for _, m := range analysis.Headlines(plan) {
		metrics = append(metrics, m)
		r := plan.MetricIndex(plan.Metrics[m].Reference)
		if r >= 0 && hasValue(summary, r) {
			metrics = append(metrics, r)
		}
		// What really happened stands beside what was simulated.
		logged := plan.MetricIndex("logged_" + plan.Metrics[m].Name)
		if logged >= 0 && logged != r && hasValue(summary, logged) {
			metrics = append(metrics, logged)
		}
	}
	return metrics
}

// heading leaves out a unit that is longer than a limit.
func heading(plan *results.Plan, metric, longestUnit int) string {
	m := plan.Metrics[metric]
	name := cmp.Or(plan.MetricName(m.Name), m.Name)
	if m.Unit == "" || len(m.Unit) > longestUnit {
		return name
	}
	return name + " (" + m.Unit + ")"
}

// Overview is Headlines for a page, where the scenario is one column that can wrap.
func Overview(plan *results.Plan, summary *results.Summary) Grid {
	if plan.Question == results.Sensitivity {
		return influences(summary)
	}
	return byScenario(plan, summary, headlineMetrics(plan, summary))
}

// influences stands in for the scenarios of a study of sensitivity, which are only samples.
func influences(summary *results.Summary) Grid {
	g := Grid{Columns: []string{"metric and parameter", "first order", "total", "noise", "n"}}
	for _, i := range summary.Influences {
		name := strings.TrimPrefix(i.Scenario+": "+i.Metric+", "+i.Parameter, ": ")
		g.Rows = append(g.Rows, []any{name, ShareCell(i.FirstOrder), ShareCell(i.Total), ShareCell(i.Noise), i.N})
	}
	return g
}

// byScenario has a row for each of the first maxRows scenarios, and a column for each of some metrics.
func byScenario(plan *results.Plan, summary *results.Summary, metrics []int) Grid {
	g := Grid{Columns: []string{"scenario"}}
	label := analysis.Labeller(plan)
	for _, m := range metrics {
		g.Columns = append(g.Columns, strings.ReplaceAll(heading(plan, m, math.MaxInt), "_", " "))
	}
	g.Columns = append(g.Columns, "n", "warm-up (s)")
	for s, scenario := range summary.Scenarios[:min(len(analysis.Reported(plan)), maxRows)] {
		name, n := label(s), 0
		if scenario.Warmup.Unsettled() {
			name += " †"
		}
		cells := []any{name}
		for _, m := range metrics {
			cells = append(cells, withInterval(scenario.Estimates[m]))
			n = max(n, scenario.Estimates[m].N)
		}
		g.Rows = append(g.Rows, append(cells, n, cutsOf(&scenario, metrics)))
	}
	return g
}

// Headlines is a table for people: a row for each scenario, and a column for each headline metric.
func Headlines(plan *results.Plan, summary *results.Summary) (columns []string, rows [][]any) {
	metrics := headlineMetrics(plan, summary)
	namer := plan.Namer()
	for _, p := range plan.Swept() {
		columns = append(columns, plan.Params[p].Name)
	}
	for _, m := range metrics {
		// A long unit would widen the table past a terminal; describe and the figures give it.
		columns = append(columns, heading(plan, m, 4))
	}
	columns = append(columns, "n", "settled")
	// The scenarios that are reported come first in a plan.
	shown := summary.Scenarios[:len(analysis.Reported(plan))]
	anyCut := slices.ContainsFunc(shown, func(s results.ScenarioSummary) bool { return s.Warmup.End != 0 })
	if anyCut {
		columns = append(columns, "warmup_end")
	}
	anyUnsettled := slices.ContainsFunc(shown, func(s results.ScenarioSummary) bool { return s.Warmup.Unsettled() })
	if anyUnsettled {
		columns = append(columns, "why")
	}
	for s, scenario := range shown {
		var cells []any
		for _, p := range plan.Swept() {
			level, _ := namer.Level(s, p)
			cells = append(cells, shortened(level))
		}
		n := 0
		for _, m := range metrics {
			cells = append(cells, withInterval(scenario.Estimates[m]))
			n = max(n, scenario.Estimates[m].N)
		}
		cells = append(cells, n, table.Cell(scenario.Warmup.Settled))
		if anyCut {
			cells = append(cells, cutsOf(&scenario, metrics))
		}
		if anyUnsettled {
			cells = append(cells, scenario.Warmup.Reason)
		}
		rows = append(rows, cells)
	}
	return columns, rows
}

// cutsOf gives the time from which a row's series are averaged: one for each metric, if their clocks were cut apart.
func cutsOf(scenario *results.ScenarioSummary, metrics []int) table.Number {
	var all, made []string
	for _, m := range metrics {
		cut := scenario.Cut(m)
		all = append(all, table.Rounded(cut.End))
		if cut.Method != analysis.NoWarmup {
			made = append(made, table.Rounded(cut.End))
		}
	}
	if len(slices.Compact(made)) > 1 {
		return table.Number(strings.Join(all, " / "))
	}
	if len(made) == 0 {
		return "0"
	}
	return table.Number(made[0])
}

// shortened keeps a long level's end, which for a path is the part that differs.
func shortened(level string) string {
	if runes := []rune(level); len(runes) > 40 {
		return "…" + string(runes[len(runes)-39:])
	}
	return level
}
