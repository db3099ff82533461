package ems

import (
	"context"

	"github.com/gridsweep/gridsweep/simcore"
)

// usage is one cluster's part of eq 13 to 16. Each tally's value is in nodes, averaged over time.
type usage struct {
	*cluster
	// memory sums eq 14 over the nodes, and processors eq 16.
	memory, processors, busy *simcore.Tally

	busyNodes int
	since     float64
	// First fit leaves no node unused before a used one, so the nodes ever used are the first so many.
	everUsed int
}

func newUsage(s *scenario, c *cluster) *usage {
	u := &usage{cluster: c, memory: s.newTally(), processors: s.newTally(), busy: s.newTally()}
	u.memory.Spread(0, s.workload.horizon, 0, 1)
	u.processors.Spread(0, s.workload.horizon, 0, 1)
	return u
}

// change notes how many nodes are busy from now on.
func (u *usage) change(now float64, busyNodes int) {
	u.busy.Spread(u.since, now, float64(u.busyNodes), 1)
	u.since, u.busyNodes = now, busyNodes
}

// utilization is eq 13 or 15: the sum over a cluster's nodes, divided by the nodes used.
func utilization(sum, nodesUsed float64) float64 { return sum / nodesUsed }

// addUtilization averages the clusters in each bin by their node counts. A cluster with no node used has no utilisation, and no weight.
func (a *accounts) addUtilization(ctx context.Context, result *simcore.Result) {
	for _, resource := range []struct {
		name string
		of   func(*usage) *simcore.Tally
	}{
		{"memory_utilization", func(u *usage) *simcore.Tally { return u.memory }},
		{"processor_utilization", func(u *usage) *simcore.Tally { return u.processors }},
	} {
		fitted, plain := a.newTally(), a.newTally()
		for _, u := range a.usage {
			if ctx.Err() != nil {
				return
			}
			u.change(a.workload.horizon, u.busyNodes)
			used, busy := resource.of(u).Series(), u.busy.Series()
			for i, time := range used.Time {
				weight := float64(u.Nodes) * used.Weight[i]
				if busy.Value[i] > 0 {
					fitted.Add(time, weight*min(1, utilization(used.Value[i], busy.Value[i])), weight)
				}
				if u.everUsed > 0 {
					plain.Add(time, weight*utilization(used.Value[i], float64(u.everUsed)), weight)
				}
			}
		}
		result.AddSeries(resource.name, fitted)
		result.AddSeries("plain_"+resource.name, plain)
	}
}
