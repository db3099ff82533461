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
	prices  *priceList
	frames  []mesh.PackedFrame
	cliques [][]mesh.Stretch

	// frame is that of the regrid which the run has reached.
	regrid  int
	frame   *mesh.Frame
	current layout.Layout
}

func (p policy) newBalancer(a *application, g grid, cliques [][]mesh.Stretch, prices *priceList) *balancer {
	return &balancer{
		policy: p, planner: layout.NewPlanner(a.mesh, a.sitesFor(g)), prices: prices,
		frames: a.mesh.Frames, cliques: cliques, frame: new(mesh.Frame),
	}
}

func (b *balancer) reach(regrid int) {
	b.regrid = regrid
	b.frames[regrid].Unpack(b.frame)
}

func (b *balancer) goal() layout.Goal {
	return layout.Goal{
		Frame: b.frame, Cliques: b.cliques[b.regrid], Pipeline: b.pipeline,
		Partitioner: b.partitioner, BisectAbove: b.bisectAbove,
	}
}

// A plan is a layout that has been priced but not yet taken.
type plan struct {
	layout layout.Layout
	cost   layout.Cost
}

func (b *balancer) price(l layout.Layout) plan {
	s := step{b.regrid, b.planner.Checksum(l)}
	cost, isListed := b.prices.get(s)
	if !isListed {
		cost = b.planner.Step(l, b.frame, b.pageTime)
		b.prices.put(s, cost, 1)
	}
	return plan{l, cost}
}

func (b *balancer) partition(held []int) plan {
	return b.price(b.planner.Partition(held, b.goal()))
}

// take makes a plan the current one. The data start where the first plan wants them.
func (b *balancer) take(p plan, a action) interval {
	taken := interval{action: a, held: p.layout.Held, cost: p.cost, steps: b.frame.Steps}
	if b.current.Segments == nil {
		taken.action = placed
	} else if a != kept {
		taken.migration = b.planner.Migration(b.current, p.layout, b.frame)
	}
	b.current = p.layout
	return taken
}

// balance is section 3.2: on the processors already held, it repartitions each group whose LIF is above γ.
func (b *balancer) balance() interval {
	lif := layout.OverMean
	if b.literal {
		lif = layout.OverSum
	}
	between, within := b.planner.Imbalances(b.current, b.frame, lif)
	if between > b.gamma {
		return b.take(b.partition(b.current.Held), repartitioned)
	}
	uneven := make([]bool, len(within))
	for s := range within {
		uneven[s] = within[s] > b.gamma
	}
	if slices.Contains(uneven, true) {
		return b.take(b.price(b.planner.Rebalance(b.current, uneven, b.goal())), rebalanced)
	}
	return b.take(b.price(b.current), kept)
}
