package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results"
)

// Headlines is a table for people: a row for each of the first scenarios, and a column for each headline metric.
func Headlines(plan *results.Plan, summary *results.Summary, limit int) (columns []string, rows [][]any) {
	var metrics []int
	for _, m := range analysis.Headlines(plan) {
		metrics = append(metrics, m)
		r := plan.MetricIndex(plan.Metrics[m].Reference)
		if r >= 0 && slices.ContainsFunc(summary.Scenarios, func(s results.ScenarioSummary) bool { return s.Estimates[r].N > 0 }) {
			metrics = append(metrics, r)
		}
	}
	return wide(plan, summary, metrics, limit)
}

func wide(plan *results.Plan, summary *results.Summary, metrics []int, limit int) (columns []string, rows [][]any) {
	for _, p := range plan.Swept() {
		columns = append(columns, plan.Params[p].Name)
	}
	for _, m := range metrics {
		// A long unit would widen the table past a terminal; describe and the figures give it.
		if metric := plan.Metrics[m]; metric.Unit == "" || len(metric.Unit) > 4 {
			columns = append(columns, metric.Name)
		} else {
			columns = append(columns, metric.Name+" ("+metric.Unit+")")
		}
	}
	columns = append(columns, "n", "settled")
	// The scenarios that are reported come first in a plan.
	shown := summary.Scenarios[:min(len(analysis.Reported(plan)), limit)]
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
			cells = append(cells, shortened(plan.Params[p].Level(plan.Scenarios[s].Values[p])))
		}
		n := 0
		for _, m := range metrics {
			cells, n = append(cells, withInterval(scenario.Estimates[m])), max(n, scenario.Estimates[m].N)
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
	return table.Number(append(made, "0")[0])
}

// shortened keeps a long level's end, which for a path is the part that differs.
func shortened(level string) string {
	if runes := []rune(level); len(runes) > 40 {
		return "…" + string(runes[len(runes)-39:])
	}
	return level
}

// withInterval rounds a mean to the second digit of its interval's half-width.
func withInterval(e results.Estimate) table.Number {
	half := (e.High - e.Low) / 2
	if !(half > 1e-9*math.Abs(e.Mean)) || half < 1e-9 || half > 1e15 {
		return table.Number(table.Rounded(e.Mean))
	}
	decimals := max(0, 1-int(math.Floor(math.Log10(half))))
	return table.Number(fmt.Sprintf("%.*f ± %.*f", decimals, e.Mean, decimals, half))
}
