package spec

import (
	"cmp"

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
		if ok {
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
	var files map[string]string
	if param.Kind == simcore.KindFile {
		files = FileLevels(levels)
	}
	for _, n := range items {
		level := cmp.Or(files[n.Text], n.Text)
		if param.Kind != simcore.KindFile {
			level = word(r.value(param, n, r.dir))
		} else if choice, err := suggest.Choose("", level, param.Choices); err == nil {
			level = choice
		}
		chosen = append(chosen, level)
		if !r.overridden[param.Name] && !known[level] {
			r.check(n, suggest.Unknown("level of "+param.Name, level, levels))
			break
		}
	}
	return chosen
}
