package sched

import (
	"context"
	"math"
	"slices"
)

// conservative gives every job, on arrival, the earliest reservation that delays no other.
// When a job ends, each waiting job in queue order moves to its earliest place, which is never later.
// Only a failure, or a running job that outlives its prediction, can break a promise.
//
// A deep queue is mostly runs of identical jobs, such as job arrays. Each run is one waiter, whose batch has the
// reservations. The waiter has the number and the reservation of the first job, and its count is not kept up.
type conservative struct {
	queue line
	// batchOf has the batch of each waiting job, by the job's number, and otherwise nil.
	batchOf []*batch
	plan    plan
	// hasPlan is false from when jobs start with none waiting until one has to wait.
	hasPlan bool
	watch   holeWatch
	// agenda and draft are for making the plan again.
	agenda agenda
	draft  draft
	next   float64 // no reservation is earlier
	// arrivals is a buffer, and spare has batches to use again.
	arrivals []waiter
	spare    []*batch
}

func newConservative(c *Cluster) *conservative {
	return &conservative{queue: newLine(c.config.Order, false), next: math.Inf(1)}
}

// placesPerCheck is how many waiters are placed between two checks of the context.
const placesPerCheck = 256

func (r *conservative) pass(ctx context.Context, c *Cluster) {
	for len(r.batchOf) < len(c.jobs) {
		r.batchOf = append(r.batchOf, nil)
	}
	isCorrected := c.correct(true)
	if len(r.queue.waiters) == 0 && !c.isDisturbed && c.arrivalsFit() {
		r.startArrivals(ctx, c)
	} else {
		r.reserveAndStart(ctx, c, isCorrected)
	}
	c.wake = min(r.next, c.nextRelease())
}

// arrivalsFit reports whether what is free will do for all of this instant's arrivals.
func (c *Cluster) arrivalsFit() bool {
	free := c.free
	for id := c.firstNew; id < len(c.jobs); id++ {
		if !c.jobs[id].need.Within(free) {
			return false
		}
		free = free.Minus(c.jobs[id].need)
	}
	return true
}

// nextRelease is when resources are next expected back, or +Inf.
func (c *Cluster) nextRelease() float64 {
	if running := c.settle(); len(running) > 0 {
		return running[len(running)-1].time
	}
	return math.Inf(1)
}

// startArrivals is a pass in which no job has to wait. It needs no plan.
func (r *conservative) startArrivals(ctx context.Context, c *Cluster) {
	r.hasPlan = false
	r.arrivals = r.queue.appendArrivals(r.arrivals[:0], c, false)
	if len(r.arrivals) > placesPerCheck && c.mustQuit(ctx) {
		return
	}
	for i := range r.arrivals {
		c.notePromise(r.arrivals[i].job, c.now)
	}
	r.queue.add(r.arrivals)
	for i := range r.queue.waiters {
		c.start(r.queue.waiters[i].job)
	}
	r.queue.drop(c, c.started)
}

func (r *conservative) reserveAndStart(ctx context.Context, c *Cluster, isCorrected bool) {
	mustReplan := c.isDisturbed || !r.hasPlan || isCorrected && r.watch.anyGain()
	if !mustReplan {
		r.plan.advance(c.now)
		for _, id := range c.ended {
			r.watch.release(&r.plan, c.now, c.jobs[id].expected, c.jobs[id].need)
		}
	}
	if mustReplan || isCorrected && !r.absorbCorrections(c) {
		r.replan(ctx, c)
	}
	if len(c.ended) > 0 && c.err == nil {
		r.queue.sort(c)
		r.compress(ctx, c)
	}
	if c.err == nil {
		r.promise(ctx, c)
	}
	if r.next <= c.now && c.err == nil {
		r.startDue(c)
	}
}

