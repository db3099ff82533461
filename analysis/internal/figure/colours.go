package figure

import (
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/chart"
	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// colourAsLevels gives the groups of a query the colours that the same levels have in the experiment's other figures.
// They are levels of the parameter that their column is called after, or else of the one that has most of their words.
func colourAsLevels(c *chart.Chart, plan *results.Plan, column string) {
	namer := plan.Namer()
	all := design.Selector{}.Pick(plan)
	most := 0
	for _, p := range plan.Swept() {
		called := strings.TrimSuffix(strings.ToLower(column), "_name") == plan.Params[p].Name
		kind := plan.Params[p].Kind
		if !called && kind != simcore.KindText && kind != simcore.KindFile {
			continue
		}
		dimension := chosen(plan, namer, p, all, nil)
		colours, size, found := matchLevels(c.Groups, placesByText(plan, namer, dimension), dimension.Len())
		if found > most || called {
			c.Colours, c.Palette = colours, size
			most = found
		}
		if called {
			return
		}
	}
}

// placesByText finds a dimension's levels by their values, names and labels.
func placesByText(plan *results.Plan, namer *results.Namer, dimension design.Dimension) map[string]int {
	places := map[string]int{}
	labels, _ := dimension.Labels()
	for place, s := range slices.Backward(dimension.Firsts) {
		name, _ := namer.Level(s, dimension.Params[0])
		places[name] = place
		places[design.Level(plan, s, dimension.Params[0])] = place
	}
	for place, label := range labels {
		places[label] = place
	}
	return places
}

// matchLevels gives a group that is no level a colour after those of the levels. A remark in brackets may follow a level.
func matchLevels(groups []string, places map[string]int, levels int) (colours []int, size, found int) {
	size = levels
	for _, group := range groups {
		place, known := places[group]
		if !known {
			level, _, _ := strings.Cut(group, " (")
			place, known = places[level]
		}
		if known && !slices.Contains(colours, place) {
			found++
		} else {
			place = size
			size++
		}
		colours = append(colours, place)
	}
	return colours, size, found
}
