package design

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results"
)

// An Index finds a scenario's relatives without a search of the plan.
type Index struct {
	plan *results.Plan
	// families has, for a list of parameters, each scenario's family.
	families map[string][][]int
	// picked has the members of a family that a selector picks.
	picked map[pickedKey][]int
}

type pickedKey struct {
	selector string
	// first is the family's first scenario.
	first int
}

// NewIndex makes the index of a plan, which must not change afterwards.
func NewIndex(plan *results.Plan) *Index {
	return &Index{plan: plan, families: map[string][][]int{}, picked: map[pickedKey][]int{}}
}

// Family returns the scenarios that differ from one in the named parameters at most, or in those that move with them.
// A trial of a search has no family.
func (x *Index) Family(scenario int, names []string) []int {
	list := strings.Join(names, " ")
	if x.families[list] == nil {
		x.families[list] = make([][]int, len(x.plan.Scenarios))
		for _, family := range Group(x.plan, Selector{}.Pick(x.plan), Others(x.plan, names)) {
			for _, s := range family {
				x.families[list][s] = family
			}
		}
	}
	return x.families[list][scenario]
}

// relatives returns the members of a scenario's family that the selector picks.
func (x *Index) relatives(scenario int, selector Selector) []int {
	family := x.Family(scenario, selector.Names())
	if family == nil {
		return nil
	}
	key := pickedKey{fmt.Sprintf("%q", selector), family[0]}
	picked, known := x.picked[key]
	if !known {
		picked = slices.DeleteFunc(slices.Clone(family), func(s int) bool { return !selector.Matches(x.plan, s) })
		x.picked[key] = picked
	}
	return picked
}

// Variants returns, for each combination of the selector's levels, the scenario that has it and is otherwise equal
// to the given one. Parameters that move with a named one may have to differ: as few do as can, and ties are all kept.
func (x *Index) Variants(scenario int, selector Selector) []int {
	var named []int
	for _, name := range selector.Names() {
		named = append(named, x.plan.ParamIndex(name))
	}
	var variants []int
	for _, alike := range Group(x.plan, x.relatives(scenario, selector), named) {
		variants = append(variants, x.nearest(scenario, alike)...)
	}
	slices.Sort(variants)
	return variants
}

// nearest returns the candidates that differ from a scenario in the fewest parameters.
func (x *Index) nearest(scenario int, candidates []int) []int {
	var nearest []int
	least := len(x.plan.Params) + 1
	for _, s := range candidates {
		distance := len(x.differences(scenario, s))
		if distance < least {
			nearest, least = nil, distance
		}
		if distance == least {
			nearest = append(nearest, s)
		}
	}
	return nearest
}

// differences lists the parameters in which two scenarios differ.
func (x *Index) differences(a, b int) []int {
	var params []int
	for p := range x.plan.Params {
		if Level(x.plan, a, p) != Level(x.plan, b, p) {
			params = append(params, p)
		}
	}
	return params
}
