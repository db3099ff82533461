package dispatch

import (
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/estimate"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/policy"
)

// A machine keeps the clock, the queue and the running jobs for a rule.
type machine struct {
	Setup
	Schedule

	now      float64
	wake     float64 // a pass that the rule asked for
	free     policy.Resources
	queue    []waiter
	running  runners
	finishes simcore.Events[int]
	// expected is when each running job should end; it is 0 for one that has not started.
	expected []float64
	// Jobs below arrived have been submitted, and those below oldest have started.
	arrived, oldest int

	// What this instant brought.
	firstNew       int
	ended, started []int

	err error
}

// A waiter is a job in the queue.
type waiter struct {
	job       int
	need      policy.Resources
	predicted float64
	rank      float64 // the lowest goes first, and then the oldest
	reserved  float64 // its planned start, under the conservative rule
}

func newMachine(setup Setup) *machine {
	n := len(setup.Jobs)
	m := &machine{Setup: setup, free: setup.Capacity, wake: math.Inf(1), expected: make([]float64, n)}
	m.Start, m.Backfilled = make([]float64, n), make([]bool, n)
	return m
}

func (m *machine) need(job int) policy.Resources {
	j := &m.Jobs[job]
	if m.Capacity.Memory == 0 {
		return policy.Resources{Processors: j.Size}
	}
	return policy.Resources{Processors: j.Size, Memory: Memory(j, &m.Records[j.Record])}
}

// limit is the job's requested time, or 0.
func (m *machine) limit(job int) float64 { return max(0, m.Records[m.Jobs[job].Record].RequestedTime) }

func (m *machine) submitted(job int) estimate.Job {
	return joblog.Submitted(&m.Jobs[job], &m.Records[m.Jobs[job].Record])
}

// advance moves to the next instant and applies its finishes, then its submissions. It reports false if there is none.
func (m *machine) advance() bool {
	m.now = min(m.wake, m.finishes.NextTime())
	if m.arrived < len(m.Jobs) {
		m.now = min(m.now, m.Jobs[m.arrived].Submit)
	}
	if math.IsInf(m.now, 1) {
		return false
	}
	if m.wake == m.now {
		m.wake = math.Inf(1)
	}
	m.ended, m.started = m.ended[:0], m.started[:0]
	for m.finishes.NextTime() <= m.now {
		job, _ := m.finishes.Next()
		m.finish(job)
	}
	for m.firstNew = m.arrived; m.arrived < len(m.Jobs) && m.Jobs[m.arrived].Submit <= m.now; m.arrived++ {
		m.submit(m.arrived)
	}
	return true
}

func (m *machine) finish(job int) {
	m.free = m.free.Plus(m.need(job))
	m.running.remove(runner{m.expected[job], job})
	m.ended = append(m.ended, job)
	if m.Estimator != nil {
		m.Estimator.Observe(estimate.Outcome{Job: m.submitted(job), Runtime: m.Jobs[job].Runtime, End: m.now})
	}
}

func (m *machine) submit(job int) {
	if m.Estimator != nil {
		m.Jobs[job].Estimate = m.Estimator.Predict(m.submitted(job))
		if limit := m.limit(job); limit > 0 {
			m.Jobs[job].Estimate = min(m.Jobs[job].Estimate, limit)
		}
	}
	w := waiter{job: job, need: m.need(job), predicted: m.Jobs[job].Estimate, reserved: math.Inf(1)}
	w.rank = m.Order.rank(&w)
	place := len(m.queue)
	if place > 0 && m.Order != WFP && w.rank < m.queue[place-1].rank {
		place, _ = slices.BinarySearchFunc(m.queue, w, byRank)
	}
	m.queue = slices.Insert(m.queue, place, w)
}

// start leaves the job in the queue, for the rule to take out.
func (m *machine) start(job int) {
	m.Start[job], m.expected[job] = m.now, after(m.now, m.Jobs[job].Estimate)
	m.free = m.free.Minus(m.need(job))
	m.finishes.At(m.now+m.Jobs[job].Runtime, job)
	m.running.add(runner{m.expected[job], job})
	m.started = append(m.started, job)
}

// startAt starts the job at a place in the queue, and closes the gap from its nearer end.
func (m *machine) startAt(place int) {
	m.start(m.queue[place].job)
	if place > len(m.queue)/2 {
		m.queue = slices.Delete(m.queue, place, place+1)
		return
	}
	copy(m.queue[1:], m.queue[:place])
	m.queue = m.queue[1:]
}

// after is start + duration, but later than start even where rounding would swallow the duration.
func after(start, duration float64) float64 {
	if end := start + duration; end > start {
		return end
	}
	return math.Nextafter(start, math.Inf(1))
}

func (m *machine) hasStarted(job int) bool { return m.expected[job] != 0 }

func (m *machine) markBackfilled() {
	for m.oldest < m.arrived && m.hasStarted(m.oldest) {
		m.oldest++
	}
	for _, job := range m.started {
		m.Backfilled[job] = job > m.oldest
	}
}
