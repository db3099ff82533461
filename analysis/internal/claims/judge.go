// Package claims judges statements about an experiment: each holds, fails or is inconclusive.
//
// A claim is judged in several cases, of which some number must pass. A case passes if all
// the claim's tests do, and a test if the interval of each of its comparisons lies inside its bounds.
//
// The more comparisons there are, the likelier it is that one misleads. So the claim's chance of
// a wrong verdict is handed down as a [risk], and divided wherever one wrong part would be enough.
// That all parts hold needs no division, since it is wrong only if the one false part is taken for true.
package claims

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/paired"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

// A risk is the chance allowed of finding wrongly that something holds, and that it fails.
type risk struct{ holding, failing float64 }

// A judge weighs the claims of one experiment.
type judge struct {
	*window.Experiment
	plan       *results.Plan
	confidence float64
}

// Judge gives a claim's outcome and the evidence for it.
func Judge(e *window.Experiment, claim Claim, confidence float64) (Outcome, string, error) {
	j := judge{e, e.Plan(), confidence}
	if obstacle := cmp.Or(claim.missingMetric(j.plan), claim.Obstacle(j.plan)); obstacle != "" {
		return Inconclusive, obstacle, nil
	}
	cases, free := claim.cases(j.plan)
	needed := cmp.Or(claim.AtLeast, len(cases))
	// Bonferroni's correction. A barely false claim has this many false cases, and wrongly holds if any one passes by chance.
	// A barely true claim has just the needed number of true cases, and wrongly fails if any one fails by chance.
	refuting := len(cases) - needed + 1
	tail := (1 - confidence) / 2
	ofTest := risk{holding: tail / float64(refuting), failing: tail / float64(needed*len(claim.Tests))}

	var counts [Holds + 1]int
	var findings []finding
	for _, scenarios := range cases {
		var found finding
		for t := range claim.Tests {
			tested, err := j.test(&claim.Tests[t], scenarios, ofTest)
			if err != nil {
				return 0, "", err
			}
			found = found.and(tested)
		}
		counts[found.outcome]++
		found.caseName = design.Describe(j.plan, scenarios[0], free)
		findings = append(findings, found)
	}
	details := describeCases(findings)
	if len(cases) > 1 {
		tally := fmt.Sprintf("%d of %d cases hold and %d fail; %d must hold", counts[Holds], len(cases), counts[Fails], needed)
		details = slices.Insert(details, 0, tally)
	}
	evidence := strings.Join(details, ". ")
	switch {
	case counts[Holds] >= needed:
		return Holds, evidence, nil
	case counts[Fails] >= refuting:
		return Fails, evidence, nil
	}
	return Inconclusive, evidence, nil
}

// Size returns the least and the greatest effect among all comparisons of a claim's first test, in its first metric.
// A difference from a baseline is given as a ratio, which needs no unit, unless a mean is not above 0.
// The ends are NaN if nothing can be compared.
func Size(e *window.Experiment, claim Claim) (measure paired.Measure, least, greatest float64, err error) {
	j := judge{Experiment: e, plan: e.Plan()}
	test := &claim.Tests[0]
	if cmp.Or(claim.missingMetric(j.plan), claim.Obstacle(j.plan)) != "" {
		return test.Measure, math.NaN(), math.NaN(), nil
	}
	m := j.plan.MetricIndex(test.Metrics[0])
	notPositive := func(s int) bool { return e.Summary.Scenarios[s].Estimates[m].Mean <= 0 }
	measure = test.Measure
	if measure == paired.Difference && len(test.RelativeTo) == 0 && !slices.ContainsFunc(claim.Where.Pick(j.plan), notPositive) {
		measure = paired.Ratio
	}
	least, greatest = math.Inf(1), math.Inf(-1)
	cases, _ := claim.cases(j.plan)
	for _, scenarios := range cases {
		contrasts, _ := j.contrasts(test, scenarios)
		for _, c := range contrasts {
			result, err := paired.Pair(test.Metrics[0], measure, c.terms...)
			if err != nil {
				return measure, 0, 0, err
			}
			least, greatest = min(least, result.Effect.Mean), max(greatest, result.Effect.Mean)
		}
	}
	return measure, least, greatest, nil
}

// missingMetric names a metric of the claim that the plan lacks. A command's metrics are known only once its runs are read.
func (c Claim) missingMetric(plan *results.Plan) string {
	for _, test := range c.Tests {
		for _, name := range test.Metrics {
			if plan.MetricIndex(name) < 0 {
				return "the plan has no metric " + name
			}
		}
	}
	return ""
}

// Obstacle says why no results of this plan could decide the claim, as after --set. It is empty if some could.
func (c Claim) Obstacle(plan *results.Plan) string {
	selectors := []design.Selector{c.Where}
	for _, test := range c.Tests {
		selectors = append(selectors, test.Subject, test.Baseline, test.RelativeTo)
	}
	for _, selector := range selectors {
		for _, name := range selector.Names() {
			present := map[string]bool{}
			for _, s := range (design.Selector{name: selector[name]}).Pick(plan) {
				present[design.Level(plan, s, plan.ParamIndex(name))] = true
			}
			if i := slices.IndexFunc(selector[name], func(level string) bool { return !present[level] }); i >= 0 {
				return fmt.Sprintf("the plan has no scenario with %s = %s", name, selector[name][i])
			}
		}
	}
	cases, _ := c.cases(plan)
	if len(cases) < max(1, c.AtLeast) {
		return fmt.Sprintf("the plan has %s, too few for the claim", plural.Count(len(cases), "case"))
	}
	j := judge{Experiment: &window.Experiment{Index: design.NewIndex(plan)}, plan: plan}
	for t := range c.Tests {
		compares := func(scenarios []int) bool {
			contrasts, _ := j.contrasts(&c.Tests[t], scenarios)
			return len(contrasts) > 0
		}
		if !slices.ContainsFunc(cases, compares) {
			return nothingToCompare
		}
	}
	return ""
}

const nothingToCompare = "no scenarios to compare"

// cases groups the claim's scenarios by the free parameters: those that vary among them, and that no test names.
func (c Claim) cases(plan *results.Plan) (cases [][]int, free []int) {
	var named []string
	for _, t := range c.Tests {
		named = slices.Concat(named, t.Subject.Names(), t.Baseline.Names(), t.RelativeTo.Names(), t.Average)
	}
	scenarios := c.Where.Pick(plan)
	free = design.Varying(plan, design.Others(plan, named), scenarios)
	return design.Group(plan, scenarios, free), free
}
