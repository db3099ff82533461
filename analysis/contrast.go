package analysis

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// A contrast is the sides of one comparison, and words for those after the first.
type contrast struct {
	terms []term
	words string
}

// judgeTest makes every comparison that a test asks for among the scenarios of one case.
func (c *comparer) judgeTest(test *Test, scenarios []int) (finding, error) {
	found := vacuous
	for _, s := range scenarios {
		side := slices.DeleteFunc(slices.Clone(c.family(s, test.Average)), func(other int) bool {
			return !slices.Contains(scenarios, other) || !test.Subject.Matches(c.plan, other)
		})
		if len(side) == 0 || side[0] != s {
			continue
		}
		contrasts := c.against([]contrast{{terms: []term{{side, 1}}, words: c.levelsOf(s, test.Subject)}}, test.Baseline, " against ")
		for _, sides := range c.against(contrasts, test.RelativeTo, ", relative to ") {
			for _, name := range test.Metrics {
				paired, err := c.pair(c.plan.MetricIndex(name), test.Measure, sides.terms...)
				if err != nil {
					return found, err
				}
				found = found.and(test.weigh(paired, name+" "+sides.words))
			}
		}
	}
	if found.evidence == "" {
		return finding{outcome: inconclusive, evidence: "no scenarios to compare"}, nil
	}
	if test.Negate {
		found.outcome, found.slack = holds-found.outcome, -found.slack
	}
	return found, nil
}

func (c *comparer) levelsOf(scenario int, selector Selector) string {
	var levels []string
	for _, name := range selector.names() {
		levels = append(levels, levelWords(c.plan, name, level(c.plan, scenario, c.plan.ParamIndex(name))))
	}
	return strings.Join(levels, " ")
}

// levelWords names the parameter too, unless its level is a word that speaks for itself.
func levelWords(plan *results.Plan, name, level string) string {
	if p := plan.ParamIndex(name); p >= 0 && plan.Params[p].Kind == simcore.KindText {
		return level
	}
	return name + " " + level
}

// against subtracts from each contrast its own copy at every combination of the selector's levels.
func (c *comparer) against(contrasts []contrast, selector Selector, word string) []contrast {
	if len(selector) == 0 {
		return contrasts
	}
	var longer []contrast
	for _, first := range contrasts {
		subject := first.terms[0].scenarios[0]
		for _, variant := range c.variants(subject, selector) {
			// A parameter that had to move with a named one moves on every side.
			exactly := Selector{}
			for p, param := range c.plan.Params {
				if to := level(c.plan, variant, p); selector[param.Name] != nil || to != level(c.plan, subject, p) {
					exactly[param.Name] = []string{to}
				}
			}
			if moved, ok := c.move(first.terms, exactly); ok && variant != subject {
				longer = append(longer, contrast{slices.Concat(first.terms, moved), first.words + word + c.levelsOf(variant, selector)})
			}
		}
	}
	return longer
}

// move returns the terms at other levels with their signs turned. It reports false if an exclusion took one away.
func (c *comparer) move(terms []term, to Selector) ([]term, bool) {
	moved := make([]term, len(terms))
	for i, t := range terms {
		moved[i].sign = -t.sign
		for _, s := range t.scenarios {
			variants := c.variants(s, to)
			if len(variants) == 0 {
				return nil, false
			}
			moved[i].scenarios = append(moved[i].scenarios, variants[0])
		}
	}
	return moved, true
}

// weigh holds if the interval is inside the bounds, and fails if none of it is.
func (t *Test) weigh(p Paired, words string) finding {
	above, below := math.Inf(-1), math.Inf(1)
	if t.Above != nil {
		above = *t.Above
	}
	if t.Below != nil {
		below = *t.Below
	}
	found := finding{outcome: inconclusive, caveats: p, evidence: fmt.Sprintf("%s, %s %.4g", strings.Join(strings.Fields(words), " "), t.Measure, p.Mean)}
	switch {
	case p.N == 0:
		found.evidence = strings.Join(strings.Fields(words), " ") + " has no value"
		return found
	case p.Exact:
		p.Low, p.High = p.Mean, p.Mean
	case p.N == 1:
		found.evidence += " from one replication, so with no interval"
		return found
	default:
		found.evidence += fmt.Sprintf(" [%.4g, %.4g], n = %d", p.Low, p.High, p.N)
	}
	found.slack = min(p.Low-above, below-p.High)
	switch {
	case p.NotPositive > 0:
		// Leaving out exactly the smallest values would bias the ratio.
	case found.slack > 0:
		found.outcome = holds
	case p.High <= above || p.Low >= below:
		found.outcome = fails
	}
	return found
}
