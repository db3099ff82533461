package sched

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// conservative gives every job, on arrival, the earliest reservation that delays no other.
// When a job ends, each waiting job in queue order moves to its earliest place, which is never later.
// Only a running job that outlives its prediction can break a promise.
type conservative struct {
	queue line
	plan  plan
	next  float64 // the earliest reservation
	// batch is scratch: the waiters to place, in the order to place them.
	batch []*waiter
}

func newConservative(c *Cluster) *conservative {
	r := &conservative{queue: newLine(c.config.Order), next: math.Inf(1)}
	r.plan.reset(0, c.config.Capacity)
	return r
}

func (r *conservative) pass(ctx context.Context, c *Cluster) {
	r.queue.admit(c)
	r.plan.advance(c.now)
	if c.correct(true) {
		r.replan(ctx, c)
	} else {
		for _, id := range c.ended {
			r.plan.release(c.now, c.jobs[id].expected, c.jobs[id].need)
		}
	}
	if len(c.ended) > 0 {
		r.compress(ctx, c)
	}
	r.promise(ctx, c)
	if r.next <= c.now {
		r.startDue(c)
	}
	c.wake = r.next
	if len(c.running) > 0 {
		c.wake = min(c.wake, c.running[len(c.running)-1].time)
	}
}

// placesPerLook is how many jobs are placed between two looks at the context.
const placesPerLook = 64

// placeBatch moves each job of the batch to its earliest place, or gives it its first.
func (r *conservative) placeBatch(ctx context.Context, c *Cluster) {
	var previous *waiter
	for i, w := range r.batch {
		if i%placesPerLook == 0 && c.interrupted(ctx) {
			return
		}
		r.place(w, previous, c.now)
		previous = w
	}
}

// place takes the job that was placed just before, or nil.
func (r *conservative) place(w, previous *waiter, now float64) {
	from := now
	old := w.reserved
	// Sweeps submit thousands of like jobs in a row, and none can go where the one before could not.
	if previous != nil && previous.need == w.need && previous.predicted == w.predicted && previous.reserved <= old {
		from = previous.reserved
	}
	if from < old {
		w.reserved = r.plan.earliest(w.need, w.predicted, from, old)
	}
	if w.reserved < old {
		end := after(w.reserved, w.predicted)
		r.plan.take(w.reserved, min(end, old), w.need)
		r.plan.release(max(end, old), after(old, w.predicted), w.need)
	}
	r.next = min(r.next, w.reserved)
}

// batchReserved makes a batch of the jobs that have a reservation, in queue order.
func (r *conservative) batchReserved(c *Cluster) {
	r.batch = r.batch[:0]
	for i := range r.queue.waiters {
		w := &r.queue.waiters[i]
		if w.job < c.firstNew {
			r.batch = append(r.batch, w)
		}
	}
}

func (r *conservative) compress(ctx context.Context, c *Cluster) {
	r.queue.sort(c)
	r.batchReserved(c)
	r.placeBatch(ctx, c)
	r.plan.tidy()
}

// promise reserves for this instant's arrivals, the oldest first.
func (r *conservative) promise(ctx context.Context, c *Cluster) {
	r.batch = r.batch[:0]
	arrivals := len(c.jobs) - c.firstNew
	for i := len(r.queue.waiters) - 1; len(r.batch) < arrivals; i-- {
		w := &r.queue.waiters[i]
		if w.job >= c.firstNew {
			r.batch = append(r.batch, w)
		}
	}
	slices.SortFunc(r.batch, func(a, b *waiter) int { return a.job - b.job })
	r.placeBatch(ctx, c)
	for _, w := range r.batch {
		c.promised = append(c.promised, w.reserved)
	}
}

// replan makes the plan again after a correction. Jobs reserve in the order that they were due to start.
func (r *conservative) replan(ctx context.Context, c *Cluster) {
	r.plan.reset(c.now, c.free)
	for _, next := range slices.Backward(c.running) {
		r.plan.releaseForGood(next.time, next.freed)
	}
	r.next = math.Inf(1)
	r.batchReserved(c)
	slices.SortFunc(r.batch, func(a, b *waiter) int { return cmp.Or(cmp.Compare(a.reserved, b.reserved), a.job-b.job) })
	for _, w := range r.batch {
		w.reserved = math.Inf(1)
	}
	r.placeBatch(ctx, c)
}

func (r *conservative) startDue(c *Cluster) {
	r.next = math.Inf(1)
	for i := range r.queue.waiters {
		w := &r.queue.waiters[i]
		if w.reserved <= c.now {
			c.start(w.job)
		} else {
			r.next = min(r.next, w.reserved)
		}
	}
	r.queue.dropStarted(c)
}
