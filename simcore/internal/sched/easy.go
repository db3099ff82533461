package sched

import (
	"context"
	"slices"
)

// easy is FCFS, followed under EASY by backfilling.
type easy struct {
	// queue finds the head of the queue. It is nil in the order of arrival, where the head is the oldest job.
	queue index
	// candidates finds the jobs to backfill. It is queue itself, another index, the arrivalIndex, or nil under FCFS.
	candidates index
	arrivals   arrivalIndex
	// inArrivalOrder says that candidates is the arrivalIndex, and sharesIndex that it is queue.
	inArrivalOrder, sharesIndex bool
	// The waiting jobs with numbers below indexed are in candidates. Later ones are added only when
	// a pass backfills, since many start before that.
	indexed int
	sizes   sizes

	// reserved is the reservation of the job reservedFor, which is none when it must be computed again.
	// It is kept from pass to pass until a job starts from the head, a prediction is corrected, the cluster is disturbed,
	// or so many jobs end early that the shadow time may be sooner.
	reserved    reservation
	reservedFor int
	// Every candidate of at most refused processors has been tried against that reservation, and cannot start.
	refused int
	window  window
}

func (e *easy) reset(c *Cluster) {
	config := &c.config
	e.queue = nil
	e.candidates = nil
	e.indexed = 0
	e.sizes = sizes{}
	e.reservedFor = none
	e.inArrivalOrder = config.BackfillOrder.IsArrival() && !config.ShortestFirst && !config.requeues
	e.sharesIndex = config.BackfillOrder == config.Order && !config.ShortestFirst && !config.Order.IsArrival()
	if !config.Order.IsArrival() {
		e.queue = newIndex(config.Order, false)
	}
	switch {
	case config.Rule == FCFS:
	case e.inArrivalOrder:
		e.arrivals.reset()
		e.candidates = &e.arrivals
	case e.sharesIndex:
		e.candidates = e.queue
	default:
		e.candidates = newIndex(config.BackfillOrder, config.ShortestFirst)
	}
}

func (e *easy) pass(ctx context.Context, c *Cluster) {
	e.reviewReservation(c)
	if c.isDisturbed {
		e.follow(c)
	}
	isAlone := c.oldest == c.firstNew && c.oldest == len(c.jobs)-1
	if isAlone && c.fits(c.oldest) {
		c.start(c.oldest)
		return
	}
	for id := c.firstNew; id < len(c.jobs); id++ {
		if c.isDisturbed && !c.isWaiting(id) {
			continue
		}
		e.sizes.add(c.jobs[id].need.Processors)
		if e.queue != nil {
			e.queue.add(c, id)
		}
	}
	if changing, ok := e.queue.(*cohorts); ok && !changing.anyWithin(c.amount(c.free)) {
		// No job can start, whatever the order, and ranking is the expensive part of a pass.
		return
	}
	for e.sizes.mayHave(0, c.free.Processors) {
		head := c.oldest
		if e.queue != nil {
			head = c.firstOverdue()
		}
		if head == none {
			if c.mustQuit(ctx) {
				return
			}
			head = e.queue.first(c, &everything).job
		}
		if !c.hasRoomFor(head) || !c.fits(head) {
			if e.candidates != nil {
				e.backfill(ctx, c, head)
			}
			return
		}
		c.start(head)
		e.dequeue(c, head)
		e.reservedFor = none
	}
}

// reviewReservation drops the reservation if the jobs that have ended may have changed it.
func (e *easy) reviewReservation(c *Cluster) {
	for _, id := range c.ended {
		// A job that was to end before the shadow time changes nothing then, nor just before.
		if j := &c.jobs[id]; j.expected >= e.reserved.shadow {
			e.refused = 0
			if !e.reserved.survives(j) {
				e.reservedFor = none
			}
		}
	}
	// On nodes a reservation also depends on outages, and on where other jobs were put.
	if c.nodes != nil {
		e.reservedFor = none
	}
}

// follow takes in the jobs that have returned, or were withdrawn or released, since the last pass.
func (e *easy) follow(c *Cluster) {
	e.reservedFor = none
	for _, id := range c.withdrawn {
		e.dequeue(c, id)
	}
	for _, id := range slices.Concat(c.returned, c.released) {
		if !c.isWaiting(id) {
			continue
		}
		e.sizes.add(c.jobs[id].need.Processors)
		if e.queue != nil {
			e.queue.add(c, id)
		}
		if id < e.indexed && !e.sharesIndex {
			e.candidates.add(c, id)
		}
	}
}

// dequeue takes a job that waits no more out of the indexes that have it.
func (e *easy) dequeue(c *Cluster, id int) {
	e.sizes.remove(c.jobs[id].need.Processors)
	if e.queue != nil {
		e.queue.remove(c, id)
	}
	if id < e.indexed && !e.sharesIndex {
		e.candidates.remove(c, id)
	}
}

// startsPerCheck is how many jobs a pass backfills between two checks of the context.
const startsPerCheck = 16

// backfill starts, in the backfill order, the jobs that cannot delay the head.
//
// It asks an index, again and again, for the first job that passes the test and follows the last one started.
// That equals one walk of the queue.
func (e *easy) backfill(ctx context.Context, c *Cluster, head int) {
	corrected := c.correct(false)
	// A shadow time that has been reached depends on jobs that have outlived their limits, so it moves with the clock.
	isStale := corrected || head != e.reservedFor || e.reserved.shadow <= c.now
	if isStale {
		e.reserved = c.reserve(head)
		e.reservedFor = head
	}
	e.indexed = max(e.indexed, c.oldest)
	anyArrivalPasses := !e.inArrivalOrder && e.indexArrivals(c)
	// Where memory counts too, a job may have been refused for that alone.
	if isStale || anyArrivalPasses || c.config.Capacity.Memory > 0 {
		e.refused = 0
	}
	for isResumed := false; e.sizes.mayHave(e.refused, c.free.Processors); isResumed = true {
		c.open(&e.window, &e.reserved)
		e.window.refused = uint32(e.refused)
		e.window.isResumed = isResumed
		e.window.last = e.candidates.first(c, &e.window)
		id := e.window.last.job
		if id == none || len(c.started)%startsPerCheck == startsPerCheck-1 && c.mustQuit(ctx) {
			break
		}
		c.startBeside(id, &e.reserved)
		e.dequeue(c, id)
	}
	// In the order of arrival the new jobs come last, and so are tried without the index.
	for ; e.indexed < len(c.jobs); e.indexed++ {
		switch id := e.indexed; {
		case !c.isWaiting(id):
		case c.hasRoomFor(id) && c.canBackfill(id, &e.reserved):
			c.startBeside(id, &e.reserved)
			e.dequeue(c, id)
		default:
			e.arrivals.add(c, id)
		}
	}
	e.refused = c.free.Processors
}

// indexArrivals makes candidates of the waiting jobs that are not yet, and reports whether any of them could start.
func (e *easy) indexArrivals(c *Cluster) (anyPasses bool) {
	for ; e.indexed < len(c.jobs); e.indexed++ {
		if !c.isWaiting(e.indexed) {
			continue
		}
		if !e.sharesIndex {
			e.candidates.add(c, e.indexed)
		}
		anyPasses = anyPasses || c.canBackfill(e.indexed, &e.reserved)
	}
	return anyPasses
}
