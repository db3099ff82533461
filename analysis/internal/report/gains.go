package report

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/figure"
	"github.com/gridsweep/gridsweep/analysis/internal/stats"
	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/results/invalid"
	"github.com/gridsweep/gridsweep/simcore"
)

// gains says who gains and who loses: it is BreakDown with each member's ratio to its own value in the baseline.
func (e *Experiment) gains(ctx context.Context, t Table, by string, forPrograms bool) (Grid, error) {
	matches, _ := design.NewIndex(e.Plan).Baselines(t.Baseline)
	baselineOf := map[int]int{}
	var scenarios []int
	for _, match := range matches {
		if t.Where.Matches(e.Plan, match.Scenario) {
			baselineOf[match.Scenario] = match.Baseline
			scenarios = append(scenarios, match.Scenario, match.Baseline)
		}
	}
	if scenarios == nil {
		return Grid{}, invalid.Errorf("no scenario of %s has such a baseline", e.Plan.Experiment)
	}
	slices.Sort(scenarios)
	ask := figure.Asker(ctx, e.outcomes.Warehouse(), e.Analyser)
	parts, err := figure.BreakDown(e.Plan, t.Metric, by, slices.Compact(scenarios), e.Confidence, ask)
	if err != nil {
		return Grid{}, err
	}
	type key struct {
		scenario int
		member   string
	}
	partOf := map[key]figure.Part{}
	for _, part := range parts {
		partOf[key{part.Scenario, part.Member}] = part
	}
	m := e.Plan.MetricIndex(t.Metric)
	var namer *results.Namer
	g := Grid{Columns: append([]string{by}, e.levelNames()...)}
	if forPrograms {
		g.Columns = append(g.Columns, "jobs", "baseline", "mean", "ratio", "ci_low", "ci_high", "n", "outcome")
	} else {
		namer = e.Plan.Namer()
		g.Columns = append(g.Columns, "jobs", "baseline", t.Metric, "ratio", "n", "outcome")
		const form = "%s by %s, and its ratio to that with %s over n pairs of whole runs. The %s intervals are not widened for the number of rows."
		quantity := capitalised(design.Titled("", design.MetricWords(e.Plan, m), e.Plan.Metrics[m].Unit))
		g.Caption = fmt.Sprintf(form, quantity, by, design.SelectorWords(e.Plan, t.Baseline), percent(e.Confidence))
	}
	for _, part := range parts {
		baseline, isCompared := baselineOf[part.Scenario]
		before, isInBaseline := partOf[key{baseline, part.Member}]
		if !isCompared || !isInBaseline {
			continue
		}
		ratio, outcome := e.gain(part, before, e.better(m))
		row := append([]any{part.Member}, e.levelCells(part.Scenario, namer)...)
		if forPrograms {
			row = append(row, part.Jobs, before.Mean, part.Mean, ratio.Mean, ratio.Low, ratio.High)
		} else {
			row = append(row, Cell{Text: significant(part.Jobs, 4)}, Cell{Text: significant(before.Mean, 4)},
				Cell{Text: significant(part.Mean, 4)}, Cell{Text: plusMinus(ratio, 3, false)})
		}
		g.Rows = append(g.Rows, append(row, ratio.N, outcome))
	}
	return g, nil
}

// gain pairs a member's values in two scenarios by replication. The outcome is empty unless the change is beyond chance,
// or neither scenario has any randomness.
func (e *Experiment) gain(after, before figure.Part, better simcore.Direction) (ratio summaries.Estimate, outcome string) {
	scenario, baseline := &e.Plan.Scenarios[after.Scenario], &e.Plan.Scenarios[before.Scenario]
	sides := []stats.Side{{Sign: 1, Fixed: scenario.Deterministic()}, {Sign: -1, Fixed: baseline.Deterministic()}}
	for r := range max(len(scenario.Runs), len(baseline.Runs)) {
		x, hasAfter := after.ByRun[runOf(scenario, r)]
		y, hasBefore := before.ByRun[runOf(baseline, r)]
		if hasAfter && hasBefore {
			sides[0].Values = append(sides[0].Values, x)
			sides[1].Values = append(sides[1].Values, y)
		}
	}
	ratio = summaries.Estimate{Mean: math.NaN(), Low: math.NaN(), High: math.NaN(), N: len(sides[0].Values)}
	if ratio.N == 0 {
		return ratio, ""
	}
	// The difference decides the outcome, since a member that never waited in the baseline has no ratio.
	effect, difference := stats.RatioOfMeans(sides), stats.Difference(sides)
	ratio.Mean = effect.Mean
	change := stats.Interval{Low: difference.Mean, High: difference.Mean}
	if isExact := sides[0].Fixed && sides[1].Fixed; !isExact {
		interval := effect.Interval(e.Confidence)
		ratio.Low, ratio.High = interval.Low, interval.High
		change = difference.Interval(e.Confidence)
	}
	rises, falls := change.Low > 0, change.High < 0
	switch {
	case better == "" || !rises && !falls:
		return ratio, ""
	case rises == (better == simcore.Higher):
		return ratio, "gains"
	}
	return ratio, "loses"
}

// runOf is the id of a scenario's run in a replication, counted from 0, or "". One with no randomness has the same run in all.
func runOf(scenario *results.Scenario, replication int) string {
	switch {
	case scenario.Deterministic():
		return scenario.Runs[0].ID
	case replication < len(scenario.Runs):
		return scenario.Runs[replication].ID
	}
	return ""
}
