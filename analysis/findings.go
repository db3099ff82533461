package analysis

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/results"
)

// maxContested is the most scenarios among which Finding looks for a winner.
const maxContested = 5000

// Finding says in a sentence what a metric's means show: which of the things that the experiment
// compares has the lowest, or else their range. It is empty if no scenario has a value.
func Finding(outcomes *results.Outcomes, summary *results.Summary, metric int) (string, error) {
	plan := outcomes.Plan()
	if plan.Question != "" {
		return answer(plan, summary, metric), nil
	}
	if len(plan.Scenarios) <= maxContested {
		g, err := Tabulate(outcomes, summary, Table{Metric: plan.Metrics[metric].Name})
		if err != nil {
			return "", err
		}
		if sentence := g.winner(design.MetricWords(plan, metric)); sentence != "" {
			return sentence, nil
		}
	}
	return span(plan, summary, metric), nil
}

// answer is the finding of a search, or of a study of sensitivity.
func answer(plan *results.Plan, summary *results.Summary, metric int) string {
	name, words := plan.Metrics[metric].Name, design.MetricWords(plan, metric)
	for _, optimum := range summary.Optima {
		if optimum.Metric == name {
			const form = "the winner of the search (%s) has a %s of %s in the final test."
			return fmt.Sprintf(form, Labeller(plan)(optimum.Scenario), words, digits(optimum.Mean, 3))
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

// winner names the column that is most often surely the lowest, and measures it against the first, or else the last.
func (g *Grid) winner(quantity string) string {
	if len(g.Headings) < 2 || g.BestIn != "row" {
		return ""
	}
	wins := make([]int, len(g.Headings))
	for _, row := range g.Cells {
		isBest := func(c *Cell) bool { return c != nil && c.Best }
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
	ends := slices.Compact([]string{digits(slices.Min(ratios), 2), digits(slices.Max(ratios), 2)})
	return fmt.Sprintf("%s; it is %s times that with %s.", sentence, strings.Join(ends, " to "), quoted(g.Headings[rival]))
}

// quoted sets off a heading of several parts from the sentence around it.
func quoted(heading string) string {
	if strings.Contains(heading, ",") {
		return `"` + heading + `"`
	}
	return heading
}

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
	quantity := design.Titled("", design.MetricWords(plan, metric), plan.Metrics[metric].Unit)
	if lowest == highest {
		return fmt.Sprintf("%s is %s.", quantity, digits(mean(lowest), 3))
	}
	label := Labeller(plan)
	return fmt.Sprintf("%s runs from %s (%s) to %s (%s).",
		quantity, digits(mean(lowest), 3), label(lowest), digits(mean(highest), 3), label(highest))
}

// digits rounds to that many, and writes no exponent for a number of ordinary size.
func digits(x float64, count int) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', count, 64), 64) // It reads what it has written.
	if size := math.Abs(x); size >= 1e12 || size < 1e-6 {
		return strconv.FormatFloat(rounded, 'g', -1, 64)
	}
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
