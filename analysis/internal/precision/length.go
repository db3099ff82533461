package precision

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/simcore"
)

const (
	// DefaultStretch is the limit on a run's length where the spec sets none, as a multiple of the length that it asked for.
	DefaultStretch = 100
	// driftStretch is how many times as long runs become when their drift, though small, is too large for the precision.
	driftStretch = 4
)

// lengthen asks for longer runs in each group of partners of which one needs them. The group starts again from the first count.
// It returns the scenarios whose counts must not grow in this stage: those, and the groups that still have runs to come.
func (st *stager) lengthen(baselines map[int]int, beaten map[int]bool) (held map[int]bool) {
	held = map[int]bool{}
	if st.Longest == nil {
		return held
	}
	for _, group := range st.partners(baselines) {
		present, stretch, longest := 0.0, 0, math.Inf(1)
		for _, s := range group {
			present = max(present, st.Summary.Scenarios[s].Length)
			longest = min(longest, st.Longest[s])
			if !beaten[s] {
				stretch = max(stretch, st.stretchOf(s))
			}
		}
		length := min(present*float64(stretch), longest)
		waits := slices.ContainsFunc(group, st.hasRunsToCome)
		for _, s := range group {
			held[s] = waits || length > present
			if !waits && length > present {
				st.Lengths[s] = length
				st.Counts[s] = st.Plan().Replications
			}
		}
	}
	return held
}

// stretchOf is how many times as long a scenario's runs should be for the goal's metrics, or 0 if they are long enough.
func (st *stager) stretchOf(scenario int) int {
	summary := &st.Summary.Scenarios[scenario]
	if st.unsettled(scenario) != "" {
		return summary.Stretch
	}
	for _, estimate := range st.estimates(scenario) {
		// An interval allows for twice the drift, and no number of replications makes that part narrower.
		if 2*math.Abs(estimate.Drift) > st.Relative*math.Abs(estimate.Mean)/2 {
			return driftStretch
		}
	}
	return 0
}

// atLimit says, after a scenario's trouble, that its runs may grow no longer. It is empty if they never might.
func (st *stager) atLimit(scenario int) string {
	if st.Longest == nil || st.Longest[scenario] == 0 {
		return ""
	}
	return fmt.Sprintf(", at the limit of %s = %s; see max_length", st.Plan().Length, simcore.Float(st.Summary.Scenarios[scenario].Length))
}

// partners divides the scenarios into groups that keep one length, so that their replications stay paired. Partners are a scenario
// and its baseline, the rivals of a race, and scenarios that differ in no number and no input file, such as policies at one load.
func (st *stager) partners(baselines map[int]int) (groups [][]int) {
	plan := st.Plan()
	var numeric []string
	for _, param := range plan.Params {
		if param.Axis > 0 && (param.Kind == simcore.KindInt || param.Kind == simcore.KindFloat) {
			numeric = append(numeric, param.Name)
		}
	}
	ties := design.RivalGroups(plan, numeric)
	if st.Racing {
		ties = append(ties, design.RivalGroups(plan, st.Within)...)
	}
	for s, baseline := range baselines {
		ties = append(ties, []int{s, baseline})
	}
	graph := simple.NewUndirectedGraph()
	for s := range plan.Scenarios {
		graph.AddNode(simple.Node(s))
	}
	for _, tie := range ties {
		for _, s := range tie[1:] {
			graph.SetEdge(graph.NewEdge(simple.Node(tie[0]), simple.Node(s)))
		}
	}
	for _, component := range topo.ConnectedComponents(graph) {
		var group []int
		for _, node := range component {
			group = append(group, int(node.ID()))
		}
		groups = append(groups, group)
	}
	return groups
}
