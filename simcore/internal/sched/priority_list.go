package sched

import (
	"math"
	"math/bits"
	"slices"
)

// A priorityList has the waiting and running jobs of a preemptiveLoop, the highest priority first.
//
// A pass goes down the list and runs each job that fits in what is left. On a deep queue that changes few jobs,
// so the list is cut into segments, each with a summary from which the pass can tell that nothing changes there.
type priorityList struct {
	// There is at least one segment, and none is empty unless it is the only one.
	segments []segment
	// scanned has the segments that the last plan could not skip.
	scanned []*segment
}

// A segment is fewer than segmentSize neighbours in the list.
type segment struct {
	jobs []listedJob
	// current is how the jobs are, and planned how the last scan would have them.
	current, planned allocation
}

// An allocation says which jobs of a segment run. It stands while the higher
// segments leave at least held processors, and fewer than threshold.
type allocation struct {
	// running has bit i set if the job at place i runs, and held is the processors of all those.
	running uint64
	held    int
	// threshold is a lower bound on the processors with which a waiting job would fit. 0 forces a scan.
	threshold int
}

type listedJob struct {
	priority float64
	id, size int32
}

// segmentSize is the number of bits in allocation.running.
const segmentSize = 64

func (j *listedJob) isAhead(other listedJob) bool {
	return j.priority > other.priority || j.priority == other.priority && j.id < other.id
}

func (l *priorityList) reset() { l.segments = append(l.segments[:0], segment{}) }

// find returns the index of the segment that has a job, or would have it.
func (l *priorityList) find(job listedJob) int {
	low, high := 0, len(l.segments)-1
	for low < high {
		middle := (low + high) / 2
		if jobs := l.segments[middle].jobs; jobs[len(jobs)-1].isAhead(job) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

func (l *priorityList) add(job listedJob, isRunning bool) {
	i := l.find(job)
	s := &l.segments[i]
	s.jobs = append(s.jobs, job)
	jobs, place := s.jobs, len(s.jobs)-1
	for ; place > 0 && !jobs[place-1].isAhead(job); place-- {
		jobs[place] = jobs[place-1]
	}
	jobs[place] = job
	// The bits from that place on move up with their jobs.
	a := &s.current
	a.running = a.running&(1<<place-1) | a.running>>place<<(place+1)
	if isRunning {
		a.running |= 1 << place
		a.held += int(job.size)
	} else {
		a.threshold = 0
	}
	if len(jobs) == segmentSize {
		const half = segmentSize / 2
		l.segments = slices.Replace(l.segments, i, i+1, newSegment(jobs[:half], a.running%(1<<half)), newSegment(jobs[half:], a.running>>half))
	}
}

// newSegment copies the jobs. The next pass will scan it.
func newSegment(jobs []listedJob, running uint64) segment {
	s := segment{jobs: append(make([]listedJob, 0, segmentSize), jobs...), current: allocation{running: running}}
	for place := range setBits(running) {
		s.current.held += int(jobs[place].size)
	}
	return s
}

// remove takes out a running job, which has the priority with which it was added.
func (l *priorityList) remove(job listedJob) {
	i := l.find(job)
	s := &l.segments[i]
	jobs, place := s.jobs, len(s.jobs)-1
	// One loop from the end both finds the job and closes the gap.
	for lifted := jobs[place]; lifted.id != job.id; {
		place--
		lifted, jobs[place] = jobs[place], lifted
	}
	s.jobs = jobs[:len(jobs)-1]
	a := &s.current
	// The bits above that place move down with their jobs.
	a.running = a.running&(1<<place-1) | a.running>>(place+1)<<place
	a.held -= int(job.size)
	// A waiting job below it now has that much more room.
	a.threshold -= int(job.size)
	switch {
	case len(s.jobs) == 0 && len(l.segments) > 1:
		l.segments = slices.Delete(l.segments, i, i+1)
	case i > 0 && len(l.segments[i-1].jobs)+len(s.jobs) <= segmentSize/2:
		above := &l.segments[i-1]
		joined := newSegment(append(above.jobs, s.jobs...), above.current.running|a.running<<len(above.jobs))
		l.segments = slices.Replace(l.segments, i-1, i+1, joined)
	}
}

// plan finds which jobs should run on so many processors, and leaves the segments in which that may differ in scanned.
func (l *priorityList) plan(processors int) {
	l.scanned = l.scanned[:0]
	for i := range l.segments {
		s := &l.segments[i]
		if s.current.held <= processors && processors < s.current.threshold {
			processors -= s.current.held
			continue
		}
		s.scan(processors)
		processors -= s.planned.held
		l.scanned = append(l.scanned, s)
	}
}

// scan plans a segment for the processors that the higher ones leave. Whether a job fits is hard to predict, so the loop has no branch.
// Inlined in plan, it would run out of registers.
//
//go:noinline
func (s *segment) scan(processors int) {
	left, running, bit := processors, uint64(0), uint64(1)
	// margin is how many more processors there could be with no further job fitting.
	margin := uint(math.MaxInt32)
	for i := range s.jobs {
		rest := left - int(s.jobs[i].size)
		// For a job that fits this is negative, and so huge as a uint.
		margin = min(margin, uint(-rest-1))
		if rest >= 0 {
			left = rest
			running |= bit
		}
		bit <<= 1
	}
	s.planned = allocation{running: running, held: processors - left, threshold: processors + int(margin) + 1}
}

// stopping and starting have a bit for each job that the plan stops, or starts.
func (s *segment) stopping() uint64 { return s.current.running &^ s.planned.running }
func (s *segment) starting() uint64 { return s.planned.running &^ s.current.running }

// setBits yields the places of the bits that are set, the lowest first.
func setBits(set uint64) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		for set != 0 && yield(bits.TrailingZeros64(set)) {
			set &= set - 1
		}
	}
}
