package lrm

import (
	"context"
	"math"
)

// A countForecast replays a cluster on which every request has its nodes to itself, since each asks for more
// memory than any leaves spare. Which nodes those are then makes no difference, so it only counts the empty ones.
type countForecast struct {
	timeline
	shape Shape
	// mostSpare is below leastMemory, which is that of the requests that have waited.
	mostSpare, leastMemory int

	empty   int
	waiting queue
	runs    []countedRun
	// empties has the empty nodes at every instant.
	empties []int
}

// A countedRun is a request that has started. Only one of the replay has a lane, from whose head it came.
type countedRun struct{ nodes, lane int32 }

func (f *countForecast) restart(now float64, c *Cluster, mostSpare, leastMemory int) {
	f.timeline.restart(now, c.byEnd)
	f.shape = c.shape
	f.mostSpare, f.leastMemory = mostSpare, leastMemory
	f.empty = c.free.empty
	f.waiting.copyFrom(&c.waiting)
	f.empties = f.empties[:0]
	f.runs = f.runs[:0]
	for _, r := range c.byEnd {
		f.runs = append(f.runs, countedRun{nodes: int32(len(r.Shares))})
	}
}

func (f *countForecast) answers(now float64, memory int) bool {
	return f.catchUp(now) && memory > f.mostSpare
}

func (f *countForecast) start(ctx context.Context, k kind, _ int, limit float64) float64 {
	if known := f.firstWithRoom(f.empties, k.nodes); known < len(f.instants) {
		return f.instants[known].time
	}
	for f.goesOnBy(limit) && f.isWanted(ctx) {
		for _, e := range f.advance() {
			f.empty += int(f.runs[e.run].nodes)
		}
		f.completeInstant()
		if f.empty >= k.nodes {
			return f.time
		}
	}
	return math.Inf(1)
}

// completeInstant starts what fits, and notes how the replay then stands.
func (f *countForecast) completeInstant() {
	for f.empty > 0 {
		lane := f.waiting.oldestWithin(f.empty)
		if lane < 0 {
			break
		}
		l := &f.waiting.lanes[lane]
		f.begin(l.entries[l.head].walltime)
		l.head++
		f.empty -= l.nodes
		f.runs = append(f.runs, countedRun{int32(l.nodes), int32(lane)})
	}
	f.noteInstant()
	f.empties = append(f.empties, f.empty)
}

func (f *countForecast) admit(now float64, r *Request, k kind) bool {
	f.mostSpare = max(f.mostSpare, f.shape.spare(k.packing, r.Memory))
	f.leastMemory = min(f.leastMemory, r.Memory)
	if !f.answers(now, f.leastMemory) || f.time == now {
		return false
	}
	f.waiting.add(r, k)
	if start := f.firstWithRoom(f.empties, k.nodes); start < len(f.instants) {
		f.reopen(start)
		f.completeInstant()
	}
	return true
}

// reopen undoes all that came after the starts of an instant, and leaves that to be completed again.
func (f *countForecast) reopen(i int) {
	kept := f.instants[i].runs
	for _, undone := range f.runs[kept:] {
		f.waiting.lanes[undone.lane].head--
	}
	f.runs = f.runs[:kept]
	f.empty = f.empties[i]
	f.empties = f.empties[:i]
	f.rewind(i)
}
