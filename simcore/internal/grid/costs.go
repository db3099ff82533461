package grid

import (
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore/internal/formula"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
)

// This file has a loop of its own for each ready-made routing that reads the sites' load. A formula.Table would make
// a pass over the sites for each variable and each operation, which on a hundred sites takes half of the run.
//
// Each of these formulas is a cost with a minus sign before it. No cost is negative,
// so the bits of costs are in the same order as they are, and the least takes no branch.

// A costLoop gives each candidate a number, and returns the least. The candidates that have it are those of the least cost.
type costLoop func(costs []uint64, views []view, candidates []int, task *sched.Task, q question) (least uint64)

// costLoopFor returns nil for any other formula.
func costLoopFor(f *formula.Formula, sites []Site) costLoop {
	fastest := findReady
	if slices.ContainsFunc(sites, func(s Site) bool { return s.Speed != sites[0].Speed }) {
		fastest = predictFinishes
	}
	for name, loop := range map[string]costLoop{"shortest-queue": countJobs, "least-backlog": measureBacklogs, "fastest": fastest} {
		if ready, _ := formula.Routing.Parse(name, nil); f.Canonical() == ready.Canonical() {
			return loop
		}
	}
	return nil
}

func countJobs(costs []uint64, views []view, candidates []int, _ *sched.Task, _ question) uint64 {
	least := uint64(math.MaxUint64)
	for i, site := range candidates {
		costs[i] = uint64(views[site].jobs)
		least = min(least, costs[i])
	}
	return least
}

func measureBacklogs(costs []uint64, views []view, candidates []int, _ *sched.Task, q question) uint64 {
	least := uint64(math.MaxUint64)
	for i, site := range candidates {
		costs[i] = math.Float64bits(views[site].backlogFor(q))
		least = min(least, costs[i])
	}
	return least
}

// findReady is predictFinishes for sites of one speed. Mostly some could start the job at once, and then just those tie for the least cost.
func findReady(costs []uint64, views []view, candidates []int, task *sched.Task, q question) uint64 {
	least, until := uint64(1), uint64(math.MaxUint64)
	for i, site := range candidates {
		v := &views[site]
		cost := uint64(0)
		if q.size > v.ready {
			cost = 1
		}
		costs[i] = cost
		least &= cost
		until = min(until, math.Float64bits(v.readyUntil))
	}
	// A site with a wait would tie too if a delay hid that wait, or if rounding lost it beside the job's length.
	length := task.Job().Estimate / views[0].speed
	anyWaitCounts := q.delay == 0 && length < q.time/2
	if least == 0 && anyWaitCounts && q.time < math.Float64frombits(until) {
		return 0
	}
	return predictFinishes(costs, views, candidates, task, q)
}

// predictFinishes searches the sites' forecasts only if the least of their lower bounds may be too low.
// The lowest bit of each cost says that it is exact, so that a mere bound comes before an exact cost that equals it.
func predictFinishes(costs []uint64, views []view, candidates []int, task *sched.Task, q question) uint64 {
	remaining := max(0, task.Job().Estimate-task.Done)
	least := uint64(math.MaxUint64)
	for i, site := range candidates {
		v := &views[site]
		start, isExact := v.forecast.Bound(q.size)
		cost := math.Float64bits(q.waitUntil(start)+remaining/v.speed) << 1
		if isExact {
			cost |= 1
		}
		costs[i] = cost
		least = min(least, cost)
	}
	if least&1 == 1 {
		return least
	}
	least = math.MaxUint64
	for i, site := range candidates {
		if v := &views[site]; costs[i] <= least {
			costs[i] = math.Float64bits(v.startFor(q)+remaining/v.speed)<<1 | 1
			least = min(least, costs[i])
		}
	}
	return least
}
