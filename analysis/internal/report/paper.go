package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/paired"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

// Paper is the table as a paper prints it: rounded and marked, with a caption.
func (t *Tabulation) Paper() Grid {
	g := Grid{Columns: slices.Concat(t.rowTitles, t.headings), Caption: cmp.Or(t.Caption, t.caption()), Label: t.Label}
	lengthened := t.experiment.lengthened() >= 0
	if lengthened {
		g.Columns = append(g.Columns, t.experiment.Plan.Length)
	}
	for i, scenarios := range t.rows {
		var row []any
		for _, label := range t.labels[i] {
			row = append(row, label)
		}
		cells := slices.Repeat([]any{Cell{Text: absent}}, len(t.columns))
		for _, s := range scenarios {
			cells[t.entries[s].column] = t.cell(s)
		}
		if lengthened {
			cells = append(cells, t.experiment.lengths(scenarios...))
		}
		g.Rows = append(g.Rows, append(row, cells...))
	}
	return g
}

// Data is the table for programs: a row for each cell, with every digit.
func (t *Tabulation) Data() Grid {
	value := "mean"
	if len(t.Baseline) > 0 {
		value = columnOf(t.Measure)
	}
	g := Grid{Columns: append(t.experiment.levelNames(), "row", "column", "metric", value, "ci_low", "ci_high", "n", "best", "unsettled")}
	for i, scenarios := range t.rows {
		for _, s := range scenarios {
			c := t.entries[s]
			g.Rows = append(g.Rows, append(t.experiment.levelCells(s, nil),
				strings.Join(t.labels[i], ", "), t.headings[c.column], t.Metric, c.Mean, c.Low, c.High, c.N, c.best, c.unsettled))
		}
	}
	return g
}

func (t *Tabulation) isRatio() bool { return len(t.Baseline) > 0 && t.Measure != paired.Difference }

// quantity is the metric in words, with its unit unless the cells are ratios.
func (t *Tabulation) quantity() string {
	plan := t.experiment.Plan
	if t.isRatio() {
		return design.MetricWords(plan, t.metric)
	}
	return design.Titled("", design.MetricWords(plan, t.metric), plan.Metrics[t.metric].Unit)
}

// cell gives a ratio's interval by its ends, since they need not be equally far from it. A cell that lacks some values has its count.
func (t *Tabulation) cell(scenario int) Cell {
	c := t.entries[scenario]
	if math.IsNaN(c.Mean) {
		return Cell{Text: absent}
	}
	text := plusMinus(c.Estimate, 4, len(t.Baseline) == 0)
	if t.isRatio() && c.High > c.Low {
		digits := ratioDigits(c.Low, c.High)
		text = fmt.Sprintf("%s [%s, %s]", significant(c.Mean, digits), significant(c.Low, digits), significant(c.High, digits))
	}
	if c.N < len(t.experiment.Plan.Scenarios[scenario].Runs) {
		text += fmt.Sprintf(" (n = %d)", c.N)
	}
	return Cell{Text: text, Bold: c.best, Dagger: c.unsettled}
}

// ratioDigits is how many digits tell an interval's ends apart: from two, or three for a narrow one, up to six.
func ratioDigits(low, high float64) int {
	digits := 2
	if high < 1.3*low {
		digits = 3
	}
	for digits < 6 && significant(low, digits) == significant(high, digits) {
		digits++
	}
	return digits
}

// caption says what the cells and their marks are.
func (t *Tabulation) caption() string {
	e := t.experiment
	fewest, most, gaps := math.MaxInt, 0, 0
	var bounded, best, unsettled, diverges bool
	for s, c := range t.entries {
		fewest, most = min(fewest, c.N), max(most, c.N)
		bounded = bounded || c.High > c.Low
		best = best || c.best
		unsettled = unsettled || c.unsettled
		diverges = diverges || e.Summary.Scenarios[s].Diverges
		if c.N < len(e.Plan.Scenarios[s].Runs) {
			gaps++
		}
	}
	count, confidence := between(float64(fewest), float64(most), 9), percent(e.Confidence)
	noun := "replications"
	if most == 1 {
		noun = "replication"
	}
	quantity := capitalised(t.quantity())
	against := design.SelectorWords(e.Plan, t.Baseline)
	var cells string
	switch {
	case len(t.Baseline) == 0:
		cells = fmt.Sprintf("means of %s %s, with %s intervals", count, noun, confidence)
	case t.Measure == paired.Difference:
		quantity += " as a difference from " + against
		cells = fmt.Sprintf("means over %s paired %s, with %s intervals", count, noun, confidence)
	case t.Measure == paired.GeometricRatio:
		quantity += " as a geometric mean ratio to " + against
		cells = fmt.Sprintf("over %s paired %s, with %s intervals", count, noun, confidence)
	default:
		quantity += " as a ratio to " + against
		cells = fmt.Sprintf("ratios of means over %s paired %s, with %s intervals", count, noun, confidence)
	}
	var sentences []string
	say := func(applies bool, sentence string) {
		if applies {
			sentences = append(sentences, sentence)
		}
	}
	say(t.Title != "", strings.TrimSuffix(t.Title, ".")+".")
	say(bounded, quantity+": "+cells+".")
	say(!bounded, quantity+", with no intervals.")
	say(best, fmt.Sprintf("A bold cell cannot be told from the %s in its %s.", extreme(t.better), t.BestIn))
	say(unsettled, "† never settles, so it describes only runs of this length.")
	say(diverges, "In some scenarios a queue or other series grows without end.")
	say(gaps > 0, plural.Phrase(gaps, "cell has", "cells have")+" runs with no value.")
	return strings.Join(append(sentences, t.sentences...), " ")
}
