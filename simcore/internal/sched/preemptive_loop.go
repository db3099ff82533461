package sched

import (
	"context"

	"github.com/gridsweep/gridsweep/simcore/internal/formula"
	"github.com/gridsweep/gridsweep/simcore/internal/reuse"
)

// A preemptiveLoop runs the rule Preemptive without a Cluster, where suitsPreemptiveLoop allows. It gives the same stints.
//
// In its orders, time alone never puts a waiting job ahead of a running one, so the jobs stay sorted between passes, and
// the passes of a quantum would change nothing.
//
// By remaining time a running job's priority rises, and the list has an old one, which is too low if anything. A job that
// keeps running with that would do so with its true one, and would keep out the same jobs. So only a job that is to stop is ranked again.
type preemptiveLoop struct {
	*Simulation
	byRemaining bool
	free        int
	// states has one for each job that has arrived.
	states []jobState
	// list has the jobs that wait or run, of those below the number listed. Only a full pass
	// needs the later ones, and many of them finish before there is one.
	list   priorityList
	listed int
	// waiting has a bit for each job, of which waitingCount are set. The words before firstWord have none.
	waiting                 []uint64
	waitingCount, firstWord int
	// These are buffers.
	outdated, firstStarts []int32
}

// A jobState is how far a job has come.
type jobState struct {
	// listedJob has the priority that the job has in the list, or would have had on arrival.
	listedJob
	// attained is the work of its earlier stints, and workingFrom when it had paid the restart of its latest.
	attained, workingFrom float64
	// stint is the place of its latest among the stints, or none.
	stint      int32
	isFinished bool
}

// suitsPreemptiveLoop reports whether only the rule stops jobs, on processors alone, in an order that is fixed or by remaining time.
func (setup *Setup) suitsPreemptiveLoop() bool {
	order := setup.Order
	keepsOrder := order.IsArrival() || setup.Threshold == nil && (!order.Reads(whileRunning...) || isByRemaining(order))
	return setup.Rule == Preemptive && keepsOrder && setup.Capacity.Memory == 0 && setup.isUndisturbed()
}

func isByRemaining(order *formula.Formula) bool { return order.Canonical() == "-remaining" }

// run fills in the schedule and the stints of a simulation that has just been configured.
func (l *preemptiveLoop) run(ctx context.Context, s *Simulation) error {
	l.reset(s)
	for instants := uint(0); !l.own.IsDone() && l.cluster.err == nil; instants++ {
		if instants%instantsPerCheck == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		l.now = sooner(l.own.next, l.finishes.next)
		anyFinished := l.finishes.next <= l.now
		for l.finishes.next <= l.now {
			l.finish(l.finishes.pop())
		}
		waitedBefore, firstNew := l.waitingCount, len(l.states)
		for l.own.next <= l.now {
			l.arrive()
		}
		// A lone arrival that fits beside all that run displaces none. It goes first unless a finish has made room for another.
		isLone := len(l.states) == firstNew+1 && (waitedBefore == 0 || !anyFinished)
		switch {
		case isLone && int(l.states[firstNew].size) <= l.free:
			l.start(int32(firstNew))
			l.own.schedule.Backfilled[firstNew] = waitedBefore > 0
		case l.waitingCount > 0:
			l.pass(ctx)
		}
	}
	return l.cluster.err
}

func (l *preemptiveLoop) reset(s *Simulation) {
	jobs := len(s.setup.Jobs)
	words := jobs/64 + 1
	*l = preemptiveLoop{
		Simulation: s, byRemaining: isByRemaining(s.setup.Order), free: s.setup.Capacity.Processors, list: l.list,
		states: reuse.Emptied(l.states, jobs), waiting: reuse.Emptied(l.waiting, words)[:words],
	}
	clear(l.waiting)
	l.list.reset()
	s.stints = reuse.Emptied(s.stints, jobs)
}

func (l *preemptiveLoop) arrive() {
	job, id := l.own.take(l.now), int32(len(l.states))
	l.states = append(l.states, jobState{})
	j := &l.states[id]
	j.id = id
	j.size = int32(job.Size)
	j.stint = none
	switch {
	case l.byRemaining:
		j.priority = -job.Estimate
	case !l.setup.Order.IsArrival():
		j.priority = l.fixedPriority(id)
	}
	l.enqueue(id)
}

func (l *preemptiveLoop) fixedPriority(id int32) float64 {
	jobs := l.own.schedule.Jobs
	job := &jobs[id]
	values := formula.Values{
		formula.Submit: job.Submit - jobs[0].Submit, formula.Processors: float64(job.Size),
		formula.Predicted: job.Estimate, formula.Requested: l.own.requested(job),
	}
	if l.needsDetails {
		details := l.own.detailsOf(job)
		details.Fill(&values, l.cluster.readsNames)
	}
	return l.setup.Order.Priority(&values)
}

