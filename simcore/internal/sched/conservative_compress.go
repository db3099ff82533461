package sched

import (
	"context"
)

// compress moves each job in turn to its earliest place.
func (r *conservative) compress(ctx context.Context, c *Cluster) {
	if !r.watch.anyGain() {
		return
	}
	r.watch.beginWalk()
	previous := new(batch)
	for i := range r.queue.waiters {
		if i%placesPerCheck == 0 && c.mustQuit(ctx) {
			return
		}
		w := &r.queue.waiters[i]
		b := r.batchOf[w.job]
		if b.lastGain > b.seen && !b.isBlockedWith(previous) {
			r.moveUp(b)
			w.reserved = b.slots[0].time
		}
		r.watch.meet(b)
		previous = b
	}
	r.watch.endWalk()
	r.plan.tidy()
}

// isBlockedWith reports whether a batch cannot move if another cannot: it is as large, as long, and all due with the other's last job.
func (b *batch) isBlockedWith(other *batch) bool {
	return b.class == other.class && b.predicted >= other.predicted && len(b.slots) == 1 && b.last() == other.last()
}

// moveUp gives a batch's jobs their earliest places. As they are alike, any order of moves leads to the same.
func (r *conservative) moveUp(b *batch) {
	r.slide(b)
	unseen := len(b.holes)
	for unseen > 0 && b.holes[unseen-1].release > b.seen {
		unseen--
	}
	for i := unseen; i < len(b.holes); i++ {
		h, last := &b.holes[i], b.last()
		if h.longest+slack(last) >= b.predicted && h.from+b.predicted <= last {
			left := r.jump(b, *h)
			b.holes[i] = left
		}
	}
}

// slide moves a batch's jobs across the room that is just before their reservations.
func (r *conservative) slide(b *batch) {
	p, need := &r.plan, b.need
	b.near = p.holding(b.slots[0].time, b.near)
	for next, i := 0, b.near; next < len(b.slots); {
		steps, due := p.steps, b.slots[next].time
		for steps[i].time < due {
			i++
		}
		if i == 0 || !need.Within(steps[i-1].free) {
			next++
			continue
		}
		i = p.holeStart(need, i)
		start := steps[i].time
		r.move(b, next, i)
		i = p.holding(start, i)
	}
}

// jump moves a batch's jobs to those pieces of a hole that are long enough, and returns what is left of the hole.
func (r *conservative) jump(b *batch, h hole) hole {
	p, need := &r.plan, b.need
	left := hole{span: span{h.to, h.to}, release: h.release}
	for i := p.holding(later(h.from, p.steps[0].time), p.near); ; {
		i = p.nextRoom(need, i, h.to)
		if p.steps[i].time >= h.to {
			return left
		}
		i = p.holeStart(need, i)
		start := p.steps[i].time
		if start >= b.last() {
			left.cover(start, sooner(h.longest, h.to-start))
			return left
		}
		end := after(start, b.predicted)
		if beyond := p.holeEnd(need, i, end); p.steps[beyond].time < end {
			left.cover(start, p.steps[beyond].time-start)
			i = beyond
			continue
		}
		r.move(b, b.slotAfter(start), i)
		r.slide(b)
		i = p.holding(start, i)
	}
}

// move gives jobs the start of a step from which one of the slot next, the first after it, has room.
//
// If that job moved, one of the following slot could take its place, and so on for as long as the room lasts. As the
// jobs are alike, it comes to the same to move one from the last of those slots, and to leave the others alone.
func (r *conservative) move(b *batch, next, step int) {
	p := &r.plan
	start := p.steps[step].time
	end := after(start, b.predicted)
	giver := len(b.slots) - 1
	if next < giver {
		enough := sooner(end, b.last())
		if roomEnd := p.steps[p.holeEnd(b.need, step, enough)].time; roomEnd < enough {
			giver = b.slotAfter(roomEnd) - 1
		}
	}
	old := b.slots[giver]
	count := p.fitting(b.need, step, sooner(end, old.time), old.count)
	p.near = step
	p.add(start, sooner(end, old.time), times(b.need, -count))
	r.watch.release(p, later(end, old.time), after(old.time, b.predicted), times(b.need, count))
	b.transfer(giver, next, slot{start, count})
	r.agenda.book(b, old.time, -count)
	r.agenda.book(b, start, count)
	r.next = sooner(r.next, start)
}
