package figure

import (
	"path/filepath"
	"slices"
	"strconv"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

const (
	maxPanels = 30
	maxGroups = 24
	// distinctColours is how many groups a figure takes on by itself.
	distinctColours = 8
)

// An axis is a parameter with the levels that it has among some scenarios. The zero axis has one blank level.
type axis struct {
	param   results.PlanParam
	index   int
	levels  []string
	places  map[string]int
	numeric bool
}

func newAxis(plan *results.Plan, param int, scenarios []int) axis {
	a := axis{param: plan.Params[param], index: param, places: map[string]int{}}
	a.numeric = a.param.Kind == simcore.KindInt || a.param.Kind == simcore.KindFloat
	for _, s := range scenarios {
		name := design.Level(plan, s, param)
		if _, seen := a.places[name]; !seen {
			a.places[name], a.levels = len(a.levels), append(a.levels, name)
			a.numeric = a.numeric && plan.Scenarios[s].Values[param].IsSet()
		}
	}
	return a
}

func (a axis) exists() bool { return a.places != nil }

func (a axis) place(plan *results.Plan, scenario int) int {
	if !a.exists() {
		return 0
	}
	return a.places[design.Level(plan, scenario, a.index)]
}

// decides reports whether each level of a comes with only one level of other.
func (a axis) decides(plan *results.Plan, other axis, scenarios []int) bool {
	with := map[int]int{}
	for _, s := range scenarios {
		if place, seen := with[a.place(plan, s)]; seen && place != other.place(plan, s) {
			return false
		}
		with[a.place(plan, s)] = other.place(plan, s)
	}
	return true
}

func (a axis) title() string { return label(a.param.Name, a.param.Label, a.param.Unit) }

// labels shows files without their folders, if that still tells them apart.
func (a axis) labels() []string {
	if !a.exists() {
		return []string{""}
	}
	if a.param.Kind == simcore.KindData {
		numbers := make([]string, len(a.levels))
		for i := range numbers {
			numbers[i] = "#" + strconv.Itoa(i+1)
		}
		return numbers
	}
	if a.param.Kind != simcore.KindFile {
		return a.levels
	}
	bases := make([]string, len(a.levels))
	for i, path := range a.levels {
		if bases[i] = filepath.Base(path); slices.Contains(bases[:i], bases[i]) {
			return a.levels
		}
	}
	return bases
}

// An arrangement gives each scenario of a figure its position, colour and panel.
type arrangement struct {
	kind     string
	x, group axis
	facets   []axis
	// panels holds the scenarios of each panel.
	panels  [][]int
	omitted int
}

func arrange(plan *results.Plan, figure Spec, scenarios []int) arrangement {
	a := arrangement{kind: figure.Kind}
	named := func(name string) axis {
		if p := plan.ParamIndex(name); p >= 0 {
			return newAxis(plan, p, scenarios)
		}
		return axis{}
	}
	a.x, a.group = named(figure.X), named(figure.Group)
	for _, p := range plan.Swept() {
		// Of parameters that move together one stands for all, if it tells their scenarios apart.
		free := newAxis(plan, p, scenarios)
		decides := func(other axis) bool {
			return other.param.Axis == free.param.Axis && other.decides(plan, free, scenarios)
		}
		if len(free.levels) > 1 && !decides(a.x) && !decides(a.group) && !slices.ContainsFunc(a.facets, decides) {
			a.facets = append(a.facets, free)
		}
	}
	// The x axis is best a number with many levels; colours are best a few names.
	if !a.x.exists() && a.kind != KindSeries {
		a.x = a.takeFacet(func(x axis) int { return len(x.levels) + bonus(x.numeric) })
	}
	if !a.group.exists() {
		a.group = a.takeFacet(func(g axis) int { return bonus(len(g.levels) <= distinctColours) * (1 + bonus(!g.numeric)) })
	}
	if a.kind == "" {
		if a.kind = KindBars; a.x.numeric && len(a.x.levels) > 1 {
			a.kind = KindLines
		}
		// A line would suggest that nothing else changes along it.
		moves := func(p results.PlanParam) bool { return p.Axis == a.x.param.Axis && p.Name != a.x.param.Name }
		if a.kind == KindLines && slices.ContainsFunc(plan.Params, moves) {
			a.kind = KindScatter
		}
	}
	a.fillPanels(plan, scenarios)
	return a
}

func bonus(earned bool) int {
	if earned {
		return 1000
	}
	return 0
}

// takeFacet removes and returns the first facet with the highest score, if that is above 0.
func (a *arrangement) takeFacet(score func(axis) int) axis {
	best, highest := -1, 0
	for i, facet := range a.facets {
		if score(facet) > highest {
			best, highest = i, score(facet)
		}
	}
	if best < 0 {
		return axis{}
	}
	taken := a.facets[best]
	a.facets = slices.Delete(a.facets, best, best+1)
	return taken
}

func (a *arrangement) fillPanels(plan *results.Plan, scenarios []int) {
	panels := map[int]int{}
	for _, s := range scenarios {
		key := 0
		for _, facet := range a.facets {
			key = key*len(facet.levels) + facet.place(plan, s)
		}
		panel, seen := panels[key]
		if a.group.place(plan, s) >= maxGroups || !seen && len(a.panels) == maxPanels {
			a.omitted++
			continue
		}
		if !seen {
			panel, panels[key], a.panels = len(a.panels), len(a.panels), append(a.panels, nil)
		}
		a.panels[panel] = append(a.panels[panel], s)
	}
}
