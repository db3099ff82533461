package sched

import (
	"math"
	"slices"
	"sort"
)

// A batch is the reservations of identical waiting jobs with consecutive numbers.
// No job of it is due before an older one, so it says only how many are due at each time.
type batch struct {
	*class
	predicted float64
	slots     []slot // the earliest first
	// seen is how many releases there had been when its jobs were last at their earliest places.
	seen int
	// job is the number of the oldest that it has had.
	job int
	// near is about which step of the plan its first slot is in.
	near int
}

// A slot is how many jobs are due at a time.
type slot struct {
	time  float64
	count int
}

// last is when the youngest job is due.
func (b *batch) last() float64 { return b.slots[len(b.slots)-1].time }

// slotAfter is the place of the first slot after a time, or past them all.
func (b *batch) slotAfter(time float64) int {
	// The times' bits are in the same order as they are, and a search by those takes no branch.
	bits := math.Float64bits(time)
	before := -1
	for length := len(b.slots) + 1; length > 1; length -= length / 2 {
		isLater := int64(bits-math.Float64bits(b.slots[before+length/2].time)) >> 63
		before += length / 2 &^ int(isLater)
	}
	return before + 1
}

// add takes more jobs, which are due no earlier than the others. It reports whether they have a new slot.
func (b *batch) add(time float64, count int) (isNew bool) {
	if len(b.slots) > 0 && b.last() == time {
		b.slots[len(b.slots)-1].count += count
		return false
	}
	b.slots = append(b.slots, slot{time, count})
	return true
}

// transfer takes jobs from one slot, and makes them due before the slot next and no earlier than the one before that.
func (b *batch) transfer(giver, next int, moved slot) {
	slots := b.slots
	slots[giver].count -= moved.count
	isEmptied := slots[giver].count == 0
	switch {
	case next > 0 && slots[next-1].time == moved.time:
		slots[next-1].count += moved.count
		if isEmptied {
			b.slots = slices.Delete(slots, giver, giver+1)
		}
	case isEmptied:
		copy(slots[next+1:], slots[next:giver])
		slots[next] = moved
	default:
		b.slots = slices.Insert(slots, next, moved)
	}
}

// An agenda is the slots of all batches by time, and between equal times by the jobs' numbers.
type agenda struct {
	turns []turn
	// isKept says that turns is up to date. A run that never makes its plan again has no use for it.
	isKept bool
}

// A turn is a slot of a batch.
type turn struct {
	slot
	batch *batch
}

func (t *turn) isBefore(other *turn) bool {
	return t.time < other.time || t.time == other.time && t.batch.job < other.batch.job
}

// book changes how many of a batch's jobs are due at a time.
func (a *agenda) book(b *batch, time float64, change int) {
	if !a.isKept {
		return
	}
	changed := turn{slot{time, change}, b}
	i := sort.Search(len(a.turns), func(i int) bool { return !a.turns[i].isBefore(&changed) })
	switch {
	case i == len(a.turns) || changed.isBefore(&a.turns[i]):
		a.turns = slices.Insert(a.turns, i, changed)
	case a.turns[i].count == -change:
		a.turns = slices.Delete(a.turns, i, i+1)
	default:
		a.turns[i].count += change
	}
}

// dropDue removes the turns up to and including a time.
func (a *agenda) dropDue(time float64) {
	due := 0
	for due < len(a.turns) && a.turns[due].time <= time {
		due++
	}
	a.turns = slices.Delete(a.turns, 0, due)
}
