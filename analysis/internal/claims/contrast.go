package claims

import (
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/paired"
)

// A contrast is the terms of one comparison, and words for them.
type contrast struct {
	terms []paired.Term
	words string
}

// contrasts lists every comparison that a test asks for among the scenarios of one case,
// which are in order. It also counts the subjects for which the plan has nothing to compare with.
func (j judge) contrasts(test *Test, scenarios []int) (all []contrast, unmatched int) {
	matches := test.Subject.Matcher()
	isSubject := func(s int) bool {
		_, inCase := slices.BinarySearch(scenarios, s)
		return inCase && matches(j.plan, s)
	}
	taken := map[int]bool{}
	for _, s := range scenarios {
		if taken[s] || !isSubject(s) {
			continue
		}
		var averaged []int
		for _, member := range j.Family(s, test.Average) {
			if isSubject(member) {
				averaged = append(averaged, member)
				taken[member] = true
			}
		}
		subject := contrast{[]paired.Term{{Of: j.Experiment, Scenarios: averaged, Sign: 1}}, j.levelsOf(s, test.Subject)}
		found := j.against([]contrast{subject}, test.Baseline, " against ")
		found = j.against(found, test.RelativeTo, ", relative to ")
		isYardstick := func(selector design.Selector) bool { return len(selector) > 0 && selector.Matches(j.plan, s) }
		if len(found) == 0 && !isYardstick(test.Baseline) && !isYardstick(test.RelativeTo) {
			unmatched++
		}
		all = append(all, found...)
	}
	return all, unmatched
}

func (j judge) levelsOf(scenario int, selector design.Selector) string {
	var levels []string
	for _, name := range selector.Names() {
		level := design.Level(j.plan, scenario, j.plan.ParamIndex(name))
		levels = append(levels, design.LevelWords(j.plan, name, level))
	}
	return strings.Join(levels, " ")
}

// against subtracts from each contrast its own copy at every combination of the selector's levels.
func (j judge) against(contrasts []contrast, selector design.Selector, word string) []contrast {
	if len(selector) == 0 {
		return contrasts
	}
	var longer []contrast
	for _, first := range contrasts {
		subject := first.terms[0].Scenarios[0]
		for _, variant := range j.Variants(subject, selector) {
			// A parameter that had to move with a named one moves on every side.
			exactly := design.Selector{}
			for p, param := range j.plan.Params {
				to := design.Level(j.plan, variant, p)
				if selector[param.Name] != nil || to != design.Level(j.plan, subject, p) {
					exactly[param.Name] = []string{to}
				}
			}
			moved, ok := j.move(first.terms, exactly)
			if ok && variant != subject {
				words := first.words + word + j.levelsOf(variant, selector)
				longer = append(longer, contrast{slices.Concat(first.terms, moved), words})
			}
		}
	}
	return longer
}

// move returns the terms at other levels with their signs turned. It reports false if an exclusion took one away.
func (j judge) move(terms []paired.Term, to design.Selector) ([]paired.Term, bool) {
	moved := make([]paired.Term, len(terms))
	for i, t := range terms {
		moved[i] = paired.Term{Of: t.Of, Sign: -t.Sign}
		for _, s := range t.Scenarios {
			variants := j.Variants(s, to)
			if len(variants) == 0 {
				return nil, false
			}
			moved[i].Scenarios = append(moved[i].Scenarios, variants[0])
		}
	}
	return moved, true
}
