package sched

import (
	"context"

	"github.com/gridsweep/gridsweep/simcore/internal/machine"
)

// preemptive ranks the waiting and the running jobs together. In that order each job that fits in what is left runs.
type preemptive struct {
	jobs line
	// changed is a buffer for the jobs that are to start or stop.
	changed []int
	// refused has, for each request that found no nodes in this pass, the shortest prediction with which it did.
	refused map[*machine.Request]float64
}

func newPreemptive(c *Cluster) *preemptive {
	return &preemptive{jobs: newLine(c.config.Order, true), refused: map[*machine.Request]float64{}}
}

func (r *preemptive) pass(ctx context.Context, c *Cluster) {
	r.jobs.admitAndDismiss(c)
	switch {
	case c.waitingCount == 0:
	case c.waitingCount == 1 && c.fits(c.oldest):
		c.start(c.oldest)
	case c.nodes == nil && r.jobs.order == nil && len(c.ended) == 0 && !c.isDisturbed:
		// In the order of arrival, new jobs change nothing for the others.
		for id := c.firstNew; id < len(c.jobs); id++ {
			if c.fits(id) {
				c.start(id)
			}
		}
	case c.nodes == nil:
		r.jobs.sort(c)
		r.passOnCount(c)
	default:
		r.jobs.sort(c)
		r.passOnNodes(ctx, c)
	}
}

func (r *preemptive) passOnCount(c *Cluster) {
	r.changed = r.changed[:0]
	left := c.usable()
	waiters, jobs := r.jobs.waiters, c.jobs
	for i := range waiters {
		w := &waiters[i]
		fits := w.need.Within(left)
		if fits {
			left = left.Minus(w.need)
		}
		if isWaiting := jobs[w.job].expected == 0; fits == isWaiting {
			r.changed = append(r.changed, w.job)
		}
	}
	// Those that stop make room for those that start.
	starting := r.changed[:0]
	for _, id := range r.changed {
		if c.isWaiting(id) {
			starting = append(starting, id)
		} else {
			c.stop(id, Stopped)
		}
	}
	for _, id := range starting {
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
