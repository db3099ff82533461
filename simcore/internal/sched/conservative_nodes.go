package sched

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore/internal/machine"
)

// conservativeOnNodes is the conservative rule where it matters which nodes a job gets. Each reservation names its nodes.
type conservativeOnNodes struct {
	queue    line
	calendar *machine.Calendar
	// shares has what is booked for each job that waits or runs.
	shares map[int][]machine.Share
	// isLoose says that resources were freed in the calendar since the queue was last compressed.
	isLoose bool
}

func newConservativeOnNodes(c *Cluster) *conservativeOnNodes {
	r := &conservativeOnNodes{
		queue: newLine(c.config.Order, false), calendar: machine.NewCalendar(c.nodes.state), shares: map[int][]machine.Share{},
	}
	r.calendar.Reset(0)
	return r
}

func (r *conservativeOnNodes) pass(ctx context.Context, c *Cluster) {
	r.calendar.Advance(c.now)
	for _, id := range c.ended {
		r.calendar.Cancel(r.shares[id], c.now, c.jobs[id].expected)
		r.isLoose = r.isLoose || c.jobs[id].expected > c.now
		delete(r.shares, id)
	}
	if c.correct(true) || c.isDisturbed {
		r.replan(ctx, c)
	}
	if len(c.ended) > 0 && r.isLoose {
		r.isLoose = false
		r.queue.sort(c)
		for i := 0; i < len(r.queue.waiters) && !c.mustQuit(ctx); i++ {
			r.moveUp(c, &r.queue.waiters[i])
		}
	}
	arrivals := r.queue.appendArrivals(nil, c, false)
	for i := 0; i < len(arrivals) && !c.mustQuit(ctx); i++ {
		r.reserve(c, &arrivals[i])
		c.notePromise(arrivals[i].job, arrivals[i].reserved)
	}
	if c.err == nil {
		r.queue.add(arrivals)
		r.startDue(c)
	}
}

// reserve gives a job that has nothing booked its earliest place, or the one that it had if there is none before that.
func (r *conservativeOnNodes) reserve(c *Cluster, w *waiter) {
	start, shares := r.calendar.Earliest(c.nodeJob(w.job), c.now, w.reserved)
	if shares != nil {
		w.reserved = start
		r.shares[w.job] = append(r.shares[w.job][:0], shares...)
	}
	r.calendar.Book(r.shares[w.job], start, after(start, w.predicted))
}

func (r *conservativeOnNodes) moveUp(c *Cluster, w *waiter) {
	old := w.reserved
	r.calendar.Cancel(r.shares[w.job], old, after(old, w.predicted))
	r.reserve(c, w)
	r.isLoose = r.isLoose || w.reserved < old
}

// replan makes the calendar again. Jobs reserve in the order that they were due to start.
func (r *conservativeOnNodes) replan(ctx context.Context, c *Cluster) {
	r.queue.follow(c)
	for _, id := range c.withdrawn {
		delete(r.shares, id)
	}
	r.calendar.Reset(c.now)
	for _, id := range c.appendRunning(nil) {
		r.calendar.Book(r.shares[id], c.now, c.jobs[id].expected)
	}
	due := make([]*waiter, len(r.queue.waiters))
	for i := range due {
		due[i] = &r.queue.waiters[i]
	}
	slices.SortFunc(due, func(a, b *waiter) int { return cmp.Or(cmp.Compare(a.reserved, b.reserved), a.job-b.job) })
	for i := 0; i < len(due) && !c.mustQuit(ctx); i++ {
		due[i].reserved = math.Inf(1)
		r.reserve(c, due[i])
	}
	r.isLoose = false
}

func (r *conservativeOnNodes) startDue(c *Cluster) {
	next := math.Inf(1)
	for _, w := range r.queue.waiters {
		if w.reserved > c.now {
			next = min(next, w.reserved)
			continue
		}
		c.nodes.state.Start(w.job, r.shares[w.job], after(c.now, w.predicted))
		c.start(w.job)
	}
	r.queue.drop(c, c.started)
	c.wake = min(next, c.nextRelease())
}
