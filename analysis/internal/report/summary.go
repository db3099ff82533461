package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/steady"
	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// maxRows is the most scenarios that a page lists.
const maxRows = 500

// summaryMetrics has after each headline metric its reference, and what the log itself shows of it, if those have a value.
func (e *Experiment) summaryMetrics() (metrics []int) {
	for _, m := range e.Headlines {
		metrics = append(metrics, m)
		for _, name := range []string{e.Plan.Metrics[m].Reference, "logged_" + e.Plan.Metrics[m].Name} {
			if r := e.Plan.MetricIndex(name); r >= 0 && e.hasValue(r) && !slices.Contains(metrics, r) {
				metrics = append(metrics, r)
			}
		}
	}
	return metrics
}

// heading names a metric's column, and leaves out a unit that is longer than a limit.
func (e *Experiment) heading(metric, longestUnit int) string {
	m := e.Plan.Metrics[metric]
	name := cmp.Or(e.Plan.MetricName(m.Name), m.Name)
	if m.Unit == "" || len(m.Unit) > longestUnit {
		return name
	}
	return name + " (" + m.Unit + ")"
}

// meanCells has a scenario's mean of each metric, and then the count of its finished runs. A mean of fewer gives its own count.
func (e *Experiment) meanCells(scenario int, metrics []int) (cells []any) {
	for _, m := range metrics {
		estimate := e.estimate(scenario, m)
		cell := Cell{Text: plusMinus(estimate, 6, true), Dagger: estimate.Unsettled()}
		if estimate.Gaps > 0 {
			cell.Text += fmt.Sprintf(" (n = %d)", estimate.N)
		}
		cells = append(cells, cell)
	}
	return append(cells, e.outcomes.Finished(scenario))
}

// scenarioGrid is the table for a terminal: a row for each scenario, and a column for each parameter and headline metric.
func (e *Experiment) scenarioGrid() Grid {
	if e.Plan.Question == results.Sensitivity {
		return e.influenceGrid()
	}
	metrics := e.summaryMetrics()
	g := Grid{Columns: e.levelNames()}
	for _, m := range metrics {
		// A long unit would widen the table past a terminal; describe and the figures give it.
		g.Columns = append(g.Columns, e.heading(m, 4))
	}
	g.Columns = append(g.Columns, "n", "settled", "warmup_end", "why")
	namer := e.Plan.Namer()
	for _, s := range design.Reported(e.Plan) {
		settled, why := e.steadiness(s, metrics)
		g.Rows = append(g.Rows, slices.Concat(e.levelCells(s, namer), e.meanCells(s, metrics), []any{settled, e.cuts(s, metrics), why}))
	}
	g.dropIfAll("why", "")
	g.dropIfAll("warmup_end", Cell{Text: "0"})
	return g
}

// steadiness sums up the verdicts of some metrics of a scenario: true, false, "in part", or empty if none was tested.
// It also gives the causes.
func (e *Experiment) steadiness(scenario int, metrics []int) (settled, why string) {
	var causes []string
	if e.Summary.Scenarios[scenario].Diverges {
		causes = []string{string(steady.Diverging)}
	}
	for _, m := range metrics {
		estimate := e.estimate(scenario, m)
		if own := estimate.Settled().String(); settled == "" {
			settled = own
		} else if own != "" && own != settled {
			settled = "in part"
		}
		if estimate.Unsettled() && !slices.Contains(causes, estimate.Trouble) && !e.Summary.Scenarios[scenario].Diverges {
			causes = append(causes, estimate.Trouble)
		}
	}
	return settled, strings.Join(causes, ", ")
}

