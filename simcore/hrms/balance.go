package hrms

import (
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/hrms/internal/layout"
	"github.com/gridsweep/gridsweep/simcore/hrms/internal/mesh"
)

// An action is what was done to the layout at a regrid.
type action int

const (
	kept action = iota
	placed
	rebalanced
	repartitioned
	rescheduled
)

// actionNames are as the record regrids has them.
var actionNames = [...]string{
	kept: "none", placed: "start", rebalanced: "within_sites", repartitioned: "between_sites", rescheduled: "reschedule",
}

// An interval is the time from one regrid to the next.
type interval struct {
	action    action
	held      []int   // processors at each site
	migration float64 // s
	// cost is of one of the steps.
	cost  layout.Cost
	steps float64
}

func (i interval) duration() float64 { return i.migration + i.steps*i.cost.Time() }

// A policy is how a scheme balances its load, and what paging costs it.
type policy struct {
	gamma       float64
	literal     bool // The load imbalance factor divides by the sum, as equation 4 is written.
	pipeline    bool
	partitioner layout.Partitioner
	bisectAbove float64
	// pageTime is the seconds in each step for a cell that does not fit in memory.
	pageTime float64
}

// newPolicy prices a cell beyond memory at one write and one read in each step. Without ALOC that is multiplied by thrashing.
func newPolicy(params simcore.Params, a *application, outOfCore bool) policy {
	p := policy{
		gamma: params["gamma"].Float(), literal: params["lif"].String() == "sum",
		pageTime: 2 * a.cellBytes / (params["disk_bandwidth"].Float() * megabyte),
	}
	if !outOfCore {
		p.pageTime *= params["thrashing"].Float()
	}
	return p
}

// A balancer carries the layout of one run from regrid to regrid.
type balancer struct {
	policy
	planner *layout.Planner
	frames  []mesh.Frame
	cliques [][]mesh.Stretch
	current layout.Layout
}

func (p policy) newBalancer(a *application, g grid, cliques [][]mesh.Stretch) *balancer {
	return &balancer{policy: p, planner: layout.NewPlanner(a.mesh, a.sitesFor(g)), frames: a.mesh.Frames, cliques: cliques}
}

func (b *balancer) goal(regrid int) layout.Goal {
	return layout.Goal{
		Frame: &b.frames[regrid], Cliques: b.cliques[regrid], Pipeline: b.pipeline,
		Partitioner: b.partitioner, BisectAbove: b.bisectAbove,
	}
}

// A plan is a layout that has been priced but not yet taken.
type plan struct {
	layout layout.Layout
	cost   layout.Cost
}

func (b *balancer) price(regrid int, l layout.Layout) plan {
	return plan{l, b.planner.Step(l, &b.frames[regrid], b.pageTime)}
}

func (b *balancer) partition(regrid int, held []int) plan {
	return b.price(regrid, b.planner.Partition(held, b.goal(regrid)))
}

// take makes a plan the current one. The data start where the first plan wants them.
func (b *balancer) take(regrid int, p plan, a action) interval {
	frame := &b.frames[regrid]
	taken := interval{action: a, held: p.layout.Held, cost: p.cost, steps: frame.Steps}
	if b.current.Segments == nil {
		taken.action = placed
	} else if a != kept {
		taken.migration = b.planner.Migration(b.current, p.layout, frame)
	}
	b.current = p.layout
	return taken
}

// balance is section 3.2: on the processors already held, it repartitions each group whose LIF is above γ.
func (b *balancer) balance(regrid int) interval {
	lif := layout.OverMean
	if b.literal {
		lif = layout.OverSum
	}
	between, within := b.planner.Imbalances(b.current, &b.frames[regrid], lif)
	if between > b.gamma {
		return b.take(regrid, b.partition(regrid, b.current.Held), repartitioned)
	}
	uneven := make([]bool, len(within))
	for s := range within {
		uneven[s] = within[s] > b.gamma
	}
	if slices.Contains(uneven, true) {
		return b.take(regrid, b.price(regrid, b.planner.Rebalance(b.current, uneven, b.goal(regrid))), rebalanced)
	}
	return b.take(regrid, b.price(regrid, b.current), kept)
}
