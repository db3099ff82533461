package sched

import "math"

// landmarks remembers the reservations of a few jobs during one walk over the queue. A job that is at least
// as large and as long as one of those cannot start before it, so the search for its own can begin there.
type landmarks struct {
	marks [12]waiter
	// added counts the marks ever added. A new one overwrites the oldest.
	added int
	// freedFrom is the earliest time at which this walk has freed resources. A mark after that is no longer a bound.
	freedFrom float64
}

func (l *landmarks) reset() {
	l.added = 0
	l.freedFrom = math.Inf(1)
}

// add takes a waiter that is at its earliest place.
func (l *landmarks) add(w *waiter) {
	for i := range min(l.added, len(l.marks)) {
		mark := &l.marks[i]
		if mark.need == w.need && mark.predicted >= w.predicted && mark.reserved <= w.reserved {
			*mark = *w
			return
		}
	}
	l.marks[l.added%len(l.marks)] = *w
	l.added++
}

// bound returns a time, from now on, before which a waiter has no place.
func (l *landmarks) bound(w *waiter, now float64) float64 {
	from := now
	limit := min(w.reserved, l.freedFrom)
	for i := range min(l.added, len(l.marks)) {
		mark := &l.marks[i]
		if mark.reserved > from && mark.reserved <= limit && mark.predicted <= w.predicted && mark.need.Within(w.need) {
			from = mark.reserved
		}
	}
	return from
}
