package plans

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// A PlanName is what a spec calls a metric, a level, or a combination of levels. It is no part of a run's id.
type PlanName struct {
	Name   string `json:"name"`
	Metric string `json:"metric,omitempty"`
	// Levels has one level of each of its parameters, as PlanParam.Level writes it.
	Levels map[string]string `json:"levels,omitempty"`
}

// MetricName is the spec's name for a metric, or "".
func (p *Plan) MetricName(metric string) string {
	for _, name := range p.Names {
		if name.Metric == metric {
			return name.Name
		}
	}
	return ""
}

// A Namer gives a plan's levels as people are to read them.
type Namer struct {
	plan  *Plan
	names []LevelName
	// short has, by parameter, the short form of each file or list.
	short []map[string]string
}

// A LevelName is the name of a level or of a combination, with its parameters looked up.
type LevelName struct {
	PlanName
	// Params are its swept parameters in the spec's order, or its fixed ones if it has no other.
	// It is shown in place of the first.
	Params []int
}

// Namer returns the plan's namer. The plan's names must not change afterwards.
func (p *Plan) Namer() *Namer {
	n := &Namer{plan: p, names: LevelNames(p), short: make([]map[string]string, len(p.Params))}
	for i, param := range p.Params {
		if param.Kind != simcore.KindFile && param.Kind != simcore.KindData {
			continue
		}
		var levels []string
		seen := map[simcore.Value]bool{}
		for _, scenario := range p.Scenarios {
			value := scenario.Values[i]
			if value.IsSet() && !seen[value] {
				seen[value] = true
				levels = append(levels, value.String())
			}
		}
		if param.Kind == simcore.KindFile {
			n.short[i] = Stems(levels)
		} else {
			n.short[i] = DataNames(param.Name, levels)
		}
	}
	return n
}

// LevelNames returns the plan's names of levels, those that combine more parameters first.
func LevelNames(p *Plan) (names []LevelName) {
	for _, name := range p.Names {
		var all []int
		for _, param := range slices.Sorted(maps.Keys(name.Levels)) {
			all = append(all, p.ParamIndex(param))
		}
		if all == nil || slices.Contains(all, -1) {
			continue
		}
		swept := slices.DeleteFunc(p.Swept(), func(i int) bool { return !slices.Contains(all, i) })
		if len(swept) == 0 {
			swept = all
		}
		names = append(names, LevelName{name, swept})
	}
	slices.SortStableFunc(names, func(a, b LevelName) int { return len(b.Levels) - len(a.Levels) })
	return names
}

// Links returns the parameters that some name combines with this one, itself among them.
func (n *Namer) Links(param int) (linked []int) {
	for _, name := range n.names {
		if slices.Contains(name.Params, param) {
			linked = append(linked, name.Params...)
		}
	}
	return linked
}

// Level is the spec's name for a scenario's level, or for the widest combination that begins with it, and else its short form.
// Only combinations of the parameters among count, if any are given. named lists the parameters that a name stands for.
func (n *Namer) Level(scenario, param int, among ...int) (text string, named []int) {
	outside := func(p int) bool { return among != nil && !slices.Contains(among, p) }
	for _, name := range n.names {
		if name.Params[0] == param && n.has(scenario, name.Levels) && !slices.ContainsFunc(name.Params, outside) {
			return name.Name, name.Params
		}
	}
	level := n.plan.Params[param].Level(n.plan.Scenarios[scenario].Values[param])
	return cmp.Or(n.short[param][level], level), nil
}

func (n *Namer) has(scenario int, levels map[string]string) bool {
	for name, level := range levels {
		p := n.plan.ParamIndex(name)
		if n.plan.Params[p].Level(n.plan.Scenarios[scenario].Values[p]) != level {
			return false
		}
	}
	return true
}

var (
	extensions = lazy.Regexp(`(?i)(\.[a-z][a-z0-9]{0,9})?(\.(gz|bz2|xz|zst))?$`)
	// archiveVersion is how the Parallel Workloads Archive ends a log's name, as in KTH-SP2-1996-2.1-cln.
	archiveVersion = lazy.Regexp(`-(19|20)\d\d-\d+(\.\d+)?(-cln)?$`)
)

// Stems maps each path to the shortest of these that no other path has too: its
// stem without an archive's version, its stem, its file's name, and the whole path.
func Stems(paths []string) map[string]string {
	forms := func(path string) []string {
		base := filepath.Base(path)
		stem := extensions().ReplaceAllString(base, "")
		return slices.Compact([]string{archiveVersion().ReplaceAllString(stem, ""), stem, base, path})
	}
	uses := map[string]int{}
	for _, path := range paths {
		for _, form := range forms(path) {
			uses[form]++
		}
	}
	stems := map[string]string{}
	for _, path := range paths {
		stems[path] = path
		for _, form := range slices.Backward(forms(path)) {
			if form != "" && uses[form] == 1 {
				stems[path] = form
			}
		}
	}
	return stems
}