// promise reserves for this instant's arrivals, the oldest first, and puts them in the queue.
func (r *conservative) promise(ctx context.Context, c *Cluster) {
	r.arrivals = r.queue.appendArrivals(r.arrivals[:0], c, !c.config.tracksProgress)
	kept := 0
	for i := range r.arrivals {
		if i%placesPerCheck == 0 && c.mustQuit(ctx) {
			return
		}
		if w := &r.arrivals[i]; r.reserve(c, w) {
			r.arrivals[kept] = *w
			kept++
		}
	}
	r.queue.add(r.arrivals[:kept])
}

// reserve gives the jobs of a new waiter their earliest places. It reports
// whether they make a new batch. Otherwise they have joined their waiting twins.
func (r *conservative) reserve(c *Cluster, w *waiter) (isNew bool) {
	p, b := &r.plan, r.batchBefore(w.job)
	starts := span{c.now, math.Inf(1)}
	if b != nil && b.lastGain <= b.seen {
		starts.from = b.last()
	}
	starts.from = p.earliest(w.need, w.predicted, starts)
	isNew = b == nil || starts.from < b.last()
	if isNew {
		b = r.newBatch(w)
		w.reserved = starts.from
	}
	r.next = sooner(r.next, starts.from)
	for id, beyond := w.job, w.job+w.count; ; starts.from = p.earliest(w.need, w.predicted, starts) {
		start, end := starts.from, after(starts.from, w.predicted)
		count := p.fitting(w.need, p.near, end, beyond-id)
		p.add(start, end, times(w.need, -count))
		b.add(start, count)
		r.agenda.book(b, start, count)
		for range count {
			r.batchOf[id] = b
			c.notePromise(id, start)
			id++
		}
		if id == beyond {
			r.watch.watch(b)
			return isNew
		}
	}
}

// batchBefore returns the batch that an arrival would continue, in the queue too, or nil.
func (r *conservative) batchBefore(id int) *batch {
	if !r.queue.isTwin[id] {
		return nil
	}
	b, waiters := r.batchOf[id-1], r.queue.waiters
	// Where priorities change, an arrival stands last until the queue is sorted.
	if b != nil && r.queue.ranks != nil && r.batchOf[waiters[len(waiters)-1].job] != b {
		return nil
	}
	return b
}

// newBatch returns one with no reservations yet.
func (r *conservative) newBatch(w *waiter) *batch {
	if len(r.spare) == 0 {
		r.spare = append(r.spare, new(batch))
	}
	b := r.spare[len(r.spare)-1]
	r.spare = r.spare[:len(r.spare)-1]
	*b = batch{job: w.job, class: r.watch.join(w.need), predicted: w.predicted, slots: b.slots[:0], seen: r.watch.releases}
	r.batchOf[w.job] = b
	return b
}

// retire undoes newBatch.
func (r *conservative) retire(b *batch) {
	r.watch.leave(b.class)
	r.spare = append(r.spare, b)
}

func (r *conservative) startDue(c *Cluster) {
	r.next = math.Inf(1)
	r.agenda.dropDue(c.now)
	waiters := r.queue.waiters
	kept := 0
	for i := range waiters {
		w := &waiters[i]
		if w.reserved <= c.now && r.startFirstSlot(c, w) {
			continue
		}
		r.next = sooner(r.next, w.reserved)
		if kept < i {
			waiters[kept] = *w
		}
		kept++
	}
	r.queue.waiters = waiters[:kept]
	r.queue.forget(c.started)
}

// startFirstSlot starts the jobs of a waiter that are due first, and reports whether they were its last.
func (r *conservative) startFirstSlot(c *Cluster, w *waiter) (isDone bool) {
	b := r.batchOf[w.job]
	for range b.slots[0].count {
		r.batchOf[w.job] = nil
		c.start(w.job)
		w.job++
	}
	b.slots = slices.Delete(b.slots, 0, 1)
	if len(b.slots) == 0 {
		r.retire(b)
		return true
	}
	w.reserved = b.slots[0].time
	return false
}
