package sched

import (
	"context"

	"github.com/gridsweep/gridsweep/simcore/internal/machine"
)

// preemptive ranks the waiting and the running jobs together. In that order each job that fits in what is left runs.
type preemptive struct {
	jobs line
	// starting is a buffer.
	starting []int
	// refused has, for each request that found no nodes in this pass, the shortest prediction with which it did.
	refused map[*machine.Request]float64
}

func newPreemptive(c *Cluster) passer {
	return &preemptive{jobs: newLine(c.config.Order, true), refused: map[*machine.Request]float64{}}
}

func (r *preemptive) pass(ctx context.Context, c *Cluster) {
	r.jobs.admitAndDismiss(c)
	switch {
	case c.waitingCount == 0:
	case c.waitingCount == 1 && c.fits(c.oldest):
		c.start(c.oldest)
	case c.nodes == nil:
		r.jobs.sort(c)
		r.passOnCount(c)
	default:
		r.jobs.sort(c)
		r.passOnNodes(ctx, c)
	}
}

func (r *preemptive) passOnCount(c *Cluster) {
	r.starting = r.starting[:0]
	left := c.usable()
	for i := range r.jobs.waiters {
		w := &r.jobs.waiters[i]
		// Whether a job fits is hard to predict, and in this form it takes no branch.
		rest := left.Minus(w.need)
		fits := int64(rest.Processors)|rest.Memory >= 0
		if fits {
			left = rest
		}
		switch {
		case fits != c.isWaiting(w.job):
		case fits:
			r.starting = append(r.starting, w.job)
		default:
			c.stop(w.job, Stopped)
		}
	}
	// Those that have stopped make room for these.
	for _, id := range r.starting {
		c.start(id)
	}
}

// passOnNodes leaves a running job on its nodes unless a higher one needs them. It may then start again on others.
func (r *preemptive) passOnNodes(ctx context.Context, c *Cluster) {
	clear(r.refused)
	left := c.usable().Processors
	for i, w := range r.jobs.waiters {
		if w.need.Processors > left {
			continue
		}
		if c.isWaiting(w.job) {
			if c.mustQuit(ctx) {
				return
			}
			if !c.fits(w.job) && !r.makeRoom(c, w.job, r.jobs.waiters[i+1:]) {
				continue
			}
			c.start(w.job)
		}
		left -= w.need.Processors
	}
}

// makeRoom stops lower jobs so that one fits, or reports false if that would not do. It spares as many as it can, the highest first.
func (r *preemptive) makeRoom(c *Cluster, id int, lower []waiter) bool {
	job := c.nodeJob(id)
	if shortest, isRefused := r.refused[job.Request]; isRefused && job.Limit >= shortest {
		return false
	}
	shadow := c.nodes.shadow
	shadow.Begin(job)
	for i := range lower {
		shadow.Expect(lower[i].job)
	}
	if !shadow.Fits(c.now, c.now) {
		r.refused[job.Request] = job.Limit
		return false
	}
	for i := range lower {
		if other := lower[i].job; c.isRunning(other) && !shadow.Spare(other) {
			c.stop(other, Stopped)
		}
	}
	return true
}
