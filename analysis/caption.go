package analysis

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/chart"
)

// note says what the marks are, and what the figure leaves out.
func (d *drawing) note(c *chart.Chart) string {
	fewest, most, failed, stopped, cut, unsettled := math.MaxInt, 0, 0, 0, false, false
	for _, scenarios := range d.panels {
		for _, s := range scenarios {
			summary := &d.summary.Scenarios[s]
			failed, unsettled = failed+summary.Failed, unsettled || summary.Warmup.Unsettled()
			stopped += stoppedRuns(d.outcomes, s)
			for _, name := range d.figure.Metrics {
				m := d.plan.MetricIndex(name)
				fewest, most = min(fewest, summary.Estimates[m].N), max(most, summary.Estimates[m].N)
				cut = cut || d.plan.Metrics[m].Weight != "" && summary.Warmup.Method != NoWarmup
			}
		}
	}
	sentences := []string{d.figure.Note, marksSentence(d.kind, fewest, most, cut)}
	if unsettled && cut {
		sentences = append(sentences, "A scenario that never settles is averaged over its second half.")
	}
	if failed > 0 {
		sentences = append(sentences, fmt.Sprintf("%d failed run(s) have no value.", failed))
	}
	if stopped > 0 {
		sentences = append(sentences, fmt.Sprintf("%d run(s) were stopped at the horizon or left jobs undone, and count as they stood.", stopped))
	}
	if hidden := hiddenByLog(c); hidden > 0 {
		sentences = append(sentences, fmt.Sprintf("%d value(s) of zero or less have no place on a log axis.", hidden))
	}
	if d.omitted > 0 {
		sentences = append(sentences, fmt.Sprintf("%d more scenario(s) do not fit; choose among them with where.", d.omitted))
	}
	return strings.Join(sentences, " ")
}

func marksSentence(kind string, fewest, most int, cut bool) string {
	count, window := strconv.Itoa(most), ""
	if fewest != most {
		count = strconv.Itoa(fewest) + " to " + count
	}
	if cut {
		window = " after warm-up"
	}
	switch {
	case most == 0:
		return "No run has a value."
	case most == 1 && kind == KindSeries:
		return "One run for each scenario."
	case most == 1:
		return "One run for each scenario" + window + ", so no intervals."
	case kind == KindSeries:
		return "Mean of " + count + " replications in each bin."
	case kind == kindDistribution:
		return "Median, quartiles and range of " + count + " replications" + window + "."
	}
	return "Mean of " + count + " replications" + window + ", with 95% t intervals."
}

func hiddenByLog(c *chart.Chart) (hidden int) {
	for _, panel := range c.Panels {
		for _, trace := range panel.Traces {
			for _, point := range trace.Points {
				if panel.Log && point.Y <= 0 {
					hidden++
				}
			}
		}
	}
	return hidden
}
