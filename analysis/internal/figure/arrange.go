package figure

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/results"
)

const (
	maxPanels = 30
	maxGroups = 24
	// distinctColours is how many groups a figure takes on by itself.
	distinctColours = 8
	// maxCombinations is how many levels of parameters that move together are spelt out along an axis.
	maxCombinations = 12
)

// An arrangement gives each scenario of a figure its position, colour and panel.
type arrangement struct {
	kind     string
	x, group design.Dimension
	facets   []design.Dimension
	// panels holds the scenarios of each panel.
	panels  [][]int
	omitted int

	// colours is the group's dimension over the whole plan, so that every figure gives a level the same one.
	colours design.Dimension
	// numbers puts x on a scale of numbers.
	numbers bool
}

// arrange gives the x axis and the colours the parameters that the figure names, or else the likeliest. The rest make panels.
func arrange(plan *results.Plan, figure Spec, scenarios []int) arrangement {
	namer := plan.Namer()
	a := arrangement{kind: figure.Kind}
	x, group := plan.ParamIndex(figure.X), plan.ParamIndex(figure.Group)
	a.x = chosen(plan, namer, x, scenarios, []int{group})
	a.group = chosen(plan, namer, group, scenarios, a.x.Params)
	a.facets = design.Dimensions(plan, namer, scenarios, slices.Concat(a.x.Params, a.group.Params))

	// The x axis is best a number with many levels, and else the inputs; colours are best a few names.
	if !a.x.Exists() && hasX(a.kind) {
		a.x = a.takeFacet(func(x design.Dimension) int { return x.Len() + 2*bonus(x.Numeric()) + bonus(x.IsInput()) })
	}
	if !a.group.Exists() && a.kind != KindGantt && a.kind != KindClasses {
		a.group = a.takeFacet(func(g design.Dimension) int {
			return bonus(g.Len() <= distinctColours) * (1 + bonus(!g.Numeric()) + bonus(!g.IsInput()))
		})
	}
	if a.group.Exists() {
		a.colours = design.NewDimension(plan, namer, a.group.Params, design.Selector{}.Pick(plan))
	}
	a.chooseKind()
	a.fillPanels(scenarios)
	return a
}

// hasX reports whether a kind of figure has a parameter along its x axis.
func hasX(kind string) bool {
	return !slices.Contains([]string{KindSeries, KindCDF, KindGantt, KindClasses}, kind)
}

// chosen is the dimension of a parameter that the figure names, or none for -1. It takes along those that
// move with the parameter. A numeric one takes only those that it determines, so that each level keeps one place on the axis.
func chosen(plan *results.Plan, namer *results.Namer, param int, scenarios, taken []int) design.Dimension {
	if param < 0 {
		return design.Dimension{}
	}
	alone := design.NewDimension(plan, namer, []int{param}, scenarios)
	numeric := alone.Numeric()
	params := slices.DeleteFunc(design.Linked(plan, namer, param), func(p int) bool {
		return slices.Contains(taken, p) || numeric && len(design.Group(plan, scenarios, []int{param, p})) > alone.Len()
	})
	return design.NewDimension(plan, namer, params, scenarios)
}

func (a *arrangement) chooseKind() {
	numeric := a.x.Numeric()
	alone := len(a.x.Varying()) <= 1
	switch {
	case a.kind != "":
	case numeric && alone && a.x.Len() > 1:
		a.kind = KindLines
	case numeric && a.x.Len() > maxCombinations:
		// A line would suggest that nothing else changes along it.
		a.kind = KindScatter
	default:
		a.kind = KindBars
	}
	a.numbers = numeric && (a.kind == KindLines || a.kind == KindScatter)
}

// bonus is what a desirable trait adds to a dimension's score. It is large enough to outweigh any number of levels.
func bonus(earned bool) int {
	if earned {
		return 1000
	}
	return 0
}

// takeFacet removes and returns the first facet with the highest score, if that is above 0.
func (a *arrangement) takeFacet(score func(design.Dimension) int) design.Dimension {
	best, highest := -1, 0
	for i, facet := range a.facets {
		if score(facet) > highest {
			best, highest = i, score(facet)
		}
	}
	if best < 0 {
		return design.Dimension{}
	}
	taken := a.facets[best]
	a.facets = slices.Delete(a.facets, best, best+1)
	return taken
}

// fillPanels puts each scenario in the panel of its facets, and counts those that are past the limits.
func (a *arrangement) fillPanels(scenarios []int) {
	panels := map[int]int{}
	for _, s := range scenarios {
		key := 0
		for _, facet := range a.facets {
			key = key*facet.Len() + facet.Place(s)
		}
		panel, seen := panels[key]
		if a.group.Place(s) >= maxGroups || !seen && len(a.panels) == maxPanels {
			a.omitted++
			continue
		}
		if !seen {
			panel = len(a.panels)
			panels[key] = panel
			a.panels = append(a.panels, nil)
		}
		a.panels[panel] = append(a.panels[panel], s)
	}
}

// texts are an arrangement in words.
type texts struct {
	x, groups, panels []string
	// sentences are for the note, on what those leave unsaid.
	sentences []string
}

func (a *arrangement) texts(plan *results.Plan) (t texts) {
	var sentence string
	t.groups, sentence = a.group.Labels()
	t.groups = t.groups[:min(len(t.groups), maxGroups)]
	t.sentences = append(t.sentences, sentence)
	if a.numbers {
		sentence = a.alongX(plan)
	} else {
		t.x, sentence = a.x.Labels()
	}
	t.sentences = append(t.sentences, sentence)
	t.panels = make([]string, len(a.panels))
	for _, facet := range a.facets {
		phrases, sentence := facet.Phrases()
		t.sentences = append(t.sentences, sentence)
		for i, scenarios := range a.panels {
			t.panels[i] = strings.TrimPrefix(t.panels[i]+", "+phrases[facet.Place(scenarios[0])], ", ")
		}
	}
	return t
}

// alongX names the parameters that change along an axis of numbers and have no place on it.
func (a *arrangement) alongX(plan *results.Plan) string {
	names := design.ParamNames(plan, slices.DeleteFunc(a.x.Varying(), func(p int) bool { return p == a.x.Params[0] }))
	if names == nil {
		return ""
	}
	return fmt.Sprintf("The points also differ in %s, which the figure's CSV file has.", strings.Join(names, ", "))
}

// palette returns the place of each group's colour, and the number of colours.
func (a *arrangement) palette() (places []int, size int) {
	for _, s := range a.group.Firsts[:min(len(a.group.Firsts), maxGroups)] {
		places = append(places, a.colours.Place(s))
	}
	return places, a.colours.Len()
}

func (a *arrangement) columns() int {
	if n := len(a.facets); n > 1 && a.facets[n-1].Len() <= 5 {
		return a.facets[n-1].Len()
	}
	return squarish(len(a.panels))
}
