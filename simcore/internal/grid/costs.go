package grid

import (
	"math"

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
func costLoopFor(f *formula.Formula) costLoop {
	for name, loop := range map[string]costLoop{"shortest-queue": countJobs, "least-backlog": measureBacklogs, "fastest": predictFinishes} {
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
