package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/figure"
	"github.com/gridsweep/gridsweep/analysis/internal/paired"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// A layout makes the cells of comparisons, for people or for programs.
type layout struct {
	experiment *Experiment
	// namer is nil for programs.
	namer *results.Namer
}

func (e *Experiment) layoutFor(q Inquiry) layout {
	if q.ForPrograms {
		return layout{experiment: e}
	}
	return layout{e, e.Plan.Namer()}
}

// columnOf heads the column of a measure. A geometric mean is a ratio too, and is named in the notes.
func columnOf(measure paired.Measure) string {
	if measure == paired.GeometricRatio {
		return string(paired.Ratio)
	}
	return string(measure)
}

func (l layout) levels(scenario int) []any { return l.experiment.levelCells(scenario, l.namer) }

func (l layout) metric(metric int) string {
	name := l.experiment.Plan.Metrics[metric].Name
	if l.namer == nil {
		return name
	}
	return cmp.Or(l.experiment.Plan.MetricName(name), name)
}

// number rounds for people, and not for programs.
func (l layout) number(x float64, digits int) any {
	if l.namer == nil || math.IsNaN(x) || math.Abs(x) >= 1000 {
		return x
	}
	return Cell{Text: strconv.FormatFloat(x, 'g', digits, 64)}
}

// effect has a comparison's measure, the ends of its interval, and its count.
func (l layout) effect(c comparison) []any {
	return []any{l.number(c.estimate.Mean, 4), l.number(c.estimate.Low, 4), l.number(c.estimate.High, 4), c.N}
}

// comparisonGrid gives people the pairs won and lost in words, and programs a column for each count.
func (e *Experiment) comparisonGrid(q Inquiry, against string, comparisons []comparison, unmatched []int) Grid {
	l := e.layoutFor(q)
	g := Grid{Columns: e.levelNames()}
	var baseline []any
	last := []string{"pairs", "note"}
	if q.ForPrograms {
		g.Columns = append(g.Columns, "baseline")
		baseline = []any{against}
		last = []string{"note", "better", "pairs_lower", "pairs_higher", "pairs_tied", "p_sign", "p_sign_holm"}
	}
	g.Columns = slices.Concat(g.Columns, []string{"metric", columnOf(q.Measure), "ci_low", "ci_high", "n", "p", "p_holm", "significant"}, last)
	for _, c := range comparisons {
		var significant any
		if !math.IsNaN(c.pHolm) {
			significant = c.pHolm < 1-q.Confidence
		}
		row := slices.Concat(l.levels(c.Scenario), baseline, []any{l.metric(c.metric)}, l.effect(c))
		row = append(row, l.number(c.Effect.P, 2), l.number(c.pHolm, 2), significant)
		better := e.better(c.metric)
		if q.ForPrograms {
			row = append(row, orNull(c.note), orNull(string(better)), c.Score.Lower, c.Score.Higher, c.Score.Tied, c.Score.P(), c.pSignHolm)
		} else {
			row = append(row, scoreCell(c, better, q.Confidence), orNull(c.note))
		}
		g.Rows = append(g.Rows, row)
	}
	for _, m := range q.Metrics {
		for _, s := range unmatched {
			row := make([]any, len(g.Columns))
			copy(row, slices.Concat(l.levels(s), baseline, []any{l.metric(m), nil, nil, nil, 0}))
			row[len(row)-len(last)+slices.Index(last, "note")] = "no scenario to compare with"
			g.Rows = append(g.Rows, row)
		}
	}
	return g
}

// scoreCell says who usually wins, and whether the sign test puts that beyond chance.
func scoreCell(c comparison, better simcore.Direction, confidence float64) any {
	switch {
	case c.Score.Pairs() < 2:
		return nil
	case c.Score.Pairs() == c.Score.Tied:
		return c.Score.Words(better)
	case c.pSignHolm < 1-confidence:
		return fmt.Sprintf("%s: beyond chance (p = %.2g)", c.Score.Words(better), c.pSignHolm)
	}
	return c.Score.Words(better) + ": could be chance"
}

// forest lays out the plot of some comparisons.
func (e *Experiment) forest(q Inquiry, against string, comparisons []comparison) (*figure.Rendering, error) {
	f := figure.Spec{
		Kind: figure.KindForest, X: "scenario", FreeY: true, Columns: 1, Width: 6, Title: "Against " + against,
		Note:  "Paired by replication. The " + percent(q.Confidence) + " intervals are not corrected for their number.",
		Query: figure.Query{Facet: "metric", YLabel: string(q.Measure), XLabel: " "},
	}
	if q.Measure != paired.Difference {
		f.Scale = "log"
	}
	label := design.Labeller(e.Plan)
	var rows [][]any
	for i, c := range comparisons {
		metric := e.Plan.Metrics[c.metric]
		if q.Measure != paired.Difference {
			metric.Unit = ""
		}
		name := label(c.Scenario)
		if i > 0 && comparisons[i-1].Scenario == c.Scenario && comparisons[i-1].metric == c.metric {
			// A scenario can meet several of another experiment.
			name += fmt.Sprintf(" (against scenario %d)", c.Baseline+1)
		}
		title := design.Titled(metric.Name, e.Plan.MetricName(metric.Name), metric.Unit)
		rows = append(rows, []any{name, title, c.estimate.Mean, c.estimate.Low, c.estimate.High, c.pHolm, !c.FiniteHorizon})
	}
	return f.RenderRows([]string{"scenario", "metric", "mean", "ci_low", "ci_high", "p_holm", "settled"}, rows)
}
