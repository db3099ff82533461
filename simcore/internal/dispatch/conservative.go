package dispatch

import (
	"cmp"
	"math"
	"slices"
)

// Conservative gives every job, on arrival, the earliest reservation that delays no other.
// When a job ends, each waiting job in queue order moves to its earliest place, which is never later.
// Only a running job that outlives its prediction can break a promise.
func Conservative() Rule { return &conservative{next: math.Inf(1)} }

type conservative struct {
	plan    plan
	next    float64 // the earliest reservation
	waiters []*waiter
}

func (c *conservative) pass(m *machine) {
	if m.Promised == nil {
		m.Promised = make([]float64, len(m.Jobs))
		c.plan.reset(m.now, m.Capacity)
	}
	c.plan.advance(m.now)
	if m.correct(true) {
		c.replan(m)
	} else {
		for _, job := range m.ended {
			c.plan.release(m.now, m.expected[job], m.need(job))
		}
	}
	if len(m.ended) > 0 {
		c.compress(m)
	}
	c.promise(m)
	if c.next <= m.now {
		c.startDue(m)
	}
	m.wake = c.next
	if len(m.running) > 0 {
		m.wake = min(m.wake, m.running[len(m.running)-1].end)
	}
}

// place moves a job to its earliest place, or gives it its first. The job placed just before it may be nil.
func (c *conservative) place(w, previous *waiter, now float64) {
	from, old := now, w.reserved
	// Sweeps submit thousands of like jobs in a row, and none can go where the one before could not.
	if previous != nil && previous.need == w.need && previous.predicted == w.predicted && previous.reserved <= old {
		from = previous.reserved
	}
	if from < old {
		w.reserved = c.plan.earliest(w.need, w.predicted, from, old)
	}
	if w.reserved < old {
		end := after(w.reserved, w.predicted)
		c.plan.take(w.reserved, min(end, old), w.need)
		c.plan.release(max(end, old), after(old, w.predicted), w.need)
	}
	c.next = min(c.next, w.reserved)
}

func (c *conservative) compress(m *machine) {
	m.sortQueue()
	var previous *waiter
	for i := range m.queue {
		if w := &m.queue[i]; w.job < m.firstNew {
			c.place(w, previous, m.now)
			previous = w
		}
	}
	c.plan.tidy()
}

// promise reserves for this instant's arrivals, the oldest first.
func (c *conservative) promise(m *machine) {
	c.waiters = c.waiters[:0]
	for i := len(m.queue) - 1; len(c.waiters) < m.arrived-m.firstNew; i-- {
		if m.queue[i].job >= m.firstNew {
			c.waiters = append(c.waiters, &m.queue[i])
		}
	}
	slices.SortFunc(c.waiters, func(a, b *waiter) int { return a.job - b.job })
	var previous *waiter
	for _, w := range c.waiters {
		c.place(w, previous, m.now)
		m.Promised[w.job], previous = w.reserved, w
	}
}

// replan makes the plan again after a correction. Jobs reserve in the order that they were due to start.
func (c *conservative) replan(m *machine) {
	c.plan.reset(m.now, m.free)
	for _, r := range slices.Backward(m.running) {
		c.plan.releaseForGood(r.end, m.need(r.job))
	}
	c.waiters, c.next = c.waiters[:0], math.Inf(1)
	for i := range m.queue {
		if m.queue[i].job < m.firstNew {
			c.waiters = append(c.waiters, &m.queue[i])
		}
	}
	slices.SortFunc(c.waiters, func(a, b *waiter) int { return cmp.Or(cmp.Compare(a.reserved, b.reserved), a.job-b.job) })
	var previous *waiter
	for _, w := range c.waiters {
		w.reserved = math.Inf(1)
		c.place(w, previous, m.now)
		previous = w
	}
}

func (c *conservative) startDue(m *machine) {
	c.next = math.Inf(1)
	kept := 0
	for i := range m.queue {
		if w := &m.queue[i]; w.reserved <= m.now {
			m.start(w.job)
		} else {
			c.next = min(c.next, w.reserved)
			m.queue[kept] = *w
			kept++
		}
	}
	m.queue = m.queue[:kept]
}
