package sched

import (
	"math"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/policy"
)

// ends is a priority queue of what reservations free at each time. It is used in rounds, one for each draft, which have
// mostly the same times. Those that came out in one round are in order for the next, so only new ones need a heap.
type ends struct {
	// known has the last round's times from next on, and then +Inf. Each has what this round frees then, which may be nothing.
	known []step
	next  int
	// places has, under a hash of a time, where that may be in known.
	places [1 << hashBits]int32
	others simcore.Events[policy.Resources]
	// popped has this round's times so far.
	popped []step
	// first is no later than any time in the queue.
	first float64
}

const hashBits = 12

func hashOf(time float64) uint64 {
	return math.Float64bits(time) * 0x9e3779b97f4a7c15 >> (64 - hashBits)
}

// reset begins a round.
func (e *ends) reset() {
	e.known, e.popped = e.popped, e.known[:0]
	e.known = append(e.known, step{time: math.Inf(1)})
	for i := range e.known {
		e.places[hashOf(e.known[i].time)] = int32(i)
	}
	e.next = 0
	e.others.Reset()
	e.first = e.known[0].time
}

// add takes a finite time that is later than any popped in this round.
func (e *ends) add(time float64, freed policy.Resources) {
	if i := int(e.places[hashOf(time)]); i < len(e.known) && e.known[i].time == time {
		e.known[i].free = e.known[i].free.Plus(freed)
		return
	}
	e.others.At(time, freed)
	e.first = sooner(e.first, time)
}

// pop takes out what is freed at first, which must be finite. That may be nothing.
func (e *ends) pop() (freed policy.Resources) {
	if known := &e.known[e.next]; known.time == e.first {
		freed = known.free
		e.next++
	}
	for e.others.NextTime() == e.first {
		other, _ := e.others.Next()
		freed = freed.Plus(other)
	}
	if freed.Processors > 0 {
		e.popped = append(e.popped, step{time: e.first})
	}
	e.first = sooner(e.known[e.next].time, e.others.NextTime())
	return freed
}
