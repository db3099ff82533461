package sched

import (
	"context"
	"math"

	"github.com/gridsweep/gridsweep/simcore/policy"
	"github.com/gridsweep/gridsweep/workloads"
)

// A Stepper is a machine under plain EASY that is run an instant at a time, so that a
// guest from outside can hold some of its processors between the local jobs.
type Stepper struct {
	simulation Simulation
	// ctx is that of the run. Once it is cancelled no more instants are run, and the caller must drop the results.
	ctx context.Context
	now float64
	// held is what the guest holds, and heldUntil when EASY expects it back. If the guest
	// got it through the queue, request is the number of that job, and otherwise none.
	held      policy.Resources
	heldUntil float64
	request   int
	// trial is a copy of the queue, on which Available tries a pass without the guest.
	trial Cluster
}

// Reset empties the machine and gives it jobs, as Plain takes them. A job whose
// Runtime is +Inf is the guest's request, to Await once before the first Hold.
func (s *Stepper) Reset(ctx context.Context, jobs []workloads.Job, processors int) {
	s.simulation.reset(Plain(jobs, processors))
	s.ctx = ctx
	s.now = 0
	s.held = policy.Resources{}
	s.request = none
}

// NextTime is when a job next arrives or ends, and +Inf if none will.
func (s *Stepper) NextTime() float64 {
	if s.simulation.cluster.interrupted(s.ctx) {
		return math.Inf(1)
	}
	return s.simulation.nextTime()
}

// step runs an instant. Its only error is the context's, which NextTime finds too.
func (s *Stepper) step(time float64) {
	s.now = time
	_ = s.simulation.step(s.ctx, time)
}

// AdvanceTo runs all instants up to and including a finite time.
func (s *Stepper) AdvanceTo(time float64) {
	for next := s.NextTime(); next <= time; next = s.NextTime() {
		s.step(next)
	}
	s.now = max(s.now, time)
}

// Await runs until a job has started, and returns when it did, or +Inf if it has not
// by the deadline. The processors of the guest's request become its holding.
func (s *Stepper) Await(id int, deadline float64) float64 {
	c := &s.simulation.cluster
	for id >= len(c.jobs) || !c.hasStarted(id) {
		next := s.NextTime()
		if next > deadline || math.IsInf(next, 1) {
			return math.Inf(1)
		}
		s.AdvanceTo(next)
	}
	j := &c.jobs[id]
	if math.IsInf(s.simulation.schedule.Jobs[id].Runtime, 1) {
		s.request = id
		s.held = j.need
		s.heldUntil = j.expected
	}
	return j.start
}

// Hold replaces the guest's holding, and starts the local jobs that then can. EASY expects
// the processors back at until, but they stay held until the next call. It panics if they are not there.
func (s *Stepper) Hold(processors int, until float64) {
	c := &s.simulation.cluster
	if c.interrupted(s.ctx) {
		return
	}
	if processors > c.free.Processors+s.held.Processors {
		panic("sched: a guest would overcommit the machine")
	}
	if s.request != none {
		c.release(s.request)
		s.request = none
	} else {
		c.unhold(s.held, s.heldUntil)
	}
	s.held = policy.Resources{Processors: processors}
	s.heldUntil = until
	c.hold(s.held, until)
	s.step(s.now)
}

// hold takes free resources for something that is no job, and expects them back at a time.
func (c *Cluster) hold(held policy.Resources, until float64) {
	if held.Processors > 0 {
		c.free = c.free.Minus(held)
		c.addRelease(until, held)
	}
	c.easy.reservedFor = none
}

// unhold undoes hold.
func (c *Cluster) unhold(held policy.Resources, until float64) {
	if held.Processors > 0 {
		c.free = c.free.Plus(held)
		c.removeRelease(until, held)
	}
	c.easy.reservedFor = none
}

// Available is how many processors would be free if the guest left now and the local jobs went first.
func (s *Stepper) Available() int {
	c := &s.simulation.cluster
	free := c.free.Plus(s.held)
	if s.held.Processors == 0 || !c.hasWaiting() {
		return free.Processors
	}
	// The trial needs only to know when the running jobs' processors come back, so it takes them as holdings.
	trial := &s.trial
	trial.Reset(c.config)
	trial.free = c.free
	for _, next := range c.settle() {
		trial.addRelease(next.time, next.freed)
	}
	trial.unhold(s.held, s.heldUntil)
	// Behind a job that cannot start and so takes the reservation, only those that fit matter.
	blocked := false
	for id := c.oldest; id < len(c.jobs); id++ {
		j := &c.jobs[id]
		fits := j.need.Within(free)
		if !c.hasStarted(id) && (fits || !blocked) {
			trial.Submit(j.submit, j.need, j.predicted, j.limit)
			blocked = blocked || !fits
		}
	}
	_, _ = trial.Pass(s.ctx, s.now) // Its only error is the context's.
	return trial.free.Processors
}
