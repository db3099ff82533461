package sched

import (
	"context"
	"math"

	"github.com/gridsweep/gridsweep/simcore/internal/machine"
)

// preemptive ranks the waiting and the running jobs together. In that order each job that fits in what is left runs.
//
// Where running can only raise a job's priority, an old priority is too low if anything. A job that keeps running
// with that would do so with its true one, and would keep out the same jobs. So only one that is to stop needs ranking anew.
type preemptive struct {
	jobs line
	// ranksLazily says that the running jobs may have old priorities in the line.
	ranksLazily bool
	// isSteady says that time alone never puts a waiting job ahead of a running one.
	isSteady bool
	// changed is a buffer for findChanges.
	changed []int
	// refused has, for each request that found no nodes in this pass, the shortest prediction with which it did.
	refused map[*machine.Request]float64
}

func newPreemptive(c *Cluster) *preemptive {
	order := c.config.Order
	r := &preemptive{refused: map[*machine.Request]float64{}}
	if c.nodes == nil {
		favoursWork := order.Canonical() == "-remaining"
		// At the end of a checkpoint, rounding can take a job's work back a little.
		r.ranksLazily = favoursWork && c.config.Threshold == nil && c.config.Costs.Interval == 0
		r.isSteady = r.ranksLazily || order.IsArrival()
	}
	r.jobs = newLine(order, !r.ranksLazily)
	return r
}

func (r *preemptive) pass(ctx context.Context, c *Cluster) {
	r.jobs.admitAndDismiss(c)
	if r.ranksLazily {
		r.rankFailed(c)
	}
	onlyArrivals := len(c.ended) == 0 && !c.isDisturbed
	switch {
	case c.waitingCount == 0:
	case c.waitingCount == 1 && c.fits(c.oldest):
		c.start(c.oldest)
	case r.isSteady && onlyArrivals && c.firstNew == len(c.jobs)-1 && c.isWaiting(c.firstNew) && c.fits(c.firstNew):
		// A lone job that fits beside all that run displaces none.
		c.start(c.firstNew)
	case r.isSteady && onlyArrivals && r.jobs.order == nil:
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

// rankFailed moves back the jobs that have lost work.
func (r *preemptive) rankFailed(c *Cluster) {
	for _, id := range c.returned {
		if c.isWaiting(id) {
			r.jobs.dismiss(id)
			r.jobs.readmit(c, id, math.Inf(1))
		}
	}
}

// findChanges lists the places in the line of the jobs that are to start or stop.
func (r *preemptive) findChanges(c *Cluster) {
	changed := r.changed[:0]
	left := c.usable()
	waiters, jobs := r.jobs.waiters, c.jobs
	for i := range waiters {
		w := &waiters[i]
		// Whether a job fits is hard to predict, and in this form it takes no branch.
		rest := left.Minus(w.need)
		fits := int64(rest.Processors)|rest.Memory >= 0
		if fits {
			left = rest
		}
		if isWaiting := jobs[w.job].expected == 0; fits == isWaiting {
			changed = append(changed, i)
		}
	}
	r.changed = changed
}

// confirmStops finds the changes again for as long as a job that is to stop rises in the line by its true priority.
func (r *preemptive) confirmStops(c *Cluster) {
	for range mostRounds {
		hasRisen := false
		for _, place := range r.changed {
			if c.isRunning(r.jobs.waiters[place].job) && r.jobs.promote(c, place) {
				hasRisen = true
			}
		}
		if !hasRisen {
			return
		}
		r.findChanges(c)
	}
	r.jobs.promoteAll(c)
	r.findChanges(c)
}

// mostRounds keeps a pass from walking the line once for each running job. After that many, all of them are ranked anew.
const mostRounds = 3

func (r *preemptive) passOnCount(c *Cluster) {
	r.findChanges(c)
	if r.ranksLazily {
		r.confirmStops(c)
	}
	// Those that stop make room for those that start.
	starting := r.changed[:0]
	for _, place := range r.changed {
		if id := r.jobs.waiters[place].job; c.isWaiting(id) {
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
