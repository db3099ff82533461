package spec

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/simcore"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/harness/internal/tomltree"
	"github.com/gridsweep/gridsweep/results"
)

const maxNameLength = 100

// readNames reads what each name stands for: NAME = "metric", or NAME = {parameter = level, ...}.
func (r *resolver) readNames() {
	for _, n := range r.entries(r.root.Get("names")) {
		name := results.PlanName{Name: n.Key}
		if strings.TrimSpace(n.Key) == "" || len(n.Key) > maxNameLength {
			r.fail(n, "a name needs from 1 to %d characters", maxNameLength)
		}
		if n.IsScalar() {
			name.Metric = r.metrics(n, false)[0]
		} else {
			name.Levels = r.namedLevels(n)
		}
		for _, earlier := range r.Analysis.Names {
			if earlier.Metric == name.Metric && maps.Equal(earlier.Levels, name.Levels) {
				r.fail(n, "%q and %q name the same thing", earlier.Name, name.Name)
			}
		}
		r.Analysis.Names = append(r.Analysis.Names, name)
	}
}

func (r *resolver) namedLevels(n *tomltree.Node) map[string]string {
	levels := map[string]string{}
	for param, given := range r.selector(n) {
		if len(given) > 1 {
			r.fail(n, "the name %q takes one level of %s", n.Key, param)
		}
		levels[param] = given[0]
	}
	if len(levels) == 0 {
		r.fail(n, `the name %q needs a metric or some levels, as in {policy = "easy"}`, n.Key)
	}
	return levels
}

// named reads a name of levels that stands in place of a selector.
func (r *resolver) named(n *tomltree.Node) analysis.Selector {
	var known []string
	for _, name := range r.Analysis.Names {
		if name.Levels != nil && name.Name == n.Text {
			return SelectorOf(name)
		}
		if name.Levels != nil {
			known = append(known, name.Name)
		}
	}
	if known == nil {
		r.fail(n, "%s must be a table, not %s", n.Key, n.Describe())
	} else {
		r.check(n, suggest.Unknown("name", n.Text, known))
	}
	return nil
}

// SelectorOf picks the scenarios that have a name.
func SelectorOf(name results.PlanName) analysis.Selector {
	selector := analysis.Selector{}
	for param, level := range name.Levels {
		selector[param] = []string{level}
	}
	return selector
}

// ShownLevels maps the short names that figures and tables give to a parameter's files or data back to those levels.
func ShownLevels(param string, kind simcore.Kind, levels []string) map[string]string {
	if kind == simcore.KindFile {
		return fileLevels(levels)
	}
	named := map[string]string{}
	if kind == simcore.KindData {
		for level, name := range results.DataNames(param, levels) {
			named[name] = level
		}
	}
	return named
}

// fileLevels maps each way to name a level of a file parameter to that level: as it is, by its file's name, or by its stem.
// A name that fits several levels maps to "".
func fileLevels(levels []string) map[string]string {
	named := map[string]string{}
	for level, stem := range results.Stems(slices.Compact(slices.Sorted(slices.Values(levels)))) {
		for _, name := range slices.Compact([]string{stem, filepath.Base(level)}) {
			if _, taken := named[name]; taken {
				named[name] = ""
			} else {
				named[name] = level
			}
		}
	}
	for _, level := range levels {
		named[level] = level
	}
	return named
}
