package spec

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gridsweep/gridsweep/results"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/harness/internal/tomltree"
	"github.com/gridsweep/gridsweep/simcore"
)

// selector reads a table that gives, for some parameters, one level or a list of them. One of the spec's names may stand for it.
func (r *resolver) selector(table *tomltree.Node) analysis.Selector {
	if table != nil && table.Kind == tomltree.Text {
		return r.named(table)
	}
	if len(r.entries(table)) == 0 {
		return nil
	}
	selector := analysis.Selector{}
	for _, n := range table.Children {
		if r.Search != nil && n.Key == StageColumn {
			selector[n.Key] = r.choices(n, "stage", r.Search.stages())
			continue
		}
		param, ok := r.param(n)
		if len(n.Items()) == 0 {
			r.fail(n, "%s has no values", n.Key)
		}
		if !ok {
			continue
		}
		if name := r.nameOfLevel(param, n); name != nil {
			maps.Copy(selector, SelectorOf(*name))
		} else {
			selector[param.Name] = r.chosenLevels(param, n.Items()...)
		}
	}
	return selector
}

// baseline reads a selector that gives one level of each parameter.
func (r *resolver) baseline(table *tomltree.Node) analysis.Selector {
	selector := r.selector(table)
	for name, levels := range selector {
		if len(levels) > 1 {
			r.fail(table, "this baseline takes one level of %s", name)
		}
	}
	return selector
}

// nameOfLevel finds the spec's name that stands in place of a parameter's level, as in policy = "EASY++". A level of that spelling comes first.
func (r *resolver) nameOfLevel(param simcore.Param, n *tomltree.Node) *results.PlanName {
	i := slices.IndexFunc(r.Analysis.Names, func(name results.PlanName) bool {
		_, isOfParam := name.Levels[param.Name]
		return isOfParam && n.Kind == tomltree.Text && name.Name == n.Text
	})
	if i < 0 || slices.ContainsFunc(r.levels(param.Name), func(level simcore.Value) bool { return level.String() == n.Text }) {
		return nil
	}
	return &r.Analysis.Names[i]
}

// chosenLevels reads values that the parameter must each have in some scenario. A flag may
// have taken that scenario away, which is no fault of the spec.
func (r *resolver) chosenLevels(param simcore.Param, items ...*tomltree.Node) (chosen []string) {
	word := func(value simcore.Value) string {
		if value.IsSet() {
			return value.String()
		}
		return param.Unset
	}
	var levels []string
	known := map[string]bool{}
	for _, value := range r.levels(param.Name) {
		levels = append(levels, word(value))
		known[word(value)] = true
	}
	shown := ShownLevels(param.Name, param.Kind, levels)
	if param.Kind == simcore.KindData {
		levels = slices.Sorted(maps.Keys(shown))
	}
	for _, n := range items {
		level := cmp.Or(shown[n.Text], n.Text)
		switch name := r.nameOfLevel(param, n); {
		case name != nil && len(name.Levels) > 1:
			r.fail(n, "%q names a combination of parameters, so it cannot be in a list of levels", name.Name)
			return nil
		case name != nil:
			level = name.Levels[param.Name]
		case param.Kind == simcore.KindFile:
			if choice, err := suggest.Choose("", level, param.Choices); err == nil {
				level = choice
			}
		case n.Kind != tomltree.Text || shown[n.Text] == "":
			level = word(r.value(param, n, r.dir))
		}
		chosen = append(chosen, level)
		if !r.overridden[param.Name] && !known[level] {
			r.check(n, suggest.Unknown("level of "+param.Name, level, levels))
			break
		}
	}
	return chosen
}
