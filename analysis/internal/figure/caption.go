package figure

import (
	"math"
	"strconv"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/chart"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

// note says what the marks are, and what the figure leaves out.
func (d *drawing) note(c *chart.Chart, unsaid []string) string {
	// fewest and most are counts of replications. cut and bounded say that some mark has a warm-up cut, or an interval.
	fewest, most := math.MaxInt, 0
	var failed, stopped, diverging, infinite int
	var cut, bounded, unsettled bool
	for _, scenarios := range d.panels {
		for _, s := range scenarios {
			summary := &d.summary.Scenarios[s]
			failed += summary.Failed
			if summary.Diverges {
				diverging++
			}
			stopped += window.Stopped(d.experiment, s)
			for _, name := range d.figure.Metrics {
				m := d.plan.MetricIndex(name)
				if math.IsInf(summary.Estimates[m].Mean, 0) {
					infinite++
				}
				fewest = min(fewest, summary.Estimates[m].N)
				most = max(most, summary.Estimates[m].N)
				bounded = bounded || !math.IsNaN(summary.Estimates[m].Low)
				unsettled = unsettled || summary.Estimates[m].Unsettled()
				cut = cut || summary.Estimates[m].Cut.Method != window.None
			}
		}
	}
	sentences := append([]string{d.figure.Note, d.marksSentence(fewest, most, cut, bounded)}, unsaid...)
	if unsettled && cut {
		sentences = append(sentences, "What never settles is averaged over its second half.")
	}
	if diverging > 0 {
		sentences = append(sentences, "In "+plural.Count(diverging, "scenario")+" a queue or other series grows without end.")
	}
	if infinite > 0 {
		sentences = append(sentences, plural.Phrase(infinite, "infinite mean is", "infinite means are")+" not drawn.")
	}
	if failed > 0 {
		sentences = append(sentences, plural.Phrase(failed, "failed run has", "failed runs have")+" no value.")
	}
	if stopped > 0 {
		const rest = " stopped at the horizon or left jobs undone; the values reached by then are counted."
		sentences = append(sentences, plural.Phrase(stopped, "run was", "runs were")+rest)
	}
	if hidden := hiddenByLog(c); hidden > 0 {
		sentences = append(sentences, hiddenSentence(hidden))
	}
	return strings.Join(append(sentences, d.leftOut()...), " ")
}

func (d *drawing) marksSentence(fewest, most int, cut, bounded bool) string {
	kind := d.kind
	intervals := strconv.FormatFloat(100*d.confidence, 'g', 6, 64) + "% intervals"
	count := strconv.Itoa(most)
	if fewest != most {
		count = strconv.Itoa(fewest) + " to " + count
	}
	var span string
	if cut {
		span = " after warm-up"
	}
	switch {
	case most == 1 && kind == KindSeries:
		return "One run for each scenario."
	case most == 1 && bounded && kind != KindDistribution && kind != KindCDF:
		return "One run for each scenario" + span + ", with " + intervals + " from its batch means where it is steady."
	case most == 1:
		return "One run for each scenario" + span + ", so no intervals."
	case kind == KindCDF:
		return "The values of " + count + " replications" + span + "."
	case kind == KindSeries:
		return "Mean of " + count + " replications in each bin."
	case kind == KindDistribution:
		return "Median, quartiles and range of " + count + " replications" + span + "."
	}
	return "Mean of " + count + " replications" + span + ", with " + intervals + "."
}

func hiddenSentence(hidden int) string {
	return plural.Phrase(hidden, "value of zero or less has", "values of zero or less have") + " no place on a log axis."
}

// hiddenByLog counts the points that a log axis cannot show.
func hiddenByLog(c *chart.Chart) (hidden int) {
	for _, panel := range c.Panels {
		for point := range panel.Points() {
			if panel.Log && point.Y <= 0 {
				hidden++
			}
		}
	}
	return hidden
}
