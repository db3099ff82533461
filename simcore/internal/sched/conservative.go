package sched

import (
	"context"
	"math"
)

// conservative gives every job, on arrival, the earliest reservation that delays no other.
// When a job ends, each waiting job in queue order moves to its earliest place, which is never later.
// Only a failure, or a running job that outlives its prediction, can break a promise.
//
// A deep queue is mostly runs of identical jobs, such as job arrays. Those that share a reservation are moved as one waiter.
type conservative struct {
	queue     line
	plan      plan
	landmarks landmarks
	next      float64 // the earliest reservation
	// isLoose says that resources were freed in the plan since the queue was last compressed. Otherwise no job can move earlier.
	isLoose bool
	// placed collects the waiters, with their new reservations, during one walk over the queue.
	placed []waiter
	// The rest are buffers that each pass reuses.
	arrivals          []waiter
	turns, spareTurns []turn
	pieces            []span
}

func newConservative(c *Cluster) *conservative {
	r := &conservative{queue: newLine(c.config.Order, false), next: math.Inf(1)}
	r.plan.reset(0, c.config.Capacity, nil)
	return r
}

func (r *conservative) pass(ctx context.Context, c *Cluster) {
	r.plan.advance(c.now)
	if c.correct(true) || c.isDisturbed {
		r.queue.follow(c)
		r.replan(ctx, c)
	} else {
		for _, id := range c.ended {
			r.releaseEarly(&c.jobs[id], c.now)
		}
	}
	if len(c.ended) > 0 {
		r.queue.sort(c)
		r.compress(ctx, c)
	}
	r.promise(ctx, c)
	if r.next <= c.now {
		r.startDue(c)
	}
	c.wake = min(r.next, c.nextRelease())
}

// nextRelease is when resources are next expected back, or +Inf.
func (c *Cluster) nextRelease() float64 {
	if running := c.settle(); len(running) > 0 {
		return running[len(running)-1].time
	}
	return math.Inf(1)
}

// releaseEarly frees what was kept for a job that has ended.
func (r *conservative) releaseEarly(j *job, now float64) {
	if j.expected > now {
		r.plan.unfold()
		r.plan.release(now, j.expected, j.need)
		r.isLoose = true
	}
}

func (r *conservative) compress(ctx context.Context, c *Cluster) {
	if !r.isLoose {
		return
	}
	r.isLoose = false
	r.plan.unfold()
	r.placeAll(ctx, c, r.queue.waiters)
	r.queue.waiters, r.placed = r.placed, r.queue.waiters
	r.plan.tidy()
}

// placesPerCheck is how many waiters are placed between two checks of the context.
const placesPerCheck = 256

// placeAll moves each job in turn to its earliest place, or gives it its first. It leaves the outcome in placed.
func (r *conservative) placeAll(ctx context.Context, c *Cluster, waiters []waiter) {
	r.placed = r.placed[:0]
	r.landmarks.reset()
	for i := range waiters {
		if i%placesPerCheck == 0 && c.mustQuit(ctx) {
			return
		}
		r.place(&waiters[i], c.now)
	}
}

// place gives each of a waiter's jobs its earliest reservation, and appends them to placed. The waiter is left invalid.
func (r *conservative) place(w *waiter, now float64) {
	from := now
	old := w.reserved
	if len(r.placed) > 0 {
		// A job cannot start earlier than an identical one that was placed just before it.
		previous := &r.placed[len(r.placed)-1]
		if previous.need == w.need && previous.predicted == w.predicted && previous.reserved <= old {
			from = previous.reserved
		} else {
			r.landmarks.add(previous)
			from = r.landmarks.bound(w, now)
		}
	}
	for from < old {
		from = r.plan.earliest(w.need, w.predicted, from, old)
		if from == old {
			break
		}
		end := after(from, w.predicted)
		moved := r.plan.take(from, sooner(end, old), w.need, w.count)
		if old <= math.MaxFloat64 {
			freedFrom := later(end, old)
			r.plan.release(freedFrom, after(old, w.predicted), times(w.need, moved))
			r.landmarks.freedFrom = sooner(r.landmarks.freedFrom, freedFrom)
			r.isLoose = true
		}
		r.keep(w, moved, from)
		w.job += moved
		w.count -= moved
		if w.count == 0 {
			return
		}
	}
	r.keep(w, w.count, old)
}

// keep appends a waiter's first jobs to placed. They join the last waiter there if they are its twins and share its reservation.
func (r *conservative) keep(w *waiter, count int, reserved float64) {
	if len(r.placed) > 0 {
		last := &r.placed[len(r.placed)-1]
		if last.reserved == reserved && r.queue.continues(last, w.job) {
			last.count += count
			return
		}
	}
	// Copying the whole waiter by way of the stack would take several times as long.
	r.placed = append(r.placed, waiter{})
	kept := &r.placed[len(r.placed)-1]
	kept.job = w.job
	kept.count = count
	kept.need = w.need
	kept.predicted = w.predicted
	kept.priority = w.priority
	kept.reserved = reserved
	r.next = sooner(r.next, reserved)
}

// promise reserves for this instant's arrivals, the oldest first, and puts them in the queue.
func (r *conservative) promise(ctx context.Context, c *Cluster) {
	r.arrivals = r.queue.appendArrivals(r.arrivals[:0], c, !c.config.tracksProgress)
	r.placeAll(ctx, c, r.arrivals)
	for _, w := range r.placed {
		for i := range w.count {
			c.notePromise(w.job+i, w.reserved)
		}
	}
	r.queue.add(r.placed)
}

func (r *conservative) startDue(c *Cluster) {
	r.next = math.Inf(1)
	waiters := r.queue.waiters
	kept := 0
	for i := range waiters {
		w := &waiters[i]
		if w.reserved > c.now {
			r.next = sooner(r.next, w.reserved)
			if kept < i {
				waiters[kept] = *w
			}
			kept++
			continue
		}
		for id := w.job; id < w.job+w.count; id++ {
			c.start(id)
		}
	}
	r.queue.waiters = waiters[:kept]
	r.queue.forget(c.started)
}
