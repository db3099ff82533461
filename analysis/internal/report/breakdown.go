package report

import (
	"context"
	"fmt"
	"math"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/figure"
	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/results/invalid"
)

// BreakDown is a table's metric for each user, account or the like, in each of its scenarios. For programs it has every digit.
func (e *Experiment) BreakDown(ctx context.Context, t Table, by string, forPrograms bool) (Grid, error) {
	if len(t.Baseline) > 0 {
		return e.gains(ctx, t, by, forPrograms)
	}
	scenarios := t.Where.Pick(e.Plan)
	if len(scenarios) == 0 {
		return Grid{}, invalid.Errorf("no scenario of %s has those levels", e.Plan.Experiment)
	}
	parts, err := figure.BreakDown(e.Plan, t.Metric, by, scenarios, e.Confidence, figure.Asker(ctx, e.outcomes.Warehouse(), e.Analyser))
	if err != nil {
		return Grid{}, err
	}
	var namer *results.Namer
	if !forPrograms {
		namer = e.Plan.Namer()
	}
	g := Grid{Columns: append([]string{by}, e.levelNames()...)}
	if forPrograms {
		g.Columns = append(g.Columns, "jobs", "mean", "ci_low", "ci_high", "n")
	} else {
		g.Columns = append(g.Columns, "jobs", t.Metric, "n")
		m := e.Plan.MetricIndex(t.Metric)
		quantity := capitalised(design.Titled("", design.MetricWords(e.Plan, m), e.Plan.Metrics[m].Unit))
		g.Caption = fmt.Sprintf("%s by %s: means of n whole runs with no warm-up cut, and %s intervals where n is above 1.",
			quantity, by, percent(e.Confidence))
	}
	for _, part := range parts {
		row := append([]any{part.Member}, e.levelCells(part.Scenario, namer)...)
		if forPrograms {
			g.Rows = append(g.Rows, append(row, part.Jobs, part.Mean, part.Low, part.High, part.N))
			continue
		}
		text := absent
		if !math.IsNaN(part.Mean) {
			text = plusMinus(summaries.Estimate{Mean: part.Mean, Low: part.Low, High: part.High, N: part.N, Values: part.Values}, 4, true)
		}
		g.Rows = append(g.Rows, append(row, Cell{Text: significant(part.Jobs, 4)}, Cell{Text: text}, part.N))
	}
	return g, nil
}
