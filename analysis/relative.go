package analysis

import (
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// toBaseline makes the drawing show ratios, by giving it a plan and a summary whose
// metrics are those ratios. It returns the scenarios that have a baseline other than themselves.
func (d *drawing) toBaseline(scenarios []int) ([]int, error) {
	c := newComparer(d.outcomes, d.summary)
	plan, summary := *d.plan, results.Summary{Scenarios: slices.Clone(d.summary.Scenarios)}
	plan.Metrics = slices.Clone(plan.Metrics)
	d.plan, d.summary = &plan, &summary
	var kept []int
	for _, s := range scenarios {
		base, ok := c.baselineOf(s, d.figure.Baseline)
		if !ok {
			continue
		}
		kept = append(kept, s)
		ratios := &summary.Scenarios[s]
		ratios.Estimates = slices.Clone(ratios.Estimates)
		for _, name := range d.figure.Metrics {
			m := plan.MetricIndex(name)
			paired, err := c.pair(m, Ratio, term{[]int{s}, 1}, term{[]int{base}, -1})
			if err != nil {
				return nil, err
			}
			ratios.Estimates[m], ratios.Failed, ratios.Warmup.End = paired.Estimate, paired.Failed, paired.From
			if paired.FiniteHorizon {
				ratios.Warmup.Settled = simcore.Bool(false)
			}
		}
	}
	var levels []string
	for _, name := range d.figure.Baseline.names() {
		levels = append(levels, levelWords(&plan, name, d.figure.Baseline[name][0]))
	}
	words := strings.Join(levels, ", ")
	if len(levels) > 2 {
		d.figure.Note, words = d.figure.Note+" The baseline has "+words+".", "the baseline"
	}
	for m := range plan.Metrics {
		metric := &plan.Metrics[m]
		metric.Label, metric.Unit, metric.Reference = label(metric.Name, metric.Label, ""), "ratio to "+words, ""
	}
	d.figure.Note += " Ratios are paired by replication, and their mean is geometric."
	return kept, nil
}
