package sched

import (
	"math"
	"math/bits"
)

// A radixHeap holds many finishes, none earlier than the last one taken. Those of one time come out in the order they went in.
//
// Times are never negative, so their bits are in the same order as they are. A finish lies in the bucket of the highest
// bit in which its time differs from the last one taken, so a lower bucket has earlier times, and bucket 0 has that very time.
// Adding is an append. Taking sorts only the lowest bucket into those below it, and a finish can only move down.
type radixHeap struct {
	buckets [64][]finish
	// occupied has a bit for each bucket that is not empty, and earliest the bits of that bucket's least time.
	occupied uint64
	earliest [64]uint64
	// last is the bits of the last time taken, and taken counts the finishes of bucket 0 that are gone.
	last  uint64
	taken int
}

func (h *radixHeap) reset() {
	for i := range h.buckets {
		h.buckets[i] = h.buckets[i][:0]
		h.earliest[i] = math.MaxUint64
	}
	h.occupied = 0
	h.last = 0
	h.taken = 0
}

func (h *radixHeap) add(f finish) {
	time := math.Float64bits(f.time)
	// The sign bits never differ, so the mask changes nothing. It spares a check of the bounds.
	i := bits.Len64(time^h.last) & 63
	h.buckets[i] = append(h.buckets[i], f)
	h.earliest[i] = min(h.earliest[i], time)
	h.occupied |= 1 << i
}

// remove undoes add, for a finish that is later than the last one taken.
func (h *radixHeap) remove(removed finish) {
	for _, f := range h.empty(bits.Len64(math.Float64bits(removed.time) ^ h.last)) {
		if f != removed {
			h.add(f)
		}
	}
}

// nextTime is that of the earliest finish, or +Inf.
func (h *radixHeap) nextTime() float64 {
	if h.occupied == 0 {
		return math.Inf(1)
	}
	return math.Float64frombits(h.earliest[bits.TrailingZeros64(h.occupied)])
}

// pop takes out the earliest finish, and returns its job.
func (h *radixHeap) pop() int32 {
	lowest := bits.TrailingZeros64(h.occupied)
	if lowest > 0 {
		h.last = h.earliest[lowest]
		for _, f := range h.empty(lowest) {
			h.add(f)
		}
	}
	job := h.buckets[0][h.taken].job
	h.taken++
	if h.taken == len(h.buckets[0]) {
		h.empty(0)
		h.taken = 0
	}
	return job
}

// empty clears a bucket, and returns what it had in a slice that is good until the bucket is next added to.
func (h *radixHeap) empty(i int) []finish {
	had := h.buckets[i]
	h.buckets[i] = had[:0]
	h.earliest[i] = math.MaxUint64
	h.occupied &^= 1 << i
	return had
}
