package lrm

import (
	"math"
	"slices"
)

// A queue keeps waiting requests in a lane for each processor count, each in order of arrival.
type queue struct {
	lanes []lane
	added int
	count int
}

type lane struct {
	processors int
	// entries before head have left.
	entries []entry
	head    int
	// least is at most the memory of any entry.
	least int
}

type entry struct {
	memory, order int
	request       *Request
}

func (q *queue) reset(counts []int) {
	*q = queue{lanes: make([]lane, len(counts))}
	for i, processors := range counts {
		q.lanes[i] = lane{processors: processors, least: math.MaxInt}
	}
}

func (q *queue) copyFrom(other *queue) {
	if q.lanes == nil {
		q.lanes = make([]lane, len(other.lanes))
	}
	for i, l := range other.lanes {
		q.lanes[i] = lane{processors: l.processors, entries: append(q.lanes[i].entries[:0], l.entries[l.head:]...), least: l.least}
	}
	q.added, q.count = other.added, other.count
}

func (q *queue) laneOf(processors int) int {
	return slices.IndexFunc(q.lanes, func(l lane) bool { return l.processors == processors })
}

func (q *queue) add(r *Request) {
	l := &q.lanes[q.laneOf(r.Processors)]
	l.entries, l.least = append(l.entries, entry{r.Memory, q.added, r}), min(l.least, r.Memory)
	q.added, q.count = q.added+1, q.count+1
}

// takeFirstFit removes the oldest request that fits, or returns nil.
func (q *queue) takeFirstFit(free *nodes) *Request {
	var best *lane
	place := 0
	for i := 0; i < len(q.lanes) && q.count > 0; i++ {
		l := &q.lanes[i]
		if found := l.first(free.roomFor(l.processors)); found >= 0 && (best == nil || l.entries[found].order < best.entries[place].order) {
			best, place = l, found
		}
	}
	if best == nil {
		return nil
	}
	r := best.entries[place].request
	// What starts is mostly near the head, so the entries before it move.
	copy(best.entries[best.head+1:], best.entries[best.head:place])
	best.head, q.count = best.head+1, q.count-1
	if best.head == len(best.entries) {
		best.entries, best.head, best.least = best.entries[:0], 0, math.MaxInt
	}
	return r
}

func (l *lane) first(room int) int {
	if room < l.least {
		return -1
	}
	least := math.MaxInt
	for i := l.head; i < len(l.entries); i++ {
		if l.entries[i].memory <= room {
			return i
		}
		least = min(least, l.entries[i].memory)
	}
	l.least = least
	return -1
}

func (q *queue) leastMemory() int {
	least := math.MaxInt
	for _, l := range q.lanes {
		for _, e := range l.entries[l.head:] {
			least = min(least, e.memory)
		}
	}
	return least
}

// all returns the waiting requests, oldest first.
func (q *queue) all() []*Request {
	var entries []entry
	for _, l := range q.lanes {
		entries = append(entries, l.entries[l.head:]...)
	}
	slices.SortFunc(entries, func(a, b entry) int { return a.order - b.order })
	requests := make([]*Request, len(entries))
	for i, e := range entries {
		requests[i] = e.request
	}
	return requests
}
