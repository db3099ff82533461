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

// A departure is an entry that has left a queue, with where it stood.
type departure struct {
	entry
	lane, place int32
}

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

// takeFirstFit removes the oldest request that fits, if there is one.
func (q *queue) takeFirstFit(free *nodes) (left departure, fits bool) {
	found, place, oldest := -1, 0, math.MaxInt
	for i := range q.lanes {
		l := &q.lanes[i]
		if l.isEmpty() {
			continue
		}
		if first := l.first(free.roomByWidth()[l.width]); first >= 0 && l.entries[first].order < oldest {
			found, place, oldest = i, first, l.entries[first].order
		}
	}
	if found < 0 {
		return left, false
	}
	l := &q.lanes[found]
	left = departure{l.entries[place], int32(found), int32(place)}
	// What starts is mostly near the head, so the entries before it move.
	if place > l.head {
		copy(l.entries[l.head+1:], l.entries[l.head:place])
	}
	l.head++
	return left, true
}

// putBack undoes the last takeFirstFit that has not been undone.
func (q *queue) putBack(left departure) {
	l := &q.lanes[left.lane]
	l.head--
	copy(l.entries[l.head:left.place], l.entries[l.head+1:])
	l.entries[left.place] = left.entry
	l.least = min(l.least, left.memory)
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
