package sched

import "math"

// landmarks remembers where some jobs were placed in one sweep over the queue. A job that needs
// no less, for no shorter, cannot start earlier than such a one, so its search can begin there.
type landmarks struct {
	marks [12]waiter
	// added counts all that were added; the oldest is overwritten.
	added int
	// freedFrom is the earliest time at which the sweep has freed room, and so may have opened a place that was shut.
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
