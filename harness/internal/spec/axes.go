package spec

import (
	"slices"

	"github.com/gridsweep/gridsweep/harness/internal/tomltree"
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

func (r *resolver) readAxes() {
	for _, n := range r.entries(r.root.Get("sweep")) {
		r.addAxis([]*tomltree.Node{n}, r.listed)
	}
	for _, pair := range r.root.Get("pair").Items() {
		r.addAxis(r.entries(pair), r.listed)
	}
	if r.root.Get("sensitivity") == nil {
		r.readSample()
	}
}

// addAxis makes one axis of the parameters in nodes, less any that a flag has fixed.
func (r *resolver) addAxis(nodes []*tomltree.Node, levels func(simcore.Param, *tomltree.Node) []simcore.Value) {
	var axis Axis
	for _, n := range nodes {
		param, ok := r.take(n)
		if !ok {
			continue
		}
		values := levels(param, n)
		if len(axis.Params) == 0 {
			axis.Levels = make([][]simcore.Value, len(values))
		}
		if len(values) == 0 {
			r.fail(n, "%s has no values", param.Name)
		} else if len(values) != len(axis.Levels) {
			r.fail(n, "%s has %s and %s has %d; paired lists must be equally long",
				param.Name, plural.Count(len(values), "value"), axis.Params[0], len(axis.Levels))
		}
		if r.err != nil {
			return
		}
		axis.Params = append(axis.Params, param.Name)
		for l, value := range values {
			axis.Levels[l] = append(axis.Levels[l], value)
		}
	}
	if len(axis.Params) > 0 {
		// Samples, and what a flag leaves of a pair, can coincide with no slip on the user's part.
		partlyFixed := len(axis.Params) < len(nodes)
		sampled := nodes[0] == r.root.Get("sample").Get(nodes[0].Key)
		r.dropRepeats(&axis, nodes[0], partlyFixed || sampled)
		r.Axes = append(r.Axes, axis)
	}
}

// listed reads a list of values, a single one, or a range.
func (r *resolver) listed(param simcore.Param, n *tomltree.Node) []simcore.Value {
	if isRange(param, n) {
		return r.stepped(param, n)
	}
	var values []simcore.Value
	for _, item := range n.Items() {
		values = append(values, r.value(param, item, r.dir))
	}
	return values
}

// dropRepeats keeps each level once, since two scenarios would otherwise share their runs.
func (r *resolver) dropRepeats(axis *Axis, n *tomltree.Node, quietly bool) {
	first := map[string][]simcore.Value{}
	axis.Levels = slices.DeleteFunc(axis.Levels, func(level []simcore.Value) bool {
		key := ""
		for _, value := range level {
			if file, ok := value.File(); ok {
				key += file.SHA256 + "\x00"
			} else {
				key += value.String() + "\x00"
			}
		}
		earlier, repeated := first[key]
		switch {
		case !repeated:
			first[key] = level
		case quietly:
		case earlier[0].String() != level[0].String():
			r.fail(n, "%s and %s have the same content", earlier[0], level[0])
		default:
			r.fail(n, "%s has the value %.80q twice", n.Key, level[0].String())
		}
		return repeated
	})
}

// checkSize multiplies in floating point, which cannot overflow here.
func (r *resolver) checkSize() {
	scenarios, runs := r.sizeOfEach()
	at := r.root
	if scenarios > maxScenarios {
		r.fail(at, "the plan has %.0f scenarios, past the limit of %d", scenarios, maxScenarios)
	}
	for _, axis := range r.Axes {
		scenarios *= float64(len(axis.Levels))
		runs *= float64(len(axis.Levels))
		at = &tomltree.Node{Place: r.Places[axis.Params[0]]}
		if scenarios > maxScenarios {
			r.fail(at, "with %s the plan has %.0f scenarios, past the limit of %d", axis.Params[0], scenarios, maxScenarios)
		}
	}
	if runs > MaxRuns {
		r.fail(at, "the plan has %.0f runs (%.0f scenarios of %.0f replications), past the limit of %d",
			runs, scenarios, runs/scenarios, MaxRuns)
	}
}

func (r *resolver) readExclusions() {
	for _, n := range r.root.Get("exclude").Items() {
		if len(r.entries(n)) == 0 {
			r.fail(n, "an empty exclude would leave out every scenario")
		}
		r.Exclude = append(r.Exclude, r.selector(n))
	}
}
