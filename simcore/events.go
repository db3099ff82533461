package simcore

import (
	"fmt"
	"math"
	"math/bits"
)

// Events is the kernel: a queue of future events of type E, and the simulated
// clock. Events of one instant come out in the order they were scheduled. The
// zero value is empty, at time 0.
type Events[E any] struct {
	heap      []event[E]
	now       float64
	scheduled uint64
}

type event[E any] struct {
	key
	payload E
}

// A key orders events. Times are never negative, so their bits are in the same order as they are.
type key struct{ timeBits, order uint64 }

// before is 1 or 0. Subtracting the keys as 128-bit numbers needs no branch, which would be mispredicted half the time.
func (k key) before(other key) uint64 {
	_, borrow := bits.Sub64(k.order, other.order, 0)
	_, borrow = bits.Sub64(k.timeBits, other.timeBits, borrow)
	return borrow
}

// Now is the time of the event last taken.
func (q *Events[E]) Now() float64 { return q.now }

// Len is the number of events to come.
func (q *Events[E]) Len() int { return len(q.heap) }

// NextTime is the time of the next event, or +Inf if there is none.
func (q *Events[E]) NextTime() float64 {
	if len(q.heap) == 0 {
		return math.Inf(1)
	}
	return math.Float64frombits(q.heap[0].timeBits)
}

// Reset empties the queue and sets the clock to 0, keeping its memory.
func (q *Events[E]) Reset() {
	clear(q.heap)
	*q = Events[E]{heap: q.heap[:0]}
}

// After schedules an event that long from now.
func (q *Events[E]) After(delay float64, payload E) { q.At(q.now+delay, payload) }

// At schedules an event. It panics if time is in the past or NaN: that is a fault in the model.
func (q *Events[E]) At(time float64, payload E) {
	if !(time >= q.now) {
		panic(fmt.Sprintf("simcore: an event was scheduled for time %v at time %v", time, q.now))
	}
	// Adding zero turns -0 into 0.
	added := event[E]{key{math.Float64bits(time + 0), q.scheduled}, payload}
	q.scheduled++
	q.heap = append(q.heap, added)
	rise(q.heap, uint(len(q.heap)-1), added)
}

// rise puts an event in a hole of the heap, or above it.
func rise[E any](heap []event[E], hole uint, e event[E]) {
	for ; hole > 0 && e.before(heap[(hole-1)/2].key) != 0; hole = (hole - 1) / 2 {
		heap[hole] = heap[(hole-1)/2]
	}
	heap[hole] = e
}

// Next takes the earliest event and moves the clock to it. It reports false if there is none.
func (q *Events[E]) Next() (payload E, ok bool) {
	heap := q.heap
	if len(heap) == 0 {
		return payload, false
	}
	q.now, payload = math.Float64frombits(heap[0].timeBits), heap[0].payload
	// The last event nearly always belongs at the bottom, so the hole goes there first, with one comparison a level.
	n, hole := uint(len(heap)-1), uint(0)
	for child := uint(1); child < n; child = 2*hole + 1 {
		child += uint(heap[child+1].before(heap[child].key))
		heap[hole], hole = heap[child], child
	}
	rise(heap, hole, heap[n])
	heap[n], q.heap = event[E]{}, heap[:n]
	return payload, true
}
