package simcore

import (
	"fmt"
	"math"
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
	time    float64
	order   uint64
	payload E
}

func (e *event[E]) before(other *event[E]) bool {
	return e.time < other.time || e.time == other.time && e.order < other.order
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
	return q.heap[0].time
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
	added := event[E]{time, q.scheduled, payload}
	q.scheduled++
	q.heap = append(q.heap, added)
	hole := len(q.heap) - 1
	// The new event has the highest order, so it passes only strictly later ones.
	for hole > 0 && time < q.heap[(hole-1)/2].time {
		q.heap[hole] = q.heap[(hole-1)/2]
		hole = (hole - 1) / 2
	}
	q.heap[hole] = added
}

// Next takes the earliest event and moves the clock to it. It reports false if there is none.
func (q *Events[E]) Next() (payload E, ok bool) {
	if len(q.heap) == 0 {
		return payload, false
	}
	q.now, payload = q.heap[0].time, q.heap[0].payload
	n := len(q.heap) - 1
	last := q.heap[n]
	q.heap[n] = event[E]{}
	heap := q.heap[:n]
	q.heap = heap
	if n == 0 {
		return payload, true
	}
	hole := 0
	for child := 1; child < n; child = 2*hole + 1 {
		if child+1 < n && heap[child+1].before(&heap[child]) {
			child++
		}
		if !heap[child].before(&last) {
			break
		}
		heap[hole] = heap[child]
		hole = child
	}
	heap[hole] = last
	return payload, true
}
