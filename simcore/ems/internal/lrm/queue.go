package lrm

import (
	"math"
	"slices"
)

// A kind is what the requests of one lane have in common. Its width is a place among the cluster's.
type kind struct {
	width int
	packing
}

// A queue keeps waiting requests in a lane for each kind that it has met, each in order of arrival.
type queue struct {
	lanes []lane
	added int
}

type lane struct {
	kind
	// entries before head have left.
	entries []entry
	head    int
	// least is at most the memory of any entry.
	least int
}

type entry struct {
	memory, order int
	walltime      float64
	request       *Request
}

// A position is a place in a lane.
type position struct{ lane, place int32 }

// copyFrom leaves out the lanes that are empty.
func (q *queue) copyFrom(other *queue) {
	q.lanes = slices.Grow(q.lanes[:0], len(other.lanes))
	for _, l := range other.lanes {
		if !l.isEmpty() {
			q.lanes = q.lanes[:len(q.lanes)+1]
			own := &q.lanes[len(q.lanes)-1]
			*own = lane{kind: l.kind, entries: append(own.entries[:0], l.entries[l.head:]...), least: l.least}
		}
	}
	q.added = other.added
}

func (q *queue) add(r *Request, k kind) {
	l := q.laneOf(k)
	l.entries = append(l.entries, entry{r.Memory, q.added, r.Walltime, r})
	l.least = min(l.least, r.Memory)
	q.added++
}

func (q *queue) laneOf(k kind) *lane {
	for i := range q.lanes {
		if q.lanes[i].kind == k {
			return &q.lanes[i]
		}
	}
	q.lanes = append(q.lanes, lane{kind: k, least: math.MaxInt})
	return &q.lanes[len(q.lanes)-1]
}

// oldestWithin is the lane with the oldest request that so many empty nodes hold, or -1.
func (q *queue) oldestWithin(nodes int) int {
	found, oldest := -1, math.MaxInt
	for i := range q.lanes {
		if l := &q.lanes[i]; l.nodes <= nodes && !l.isEmpty() && l.entries[l.head].order < oldest {
			found, oldest = i, l.entries[l.head].order
		}
	}
	return found
}

// firstFit finds the oldest request that fits, if there is one.
func (q *queue) firstFit(free *nodes) (at position, fits bool) {
	oldest := math.MaxInt
	for i := range q.lanes {
		l := &q.lanes[i]
		if l.isEmpty() {
			continue
		}
		if first := l.first(free.roomByWidth()[l.width]); first >= 0 && l.entries[first].order < oldest {
			at, oldest = position{int32(i), int32(first)}, l.entries[first].order
		}
	}
	return at, oldest < math.MaxInt
}

// remove takes an entry out. What starts is mostly near the head, so the entries before it move.
func (q *queue) remove(at position) entry {
	l := &q.lanes[at.lane]
	removed := l.entries[at.place]
	if int(at.place) > l.head {
		copy(l.entries[l.head+1:], l.entries[l.head:at.place])
	}
	l.head++
	return removed
}

// putBack undoes the last remove that has not been undone.
func (q *queue) putBack(at position, e entry) {
	l := &q.lanes[at.lane]
	l.head--
	copy(l.entries[l.head:at.place], l.entries[l.head+1:])
	l.entries[at.place] = e
	l.least = min(l.least, e.memory)
}

func (l *lane) isEmpty() bool { return l.head == len(l.entries) }

// forgetLeft reuses the memory of a lane that is empty. Nothing can be put back in it afterwards.
func (l *lane) forgetLeft() {
	if l.isEmpty() {
		l.entries, l.head, l.least = l.entries[:0], 0, math.MaxInt
	}
}

// first returns the place of the oldest entry within the room, or -1.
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

// leastMemory is that of all the entries. It also makes each lane's own exact.
func (q *queue) leastMemory() int {
	least := math.MaxInt
	for i := range q.lanes {
		l, own := &q.lanes[i], math.MaxInt
		for _, e := range l.entries[l.head:] {
			own = min(own, e.memory)
		}
		l.least = own
		least = min(least, own)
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
