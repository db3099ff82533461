package sched

import (
	"math"
	"slices"
	"sort"
)

// This file is what a machine of a grid tells the router. It all comes from the Cluster, so none of it shows the future.

// Occupancy counts the jobs that wait, are held or run, and the processors that are neither held nor asked for by this instant's submissions.
func (s *Simulation) Occupancy() (jobs, free int) {
	return s.cluster.waitingCount + s.holds.count + s.runningCount, max(0, s.cluster.free.Processors-s.incoming)
}

// A Backlog is the processor-seconds that are expected of a machine's jobs. It falls at a steady pace for a while.
type Backlog struct {
	work, time, pace float64
	// Until is the end of that while, unless the machine has an instant sooner.
	Until float64
}

// At is the backlog at a time up to Until.
func (b *Backlog) At(time float64) float64 { return later(0, b.work-b.pace*(time-b.time)) }

// Backlog is that at a time before the machine's next instant. It counts the time until failed nodes are repaired, where that is known.
// without is nil, or a waiting job to leave out.
func (s *Simulation) Backlog(time float64, without *Task) Backlog {
	c := &s.cluster
	b := Backlog{work: c.waitingWork + s.holds.work, time: time, Until: math.Inf(1)}
	if without != nil {
		j := &c.jobs[without.id]
		b.work -= float64(j.need.Processors) * j.predicted
	}
	for _, next := range c.settle() {
		if next.time > time && next.time < unknownRepair {
			b.work += float64(next.freed.Processors) * (next.time - time)
			b.pace += float64(next.freed.Processors)
			b.Until = next.time
		}
	}
	return b
}

// A Forecast says when a machine would start one more job, if all kept to their predictions and none passed another.
// It counts only processors.
type Forecast struct {
	// first is at the start of the last waiting job. The later ones rise in time and in free processors.
	first vacancy
	// second is the start of a job that is just too large for first.
	second float64
	later  []vacancy
}

type vacancy struct {
	time       float64
	processors int
}

// Start returns the start of a job of that size, which may be past.
func (f *Forecast) Start(processors int) float64 {
	at := f.first
	for i := 0; at.processors < processors && i < len(f.later); i++ {
		at = f.later[i]
	}
	return at.time
}

// Bound returns a time no later than Start's, and whether it is sure to be the same. Unlike Start it has no branch to mispredict.
func (f *Forecast) Bound(processors int) (time float64, isExact bool) {
	isExact = processors <= f.first.processors
	// The compiler chooses between integers with no branch, but not between floats.
	bits, first := math.Float64bits(f.second), math.Float64bits(f.first.time)
	if isExact {
		bits = first
	}
	return math.Float64frombits(bits), isExact
}

// Ready returns the largest size whose Start is no later than a time, and the first time at which that will be another.
func (f *Forecast) Ready(time float64) (processors int, until float64) {
	at := f.first
	for i := 0; at.time <= time; i++ {
		if i == len(f.later) {
			return math.MaxInt, math.Inf(1)
		}
		processors, at = at.processors, f.later[i]
	}
	return processors, at.time
}

// Forecast fills in f as of the machine's last instant. before is nil, or a waiting job at which the queue is to end.
func (s *Simulation) Forecast(f *Forecast, before *Task) {
	c := &s.cluster
	// ends has what comes free, the latest first.
	ends := s.ends[:0]
	for _, next := range c.settle() {
		ends = append(ends, vacancy{next.time, next.freed.Processors})
	}
	last := len(c.jobs)
	if before != nil {
		last = int(before.id)
	}
	at := vacancy{s.now, c.free.Processors}
	takeNext := func() {
		next := ends[len(ends)-1]
		ends = ends[:len(ends)-1]
		at = vacancy{later(at.time, next.time), at.processors + next.processors}
	}
	for id := c.oldest; id < last; id++ {
		if !c.isWaiting(id) {
			continue
		}
		j := &c.jobs[id]
		for at.processors < j.need.Processors {
			takeNext()
		}
		at.processors -= j.need.Processors
		end := vacancy{at.time + j.predicted, j.need.Processors}
		place := sort.Search(len(ends), func(i int) bool { return ends[i].time <= end.time })
		ends = slices.Insert(ends, place, end)
	}
	f.first, f.later = at, f.later[:0]
	for len(ends) > 0 {
		takeNext()
		f.later = append(f.later, at)
	}
	f.second = f.Start(f.first.processors + 1)
	s.ends = ends
}
