package figure

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/paired"
	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

// match finds the baselines of some scenarios, which are in order, and notes those that have none.
func (d *drawing) match(index *design.Index, scenarios []int) []design.Match {
	isOutside := func(s int) bool {
		_, found := slices.BinarySearch(scenarios, s)
		return !found
	}
	matches, unmatched := index.Baselines(d.figure.Baseline)
	d.unmatched = slices.DeleteFunc(unmatched, isOutside)
	return slices.DeleteFunc(matches, func(match design.Match) bool { return isOutside(match.Scenario) })
}

// toBaseline makes the drawing show ratios, by giving it a plan and a summary whose
// metrics are those ratios. It returns the scenarios that have a baseline other than themselves.
func (d *drawing) toBaseline(scenarios []int) (kept []int, err error) {
	d.summary = &summaries.Summary{Scenarios: slices.Clone(d.summary.Scenarios)}
	matches := d.match(d.experiment.Index, scenarios)
	for _, match := range matches {
		kept = append(kept, match.Scenario)
		if err := d.divide(match); err != nil {
			return nil, err
		}
	}
	d.nameRatios(matches)
	return kept, nil
}

// divide replaces a scenario's estimates by their ratios to its baseline.
func (d *drawing) divide(match design.Match) error {
	measure := paired.Ratio
	if d.figure.Geometric {
		measure = paired.GeometricRatio
	}
	ratios := &d.summary.Scenarios[match.Scenario]
	ratios.Estimates = slices.Clone(ratios.Estimates)
	for _, name := range d.figure.Metrics {
		result, err := paired.Against(d.experiment, name, measure, match.Scenario, match.Baseline)
		if err != nil {
			return err
		}
		interval := result.Effect.Interval(d.confidence)
		m := d.plan.MetricIndex(name)
		ratio := &ratios.Estimates[m]
		ratio.Mean, ratio.Low, ratio.High = result.Effect.Mean, interval.Low, interval.High
		ratio.N, ratio.Values = result.N, result.Values
		if baseline := d.experiment.Summary.Scenarios[match.Baseline].Estimates[m]; baseline.Unsettled() {
			ratio.Tested, ratio.Trouble = true, baseline.Trouble
		}
		ratios.Failed = result.Failed
		if result.NoRatio || result.N == 0 {
			d.undefined++
		}
	}
	return nil
}

// nameRatios says on the axes and in the note what the ratios are.
func (d *drawing) nameRatios(matches []design.Match) {
	words := design.SelectorWords(d.plan, d.figure.Baseline)
	if strings.Count(words, ", ") > 1 {
		d.figure.Note += " The baseline has " + words + "."
		words = "the baseline"
	}
	if i := slices.IndexFunc(matches, func(match design.Match) bool { return match.Ambiguous }); i >= 0 {
		d.figure.Note += fmt.Sprintf(" Several scenarios have the baseline's levels: %s is against %s.",
			design.Name(d.plan, matches[i].Scenario), design.Name(d.plan, matches[i].Baseline))
	}
	unit := "ratio to " + words
	switch {
	case d.figure.Kind == KindDistribution:
		d.figure.Note += " Each value is the ratio within one replication."
	case d.figure.Geometric:
		unit = "geometric mean " + unit
		d.figure.Note += " Ratios are paired by replication, and their mean is geometric."
	default:
		d.figure.Note += " Ratios of means, paired by replication."
	}
	if d.undefined > 0 {
		d.figure.Note += " " + plural.Phrase(d.undefined, "ratio has", "ratios have") +
			" no value, because data are missing or the baseline is not above 0."
	}
	plan := *d.plan
	plan.Metrics = slices.Clone(plan.Metrics)
	for m := range plan.Metrics {
		plan.Metrics[m].Unit = unit
		plan.Metrics[m].Reference = ""
	}
	d.plan = &plan
}