// bitOf finds a job in preemptiveLoop.waiting.
func bitOf(id int32) (word int, bit uint64) { return int(uint32(id) / 64), 1 << (uint32(id) % 64) }

func (l *preemptiveLoop) enqueue(id int32) {
	word, bit := bitOf(id)
	l.waiting[word] |= bit
	l.waitingCount++
	l.firstWord = min(l.firstWord, word)
}

// anyOlderWaits reports whether a job of a lower number is waiting.
func (l *preemptiveLoop) anyOlderWaits(id int32) bool {
	word, bit := bitOf(id)
	for l.firstWord < word && l.waiting[l.firstWord] == 0 {
		l.firstWord++
	}
	return l.firstWord < word || l.waiting[word]&(bit-1) != 0
}

// pass runs each job that fits in what the higher ones leave, and stops the others.
func (l *preemptiveLoop) pass(ctx context.Context) {
	for ; l.listed < len(l.states); l.listed++ {
		if j := &l.states[l.listed]; !j.isFinished {
			l.list.add(j.listedJob, j.stint != none)
		}
	}
	l.list.plan(l.setup.Capacity.Processors)
	for l.byRemaining && l.rankStoppingAgain() {
		if l.cluster.mustQuit(ctx) {
			return
		}
		l.list.plan(l.setup.Capacity.Processors)
	}
	l.firstStarts = l.firstStarts[:0]
	for _, s := range l.list.scanned {
		for place := range setBits(s.stopping()) {
			l.stop(s.jobs[place].id)
		}
		for place := range setBits(s.starting()) {
			id := s.jobs[place].id
			if l.states[id].stint == none {
				l.firstStarts = append(l.firstStarts, id)
			}
			l.start(id)
		}
		s.current = s.planned
	}
	for _, id := range l.firstStarts {
		l.own.schedule.Backfilled[id] = l.anyOlderWaits(id)
	}
}

// rankStoppingAgain gives the jobs that the plan stops their present priorities, and reports whether any may have moved in the list.
func (l *preemptiveLoop) rankStoppingAgain() bool {
	l.outdated = l.outdated[:0]
	for _, s := range l.list.scanned {
		for place := range setBits(s.stopping()) {
			job := s.jobs[place]
			job.priority = -l.remaining(job.id)
			if place > 0 && s.jobs[place-1].isAhead(job) {
				s.jobs[place].priority = job.priority
				l.states[job.id].priority = job.priority
			} else if job.priority != s.jobs[place].priority {
				l.outdated = append(l.outdated, job.id)
			}
		}
	}
	for _, id := range l.outdated {
		j := &l.states[id]
		l.list.remove(j.listedJob)
		j.priority = -l.remaining(id)
		l.list.add(j.listedJob, true)
	}
	return len(l.outdated) > 0
}

// remaining is the work that a running job is expected to have left.
func (l *preemptiveLoop) remaining(id int32) float64 {
	j := &l.states[id]
	attained := j.attained + later(0, l.now-j.workingFrom)
	return later(0, l.own.schedule.Jobs[id].Estimate-attained)
}

// start opens a job's next stint, which is written as it will be if nothing stops it.
func (l *preemptiveLoop) start(id int32) {
	j, schedule := &l.states[id], &l.own.schedule
	job := &schedule.Jobs[id]
	queued, restart := job.Submit, 0.0
	if j.stint == none {
		schedule.Start[id] = l.now
	} else {
		queued, restart = l.stints[j.stint].End, l.setup.Costs.Restart
	}
	schedule.Waits[id] += l.now - queued
	j.workingFrom = l.now + restart
	j.stint = int32(len(l.stints))
	l.stints = append(l.stints, Stint{})
	stint := &l.stints[j.stint]
	stint.Queued = queued
	stint.Start = l.now
	stint.Work = job.Runtime - j.attained
	stint.End = l.now + (restart + later(0, stint.Work))
	stint.Overhead = restart
	stint.Job = id
	stint.Processors = j.size
	l.finishes.add(stint.End, int(id))
	l.free -= job.Size
	word, bit := bitOf(id)
	l.waiting[word] &^= bit
	l.waitingCount--
	l.guard.checkStart(l.Simulation)
}

func (l *preemptiveLoop) stop(id int32) {
	j := &l.states[id]
	stint := &l.stints[j.stint]
	l.finishes.remove(stint.End, int(id))
	stint.End = l.now
	stint.Outcome = Stopped
	stint.Work = later(0, l.now-j.workingFrom)
	stint.Overhead = later(0, l.now-stint.Start-stint.Work)
	j.attained += stint.Work
	l.free += int(j.size)
	l.enqueue(id)
}

func (l *preemptiveLoop) finish(id int) {
	j := &l.states[id]
	j.isFinished = true
	l.free += int(j.size)
	if id < l.listed {
		l.list.remove(j.listedJob)
	}
	l.own.settle(id, l.now)
}
