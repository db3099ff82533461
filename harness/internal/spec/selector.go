package spec

import (
	"slices"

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
		if r.Search != nil && n.Key == r.Search.Stage {
			selector[n.Key] = r.choices(n, "stage", r.Search.stages())
			continue
		}
		param, ok := r.param(n)
		if len(n.Items()) == 0 {
			r.fail(n, "%s has no values", n.Key)
		}
		for _, item := range n.Items() {
			if ok {
				selector[param.Name] = append(selector[param.Name], r.level(param, item))
			}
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

// level reads a value that the parameter must have in some scenario. A flag may
// have taken that scenario away, which is no fault of the spec.
func (r *resolver) level(param simcore.Param, n *tomltree.Node) string {
	word := func(value simcore.Value) string {
		if value.IsSet() {
			return value.String()
		}
		return param.Unset
	}
	var levels []string
	for _, value := range r.levels(param.Name) {
		levels = append(levels, word(value))
	}
	level := FileLevel(param.Kind, n.Text, levels)
	if param.Kind != simcore.KindFile {
		level = word(r.value(param, n, r.dir))
	} else if choice, err := suggest.Choose("", level, param.Choices); err == nil {
		level = choice
	}
	if !r.overridden[param.Name] && !slices.Contains(levels, level) {
		r.check(n, suggest.Unknown("level of "+param.Name, level, levels))
	}
	return level
}
