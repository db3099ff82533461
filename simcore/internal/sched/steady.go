package sched

import (
	"context"
	"slices"
)

// steady is the pre-emptive rule on a count of processors, in an order by which time alone never puts a waiting job
// ahead of a running one. A pass then costs little more than the changes that it makes.
//
// Where running raises a job's priority, the ladder has an old one, which is too low if anything. A job that keeps running
// with that would do so with its true one, and would keep out the same jobs. So only one that is to stop needs ranking anew.
type steady struct {
	ladder ladder
	// favoursWork says that the order is by remaining time. Any other never changes.
	favoursWork, isArrival bool
	// seats has one for each job of the cluster.
	seats []seat
	// unseated has the jobs that are yet to be put on the ladder, which only a full pass needs. Many end before one.
	unseated []int32
	// These are buffers.
	changes []*rung
	rising  []int32
}

// A seat says where on the ladder a job is.
type seat struct {
	priority float64
	isTaken  bool
}

func favoursWork(config *Config) bool {
	// At the end of a checkpoint, rounding can take a job's work back a little.
	return config.Order.Canonical() == "-remaining" && config.Costs.Interval == 0
}

func isSteady(c *Cluster) bool {
	order := c.config.Order
	isFixed := order.IsFixed() && !order.Reads(whileRunning...)
	return c.nodes == nil && (order.IsArrival() || c.config.Threshold == nil && (isFixed || favoursWork(&c.config)))
}

func (r *steady) reset(c *Cluster) {
	*r = steady{ladder: newLadder(), favoursWork: favoursWork(&c.config), isArrival: c.config.Order.IsArrival(), seats: r.seats[:0]}
}

func (r *steady) pass(ctx context.Context, c *Cluster) {
	r.follow(c)
	onlyArrivals := len(c.ended) == 0 && !c.isDisturbed
	switch last := len(c.jobs) - 1; {
	case c.waitingCount == 0:
	case c.waitingCount == 1 && c.fits(c.oldest):
		r.unseat(c.oldest)
		c.start(c.oldest)
	case onlyArrivals && r.isArrival:
		// New jobs come last, and so change nothing for the others.
		for id := c.firstNew; id <= last; id++ {
			if c.fits(id) {
				c.start(id)
			}
		}
	case onlyArrivals && c.firstNew == last && c.fits(last):
		// A lone job that fits beside all that run displaces none.
		c.start(last)
	default:
		r.passFully(ctx, c)
	}
}

// follow takes in the jobs that have come, gone or lost their resources since the last pass.
func (r *steady) follow(c *Cluster) {
	for id := c.firstNew; id < len(c.jobs); id++ {
		r.seats = append(r.seats, seat{})
		r.unseated = append(r.unseated, int32(id))
	}
	for _, id := range c.ended {
		r.remove(id)
	}
	if c.isDisturbed {
		for _, id := range slices.Concat(c.withdrawn, c.returned, c.released) {
			r.remove(id)
			r.unseated = append(r.unseated, int32(id))
		}
	}
}

func (r *steady) remove(id int) {
	if seat := &r.seats[id]; seat.isTaken {
		r.ladder.remove(seat.priority, int32(id))
		seat.isTaken = false
	}
}

// unseat is for a job of which the ladder's knowledge is out of date, or is about to be.
func (r *steady) unseat(id int) {
	if r.seats[id].isTaken {
		r.remove(id)
		r.unseated = append(r.unseated, int32(id))
	}
}

// seatAll puts those of the unseated jobs that wait or run on the ladder, with their present priorities.
func (r *steady) seatAll(c *Cluster) {
	for _, job := range r.unseated {
		id := int(job)
		isRunning, seat := c.isRunning(id), &r.seats[id]
		if seat.isTaken || !isRunning && !c.isWaiting(id) {
			continue
		}
		seat.isTaken = true
		switch {
		case r.favoursWork:
			seat.priority = -c.remaining(id)
		case !r.isArrival:
			values := c.fixedValues(id)
			seat.priority = c.config.Order.Priority(&values)
		}
		r.ladder.add(rung{seat.priority, c.jobs[id].need, job, isRunning})
	}
	r.unseated = r.unseated[:0]
}

func (r *steady) passFully(ctx context.Context, c *Cluster) {
	for {
		r.seatAll(c)
		r.changes = r.ladder.findChanges(r.changes[:0], c.usable())
		if !r.favoursWork || !r.unseatOutdated(c) {
			break
		}
		if c.mustQuit(ctx) {
			return
		}
	}
	// Those that stop make room for those that start.
	for _, changed := range r.changes {
		if changed.isRunning {
			c.stop(int(changed.job), Stopped)
		}
	}
	for _, changed := range r.changes {
		if !changed.isRunning {
			c.start(int(changed.job))
		}
	}
	r.ladder.commit()
}

// unseatOutdated unseats the jobs that are to stop by a priority which is not their present one, and reports whether there were any.
func (r *steady) unseatOutdated(c *Cluster) bool {
	r.rising = r.rising[:0]
	for _, changed := range r.changes {
		if changed.isRunning && changed.priority != -c.remaining(int(changed.job)) {
			r.rising = append(r.rising, changed.job)
		}
	}
	for _, job := range r.rising {
		r.unseat(int(job))
	}
	return len(r.rising) > 0
}
