package sched

import (
	"context"
	"math"
	"slices"
)

// A turn orders a waiter in a new plan: by its old reservation, and then by the number of its first job.
type turn struct {
	due         float64
	job, waiter int32
}

// A span is the waiters in placed from one place up to, but not including, another.
type span struct{ from, to int }

// replan makes the plan again after a correction or a disturbance. Jobs reserve in the order that they were due to start.
func (r *conservative) replan(ctx context.Context, c *Cluster) {
	r.plan.reset(c.now, c.free, c.settle())
	r.next = math.Inf(1)
	r.isLoose = false
	waiters := r.queue.waiters
	r.turns = r.turns[:0]
	for i := range waiters {
		r.turns = append(r.turns, turn{due: waiters[i].reserved, job: int32(waiters[i].job), waiter: int32(i)})
	}
	r.turns, r.spareTurns = sortTurns(r.turns, r.spareTurns)
	r.placed = r.placed[:0]
	r.landmarks.reset()
	r.pieces = slices.Grow(r.pieces[:0], len(waiters))[:len(waiters)]
	for i, t := range r.turns {
		if i%placesPerCheck == 0 && c.mustQuit(ctx) {
			return
		}
		w := &waiters[t.waiter]
		w.reserved = math.Inf(1)
		from := len(r.placed)
		r.place(w, c.now)
		r.pieces[t.waiter] = span{from, len(r.placed)}
	}
	waiters = waiters[:0]
	for _, s := range r.pieces {
		for i := s.from; i < s.to; i++ {
			waiters = append(waiters, r.placed[i])
		}
	}
	r.queue.waiters = waiters
}

func (t turn) before(other turn) bool {
	return t.due < other.due || t.due == other.due && t.job < other.job
}

// sortTurns merges the stretches that are in order already, which are long: a queue is mostly served from its head.
func sortTurns(turns, spare []turn) (sorted, other []turn) {
	stretch := func(from int) []turn {
		to := min(from+1, len(turns))
		for to < len(turns) && turns[to-1].before(turns[to]) {
			to++
		}
		return turns[from:to]
	}
	for len(stretch(0)) < len(turns) {
		spare = spare[:0]
		for len(spare) < len(turns) {
			a := stretch(len(spare))
			b := stretch(len(spare) + len(a))
			spare = appendMerged(spare, a, b)
		}
		turns, spare = spare, turns
	}
	return turns, spare
}

func appendMerged(merged, a, b []turn) []turn {
	for len(a) > 0 && len(b) > 0 {
		if a[0].before(b[0]) {
			merged = append(merged, a[0])
			a = a[1:]
		} else {
			merged = append(merged, b[0])
			b = b[1:]
		}
	}
	merged = append(merged, a...)
	return append(merged, b...)
}
