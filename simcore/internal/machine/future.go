package machine

import (
	"math"
	"slices"
	"sort"
)

// A departure is some nodes that a running job is expected to leave: those in one word of a NodeSet.
type departure struct {
	end       float64
	nodes     uint64
	job, word int32
}

// departures are those from one partition's nodes, the latest first, so that jobs mostly leave near the end.
type departures []departure

// from returns the place of the first that is at a time or before it.
func (d departures) from(time float64) int {
	return sort.Search(len(d), func(i int) bool { return d[i].end <= time })
}

// expect enters a job among the departures of each partition whose nodes it holds.
func (s *State) expect(job int, t *tenancy) {
	for p := range s.departures {
		s.leaving = s.leaving[:0]
		for _, share := range t.shares {
			if !s.m.Partitions[p].Nodes.Has(int(share.Node)) {
				continue
			}
			word := share.Node >> 6
			if len(s.leaving) == 0 || s.leaving[len(s.leaving)-1].word != word {
				s.leaving = append(s.leaving, departure{end: t.end, job: int32(job), word: word})
			}
			s.leaving[len(s.leaving)-1].nodes |= 1 << (share.Node & 63)
		}
		if len(s.leaving) > 0 {
			s.departures[p] = slices.Insert(s.departures[p], s.departures[p].from(t.end), s.leaving...)
			t.partitions = append(t.partitions, p)
		}
	}
}

// forget undoes expect.
func (s *State) forget(job int, t *tenancy) {
	for _, p := range t.partitions {
		list := s.departures[p]
		from := list.from(t.end)
		for list[from].job != int32(job) {
			from++
		}
		to := from
		for to < len(list) && list[to].job == int32(job) {
			to++
		}
		s.departures[p] = slices.Delete(list, from, to)
	}
}

// A future is the views of one partition, from the present on.
type future struct {
	views []view
	// starts has the time from which each view counts.
	starts []float64
	// idleCounts has how many of the partition's nodes are idle in each, or no fewer.
	idleCounts []int
	// isValid holds for one cycle, while the state's count of changes is as given.
	isValid bool
	changes int
}

const (
	// firstSpan is the length of the first span of running jobs' ends, in seconds.
	firstSpan = 30
	// grace is how soon a job that is past its limit is expected to end.
	grace = 1
)

// futureOf returns a partition's views. They go on until the first that is past the plan's last start.
func (p *Plan) futureOf(partition int) *future {
	s := p.s
	f := &p.futures[partition]
	if f.isValid && f.changes == s.changes {
		return f
	}
	f.isValid = true
	f.changes = s.changes
	for i := 1; i < len(f.views); i++ {
		p.spare = append(p.spare, f.views[i].idle, f.views[i].open)
	}
	f.views = append(f.views[:0], s.now())
	f.starts = append(f.starts[:0], p.now)
	f.idleCounts = append(f.idleCounts[:0], s.idle.Len())
	list := s.departures[partition]
	if len(list) == 0 {
		return f
	}
	origin := max(list[len(list)-1].end, p.now+grace)
	// A node is open from its first departure on. The departures from next on have been taken in.
	next := len(list)
	for span := float64(firstSpan); next > 0 && f.starts[len(f.starts)-1] <= p.last; span *= 2 {
		if list[next-1].end >= origin+span {
			continue
		}
		open := p.newSet()
		copy(open, f.views[len(f.views)-1].open)
		for ; next > 0 && list[next-1].end < origin+span; next-- {
			open[list[next-1].word] |= list[next-1].nodes
		}
		f.views = append(f.views, view{list[next].end, p.newSet(), open})
		f.idleCounts = append(f.idleCounts, 0)
		f.starts = append(f.starts, max(list[next].end, origin))
	}
	// A node is idle in a view unless it has a later departure. The views are filled from the last
	// to the first, and later counts the departures that have been taken out so far.
	idle := s.m.Partitions[partition].Nodes
	later := 0
	for k := len(f.views) - 1; k > 0; k-- {
		v := &f.views[k]
		copy(v.idle, idle)
		idle = v.idle
		for ; list[later].end > v.time; later++ {
			idle[list[later].word] &^= list[later].nodes
		}
		f.idleCounts[k] = idle.Len()
	}
	return f
}

// SteadyUntil is the time from which a running job is overdue, so that the views move with the clock. It may be +Inf.
func (p *Plan) SteadyUntil() float64 {
	first := math.Inf(1)
	for _, list := range p.s.departures {
		if len(list) > 0 {
			first = min(first, list[len(list)-1].end-grace)
		}
	}
	return first
}
