package sched

import (
	"context"
	"math"
	"slices"
)

// absorbCorrections lets the jobs that have outlived their predictions run on in the plan
// as it is. It reports whether a new plan would be just that. If not, the plan is spoilt.
func (r *conservative) absorbCorrections(c *Cluster) bool {
	if r.watch.anyGain() {
		return false
	}
	p := &r.plan
	for _, id := range c.outlived {
		j := &c.jobs[id]
		if p.steps[p.holeEnd(j.need, 0, j.expected)].time < j.expected {
			return false
		}
		p.add(c.now, j.expected, times(j.need, -1))
	}
	return true
}

// replan makes the plan again after a correction or a disturbance. Jobs reserve in the order that they were due to start.
func (r *conservative) replan(ctx context.Context, c *Cluster) {
	if c.isDisturbed {
		r.follow(c)
	}
	if !r.agenda.isKept {
		r.listAgenda()
	}
	for _, class := range r.watch.classes {
		class.lastGain = 0
		class.holes = class.holes[:0]
		class.behind = backfill{scanned: c.now, since: c.now}
	}
	for i := range r.queue.waiters {
		b := r.batchOf[r.queue.waiters[i].job]
		b.slots = b.slots[:0]
	}
	d := &r.draft
	d.begin(&r.plan, step{c.now, c.free}, c.settle())
	for i := range r.agenda.turns {
		if i%placesPerCheck == 0 && c.mustQuit(ctx) {
			return
		}
		d.place(r.agenda.turns[i].batch, r.agenda.turns[i].count)
	}
	r.plan = d.finish()
	r.agenda.turns, d.turns = d.turns, r.agenda.turns
	r.next = math.Inf(1)
	for i := range r.queue.waiters {
		w := &r.queue.waiters[i]
		b := r.batchOf[w.job]
		w.reserved = b.slots[0].time
		r.next = sooner(r.next, w.reserved)
		r.watch.meet(b)
	}
	r.watch.endWalk()
	r.hasPlan = true
}

// follow takes in the jobs that have left the queue or come back to it. Each of those is a batch of its own.
func (r *conservative) follow(c *Cluster) {
	for _, id := range c.withdrawn {
		if b := r.batchOf[id]; b != nil {
			r.retire(b)
			r.batchOf[id] = nil
		}
	}
	r.queue.follow(c)
	for i := range r.queue.waiters {
		if w := &r.queue.waiters[i]; r.batchOf[w.job] == nil {
			r.newBatch(w).add(w.reserved, 1)
		}
	}
	r.agenda.isKept = false
}

// listAgenda makes the agenda from the batches.
func (r *conservative) listAgenda() {
	turns := r.agenda.turns[:0]
	for i := range r.queue.waiters {
		b := r.batchOf[r.queue.waiters[i].job]
		for _, s := range b.slots {
			turns = append(turns, turn{s, b})
		}
	}
	slices.SortFunc(turns, func(a, b turn) int {
		if a.isBefore(&b) {
			return -1
		}
		return 1
	})
	r.agenda = agenda{turns: turns, isKept: len(turns) > 0}
}
