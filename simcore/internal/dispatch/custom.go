package dispatch

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gridsweep/gridsweep/simcore/policy"
)

// Custom lets a user's policy make the passes.
func Custom(p policy.Policy) Rule {
	c := &custom{policy: p, name: p.Name()}
	if stateful, ok := p.(policy.Stateful); ok {
		c.policy = stateful.NewRun()
	}
	return c
}

// maxIdlePasses stops a policy that wakes itself for ever and starts nothing.
const maxIdlePasses = 1_000_000

// custom is the policy.Machine that a user's policy sees.
type custom struct {
	policy           policy.Policy
	name             string
	m                *machine
	waiting, running []policy.Job
	idlePasses       int
}

func (c *custom) pass(m *machine) {
	if len(m.queue) == 0 {
		return
	}
	c.m = m
	m.correct(false)
	m.sortQueue()
	c.policy.Schedule(c)
	if len(m.started) > 0 {
		m.queue = slices.DeleteFunc(m.queue, func(w waiter) bool { return m.hasStarted(w.job) })
	}
	if c.idlePasses++; len(m.running) > 0 || m.arrived < len(m.Jobs) {
		c.idlePasses = 0
	} else if c.idlePasses == maxIdlePasses {
		c.fail("has started nothing on an idle machine in %d passes", maxIdlePasses)
	}
}

func (c *custom) fail(format string, args ...any) {
	c.m.err = cmp.Or(c.m.err, fmt.Errorf("at time %.10g the policy %s %s", c.m.now, c.name, fmt.Sprintf(format, args...)))
}

func (c *custom) Now() float64               { return c.m.now }
func (c *custom) Capacity() policy.Resources { return c.m.Capacity }
func (c *custom) Free() policy.Resources     { return c.m.free }

func (c *custom) job(id int) policy.Job {
	job := &c.m.Jobs[id]
	record := &c.m.Records[job.Record]
	return policy.Job{
		ID: id, Need: c.m.need(id), Submit: job.Submit, Predicted: job.Estimate, Requested: c.m.limit(id),
		User: int(record.User), Queue: int(record.Queue),
	}
}

func (c *custom) Waiting() []policy.Job {
	c.waiting = c.waiting[:0]
	for i := range c.m.queue {
		if id := c.m.queue[i].job; !c.m.hasStarted(id) {
			c.waiting = append(c.waiting, c.job(id))
		}
	}
	return c.waiting
}

func (c *custom) Running() []policy.Job {
	c.running = c.running[:0]
	for _, r := range slices.Backward(c.m.running) {
		job := c.job(r.job)
		if job.Start = c.m.Start[r.job]; r.end > job.Start+job.Predicted {
			job.Predicted = r.end - job.Start
		}
		c.running = append(c.running, job)
	}
	return c.running
}

func (c *custom) Start(job policy.Job) {
	m := c.m
	switch {
	case job.ID < 0 || job.ID >= m.arrived || m.hasStarted(job.ID):
		c.fail("started job %d, which is not waiting", job.ID)
	case !m.need(job.ID).Within(m.free):
		c.fail("started job %d, which does not fit: it needs %+v, and %+v is free", job.ID, m.need(job.ID), m.free)
	default:
		m.start(job.ID)
	}
}

func (c *custom) WakeAt(time float64) {
	if !(time > c.m.now) {
		c.fail("asked to wake at %.10g, which is not later", time)
		return
	}
	c.m.wake = time
}
