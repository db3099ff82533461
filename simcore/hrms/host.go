package hrms

import (
	"context"
	"math"

	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/workloads"
)

// A host is a machine under EASY that the application shares with the local jobs. It steps a simulation, from which it withholds
// the application's processors.
type host struct {
	machine sched.Simulation
	// ctx is that of the run. Once it is cancelled no more instants are run, and the caller must drop the results.
	ctx context.Context
	now float64
	// held is what is withheld, and heldUntil when EASY expects it back.
	held      int
	heldUntil float64
	// granted is the job through which the application holds processors until its first call of hold, or -1.
	granted int
	trial   sched.Cluster
}

// reset empties the machine and gives it jobs. One whose Runtime is +Inf is the application's request, to await before the first hold.
func (h *host) reset(ctx context.Context, jobs []workloads.Job, processors int) {
	h.machine.Reset(sched.Plain(jobs, processors))
	h.ctx = ctx
	h.now = 0
	h.held = 0
	h.granted = -1
}

// nextTime is when a job next arrives or ends, and +Inf if none will.
func (h *host) nextTime() float64 {
	if h.ctx.Err() != nil {
		return math.Inf(1)
	}
	return h.machine.NextTime()
}

// advanceTo runs all instants up to and including a finite time.
func (h *host) advanceTo(time float64) {
	for next := h.nextTime(); next <= time; next = h.nextTime() {
		h.machine.Advance(next)
		_ = h.machine.Pass(h.ctx) // Its only error is the context's, which nextTime finds too.
	}
	h.now = max(h.now, time)
}

// await runs until a job has started, and returns when it did, or +Inf if it has not by the deadline.
func (h *host) await(job int, deadline float64) float64 {
	start, hasStarted := h.machine.StartOf(job)
	for ; !hasStarted; start, hasStarted = h.machine.StartOf(job) {
		next := h.nextTime()
		if next > deadline || math.IsInf(next, 1) {
			return math.Inf(1)
		}
		h.advanceTo(next)
	}
	if math.IsInf(h.machine.Schedule().Jobs[job].Runtime, 1) {
		h.granted = job
	}
	return start
}

// hold replaces what the application holds, and starts the local jobs that then can.
// EASY expects the processors back at until, but they stay held until the next call.
func (h *host) hold(processors int, until float64) {
	if h.ctx.Err() != nil {
		return
	}
	h.machine.Advance(h.now)
	if h.granted >= 0 {
		h.machine.End(h.granted)
		h.granted = -1
	}
	h.machine.Restore(h.held, h.heldUntil)
	h.held, h.heldUntil = processors, until
	h.machine.Withhold(processors, until)
	_ = h.machine.Pass(h.ctx) // Its only error is the context's.
}

// available is how many processors would be free if the application left now and the local jobs went first.
func (h *host) available() int {
	return h.machine.FreeIfRestored(h.ctx, &h.trial, h.now, h.held, h.heldUntil)
}
