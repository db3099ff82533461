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
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/paired"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
	"github.com/gridsweep/gridsweep/results"
)

// A Claim is what is judged; package analysis describes its parts.
type Claim struct {
	Where   design.Selector
	AtLeast int
	Tests   []Test
}

// A Test bounds a measure. An end that is open is infinite.
type Test struct {
	Metrics, Average              []string
	Subject, Baseline, RelativeTo design.Selector
	Measure                       paired.Measure
	Above, Below                  float64
	Negate                        bool
}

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
	// A claim that is only just false has this many false cases, and one of them taken for true would carry it.
	// Likewise one that is only just true has the needed number of true cases, and falls with any.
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

// missingMetric can be known only once the runs are read, since some name their own metrics.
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
			for _, level := range selector[name] {
				if len(design.Selector{name: {level}}.Pick(plan)) == 0 {
					return fmt.Sprintf("the plan has no scenario with %s = %s", name, level)
				}
			}
		}
	}
	cases, _ := c.cases(plan)
	if len(cases) < max(1, c.AtLeast) {
		return fmt.Sprintf("the plan has %d case(s), too few for the claim", len(cases))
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
