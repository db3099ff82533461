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

// A departure is an entry that has left a queue, with where it stood.
type departure struct {
	entry
	lane, place int32
}

func (q *queue) reset(lanes int) {
	*q = queue{lanes: slices.Repeat([]lane{{least: math.MaxInt}}, lanes)}
}

func (q *queue) copyFrom(other *queue) {
	if q.lanes == nil {
		q.lanes = make([]lane, len(other.lanes))
	}
	for i, l := range other.lanes {
		q.lanes[i] = lane{entries: append(q.lanes[i].entries[:0], l.entries[l.head:]...), least: l.least}
	}
	q.added = other.added
	q.count = other.count
}

func (q *queue) add(r *Request, lane int) {
	l := &q.lanes[lane]
	l.entries = append(l.entries, entry{r.Memory, q.added, r})
	l.least = min(l.least, r.Memory)
	q.added++
	q.count++
}

// takeFirstFit removes the oldest request that fits, if there is one.
func (q *queue) takeFirstFit(free *nodes) (left departure, fits bool) {
	if q.count == 0 {
		return left, false
	}
	for i, room := range free.roomByLane() {
		l := &q.lanes[i]
		if room < l.least {
			continue
		}
		place := l.first(room)
		if place >= 0 && (!fits || l.entries[place].order < left.order) {
			left = departure{l.entries[place], int32(i), int32(place)}
			fits = true
		}
	}
	if !fits {
		return left, false
	}
	// What starts is mostly near the head, so the entries before it move.
	l := &q.lanes[left.lane]
	if int(left.place) > l.head {
		copy(l.entries[l.head+1:], l.entries[l.head:left.place])
	}
	l.head++
	q.count--
	return left, true
}

// putBack undoes the last takeFirstFit that has not been undone.
func (q *queue) putBack(left departure) {
	l := &q.lanes[left.lane]
	l.head--
	copy(l.entries[l.head:left.place], l.entries[l.head+1:])
	l.entries[left.place] = left.entry
	l.least = min(l.least, left.memory)
	q.count++
}

// forgetLeft reuses the memory of a lane that is empty. Nothing can be put back in it afterwards.
func (l *lane) forgetLeft() {
	if l.head == len(l.entries) {
		*l = lane{entries: l.entries[:0], least: math.MaxInt}
	}
}

// first returns the place of the oldest entry within the room, or -1.
func (l *lane) first(room int) int {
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
