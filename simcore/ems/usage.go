package ems

import (
	"context"

	"github.com/gridsweep/gridsweep/simcore"
)

// usage is one cluster's part of eq 13 to 16.
type usage struct {
	*cluster
	// bins are in node-seconds, and busy in nodes.
	bins []use
	busy *simcore.Tally

	busyNodes int
	since     float64
	// First fit leaves no node unused before a used one, so the nodes ever used are the first so many.
	everUsed int
}

// A use is eq 14 and eq 16, each summed over a cluster's nodes.
type use struct{ memory, processors float64 }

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
		of   func(use) float64
	}{
		{"memory_utilization", func(u use) float64 { return u.memory }},
		{"processor_utilization", func(u use) float64 { return u.processors }},
	} {
		fitted, plain := a.newTally(), a.newTally()
		for _, u := range a.usage {
			if ctx.Err() != nil {
				return
			}
			u.change(a.workload.horizon, u.busyNodes)
			busy := u.busy.Series()
			for i, time := range busy.Time {
				used, weight := resource.of(u.bins[i])/a.length(i), float64(u.Nodes)*a.length(i)
				if busy.Value[i] > 0 {
					fitted.Add(time, weight*min(1, utilization(used, busy.Value[i])), weight)
				}
				if u.everUsed > 0 {
					plain.Add(time, weight*utilization(used, float64(u.everUsed)), weight)
				}
			}
		}
		result.AddSeries(resource.name, fitted)
		result.AddSeries("plain_"+resource.name, plain)
	}
}
