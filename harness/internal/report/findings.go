package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/results"
)

// maxContested is the most scenarios among which findingOf looks for a winner.
const maxContested = 5000

// findingOf says in a sentence what a metric's means show: which of the things that the experiment
// compares has the lowest, or else their range. It is empty if no scenario has a value.
func findingOf(outcomes *results.Outcomes, summary *results.Summary, metric int) (string, error) {
	plan := outcomes.Plan()
	if plan.Question != "" {
		return answer(plan, summary, metric), nil
	}
	// A winner is one of a table's columns, and a sweep of one parameter has only rows.
	if len(plan.Swept()) > 1 && len(plan.Scenarios) <= maxContested {
		g, err := analysis.Tabulate(outcomes, summary, analysis.Table{Metric: plan.Metrics[metric].Name})
		if err != nil {
			return "", err
		}
		if sentence := winnerOf(g, metricWords(plan, metric)); sentence != "" {
			return sentence, nil
		}
	}
	return span(plan, summary, metric), nil
}

// answer is the finding of a search, or of a study of sensitivity.
func answer(plan *results.Plan, summary *results.Summary, metric int) string {
	name := plan.Metrics[metric].Name
	words := metricWords(plan, metric)
	for _, optimum := range summary.Optima {
		if optimum.Metric == name {
			const form = "the winner of the search (%s) has a %s of %s in the final test."
			return fmt.Sprintf(form, analysis.Labeller(plan)(optimum.Scenario), words, roundedTo(optimum.Mean, 3))
		}
	}
	var most *results.Influence
	for i, influence := range summary.Influences {
		known := influence.Metric == name && !math.IsNaN(influence.Total.Value)
		if known && (most == nil || influence.Total.Value > most.Total.Value) {
			most = &summary.Influences[i]
		}
	}
	if most == nil {
		return ""
	}
	return fmt.Sprintf("%s turns most on %s, whose total index is %.2f [%.2f, %.2f].",
		words, most.Parameter, most.Total.Value, most.Total.Low, most.Total.High)
}

// winnerOf names the column that is most often surely the lowest, and measures it against the first, or else the last.
func winnerOf(g *analysis.Grid, quantity string) string {
	if len(g.Headings) < 2 || g.BestIn != "row" {
		return ""
	}
	wins := make([]int, len(g.Headings))
	for _, row := range g.Cells {
		isBest := func(c *analysis.Cell) bool { return c != nil && c.Best }
		first := slices.IndexFunc(row, isBest)
		if first >= 0 && !slices.ContainsFunc(row[first+1:], isBest) {
			wins[first]++
		}
	}
	most := slices.Max(wins)
	if 2*most < len(g.Cells) {
		return ""
	}
	winner, rival := slices.Index(wins, most), 0
	if winner == 0 {
		rival = len(wins) - 1
	}
	sentence := fmt.Sprintf("%s is lowest with %s in %d of %d cases", quantity, quoted(g.Headings[winner]), most, len(g.Cells))
	var ratios []float64
	for _, row := range g.Cells {
		if row[winner] != nil && row[rival] != nil && row[winner].Mean > 0 && row[rival].Mean > 0 {
			ratios = append(ratios, row[winner].Mean/row[rival].Mean)
		}
	}
	if len(ratios) < len(g.Cells) {
		return sentence + "."
	}
	ends := slices.Compact([]string{roundedTo(slices.Min(ratios), 2), roundedTo(slices.Max(ratios), 2)})
	return fmt.Sprintf("%s; it is %s times that with %s.", sentence, strings.Join(ends, " to "), quoted(g.Headings[rival]))
}

// quoted sets off a heading of several parts from the sentence around it.
func quoted(heading string) string {
	if strings.Contains(heading, ",") {
		return `"` + heading + `"`
	}
	return heading
}

// span gives the lowest and the highest of a metric's means, with their scenarios.
func span(plan *results.Plan, summary *results.Summary, metric int) string {
	mean := func(s int) float64 { return summary.Scenarios[s].Estimates[metric].Mean }
	lowest, highest := -1, -1
	for s := range summary.Scenarios {
		if math.IsNaN(mean(s)) {
			continue
		}
		if lowest < 0 || mean(s) < mean(lowest) {
			lowest = s
		}
		if highest < 0 || mean(s) > mean(highest) {
			highest = s
		}
	}
	if lowest < 0 {
		return ""
	}
	quantity := metricWords(plan, metric)
	if unit := plan.Metrics[metric].Unit; unit != "" {
		quantity += " (" + unit + ")"
	}
	if lowest == highest {
		return fmt.Sprintf("%s is %s.", quantity, roundedTo(mean(lowest), 3))
	}
	label := analysis.Labeller(plan)
	return fmt.Sprintf("%s runs from %s (%s) to %s (%s).",
		quantity, roundedTo(mean(lowest), 3), label(lowest), roundedTo(mean(highest), 3), label(highest))
}

// metricWords is the spec's name for a metric, or else the study's.
func metricWords(plan *results.Plan, metric int) string {
	m := plan.Metrics[metric]
	return cmp.Or(plan.MetricName(m.Name), m.Label, strings.ReplaceAll(m.Name, "_", " "))
}