// pageGrid is the table for a page, where the scenario is one column that can wrap. It has the first maxRows scenarios.
func (e *Experiment) pageGrid(metrics []int) Grid {
	g := Grid{Columns: []string{"scenario"}}
	for _, m := range metrics {
		g.Columns = append(g.Columns, strings.ReplaceAll(e.heading(m, math.MaxInt), "_", " "))
	}
	g.Columns = append(g.Columns, "n", "warm-up (s)")
	if e.lengthened() >= 0 {
		g.Columns = append(g.Columns, e.Plan.Length)
	}
	label := design.Labeller(e.Plan)
	// The scenarios that are reported come first in a plan.
	for s := range min(len(design.Reported(e.Plan)), maxRows) {
		row := slices.Concat([]any{label(s)}, e.meanCells(s, metrics), []any{e.cuts(s, metrics)})
		if e.lengthened() >= 0 {
			row = append(row, e.lengths(s))
		}
		g.Rows = append(g.Rows, row)
	}
	return g
}

// cuts gives the time from which a scenario's series are averaged: one for each metric, if they were cut apart.
func (e *Experiment) cuts(scenario int, metrics []int) Cell {
	var all, made []string
	for _, m := range metrics {
		cut := e.estimate(scenario, m).Cut
		all = append(all, significant(cut.End, 6))
		if cut.Method != window.None {
			made = append(made, significant(cut.End, 6))
		}
	}
	if len(slices.Compact(made)) > 1 {
		return Cell{Text: strings.Join(all, " / ")}
	}
	return Cell{Text: append(made, "0")[0]}
}

// influenceGrid stands in for the scenarios of a study of sensitivity, which are only samples.
func (e *Experiment) influenceGrid() Grid {
	share := func(s summaries.Share) Cell {
		if math.IsNaN(s.Value) {
			return Cell{Text: absent}
		}
		return Cell{Text: fmt.Sprintf("%.3f [%.3f, %.3f]", s.Value, s.Low, s.High)}
	}
	g := Grid{Columns: []string{"scenario", "metric", "parameter", "first_order", "total", "noise", "n"}}
	if !slices.ContainsFunc(e.Summary.Influences, func(i summaries.Influence) bool { return i.Scenario != "" }) {
		g.Columns = g.Columns[1:]
	}
	for _, i := range e.Summary.Influences {
		cells := []any{i.Scenario, i.Metric, i.Parameter, share(i.FirstOrder), share(i.Total), share(i.Noise), i.N}
		g.Rows = append(g.Rows, cells[len(cells)-len(g.Columns):])
	}
	return g
}

// verdictGrid has a row for each claim and a column for each reading.
func (e *Experiment) verdictGrid() Grid {
	g := Grid{Columns: []string{"claim"}}
	for _, reading := range e.Readings {
		g.Columns = append(g.Columns, reading.Name)
	}
	if len(e.Readings) == 1 {
		g.Columns[1] = "verdict"
	}
	g.Columns = append(g.Columns, "statement")
	for claim := range slices.Chunk(e.Summary.Verdicts, len(e.Readings)) {
		cells := []any{claim[0].Claim}
		for _, verdict := range claim {
			cells = append(cells, verdict.Verdict)
		}
		g.Rows = append(g.Rows, append(cells, claim[0].Statement))
	}
	return g
}

var estimateColumns = []string{"metric", "mean", "ci_low", "ci_high", "n", "n_failed", "settled", "warmup_end", "warmup_note"}

// estimateRows are for programs: one for each scenario and headline metric, as in the summary views.
// Each has the experiment's name, its levels of some parameters, and then the estimateColumns.
func (e *Experiment) estimateRows(params []string) (rows [][]any) {
	for _, s := range (design.Selector{}).Pick(e.Plan) {
		levels := []any{e.Plan.Experiment}
		for _, name := range params {
			var value simcore.Value
			if p := e.Plan.ParamIndex(name); p >= 0 {
				value = e.Plan.Scenarios[s].Values[p]
			}
			levels = append(levels, value)
		}
		scenario := &e.Summary.Scenarios[s]
		for _, m := range e.Headlines {
			estimate := scenario.Estimates[m]
			rows = append(rows, slices.Concat(levels, []any{
				e.Plan.Metrics[m].Name, estimate.Mean, estimate.Low, estimate.High, estimate.N, scenario.Failed,
				estimate.Settled(), estimate.Cut.End, orNull(estimate.Note),
			}))
		}
	}
	return rows
}
