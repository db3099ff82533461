package batch

import (
	"math"

	"github.com/gridsweep/gridsweep/workloads"
)

// A Site is a machine under EASY that is run an instant at a time, so that a
// guest from outside can hold some of its processors between the local jobs.
type Site struct {
	scheduler Scheduler
	// trial answers what would start without the guest.
	trial   Scheduler
	waiting []workloads.Job

	held      int
	heldUntil float64
}

// Reset empties the machine and gives it jobs, as Scheduler.Run takes them. A job
// whose Runtime is +Inf is the guest's request, to Await once before the first Hold.
func (s *Site) Reset(jobs []workloads.Job, processors int) {
	s.scheduler.reset(jobs, processors)
	s.scheduler.now, s.held = 0, 0
	for i := range s.scheduler.Start {
		s.scheduler.Start[i] = math.NaN()
	}
}

// NextTime is when a job next arrives or ends, and +Inf if none will.
func (s *Site) NextTime() float64 {
	q := &s.scheduler
	if q.arrived < len(q.jobs) {
		return min(q.finishes.NextTime(), q.jobs[q.arrived].Submit)
	}
	return q.finishes.NextTime()
}

// AdvanceTo runs all instants up to and including a finite time.
func (s *Site) AdvanceTo(time float64) {
	for s.NextTime() <= time {
		s.scheduler.advance(EASY)
		s.scheduler.pass(EASY)
	}
	s.scheduler.now = max(s.scheduler.now, time)
}

// Await runs until a job has started, and returns when it did, or +Inf if it has not
// by the deadline. The processors of the guest's request become its holding.
func (s *Site) Await(job int, deadline float64) float64 {
	q := &s.scheduler
	for math.IsNaN(q.Start[job]) {
		next := s.NextTime()
		if next > deadline || math.IsInf(next, 1) {
			return math.Inf(1)
		}
		s.AdvanceTo(next)
	}
	if request := q.jobs[job]; math.IsInf(request.Runtime, 1) {
		s.held, s.heldUntil = request.Size, q.Start[job]+request.Estimate
	}
	return q.Start[job]
}

// Hold replaces the guest's holding, and starts the local jobs that then can. EASY expects
// the processors back at until, but they stay held until the next call. It panics if they are not there.
func (s *Site) Hold(processors int, until float64) {
	q := &s.scheduler
	if processors > q.free+s.held {
		panic("batch: a guest would overcommit the site")
	}
	if s.held > 0 {
		q.running.remove(s.heldUntil, s.held)
	}
	if processors > 0 {
		q.running.add(until, processors)
	}
	q.free += s.held - processors
	s.held, s.heldUntil, q.stale = processors, until, true
	q.pass(EASY)
}

// Available is what would be free if the guest left now and the local jobs went first.
func (s *Site) Available() int {
	q, trial := &s.scheduler, &s.trial
	free := q.free + s.held
	if s.held == 0 || q.head == q.arrived {
		return free
	}
	// Behind a job that cannot start and so takes the reservation, only those that fit matter.
	s.waiting = s.waiting[:0]
	for i, blocked := q.head, false; i < q.arrived; i++ {
		if fits := q.jobs[i].Size <= free; !q.Backfilled[i] && (fits || !blocked) {
			s.waiting, blocked = append(s.waiting, q.jobs[i]), blocked || !fits
		}
	}
	trial.reset(s.waiting, free)
	trial.now, trial.arrived = q.now, len(s.waiting)
	trial.running = append(trial.running, q.running...)
	trial.running.remove(s.heldUntil, s.held)
	trial.pass(EASY)
	return trial.free
}
