package sched

import (
	"context"

	"github.com/gridsweep/gridsweep/simcore/policy"
)

// This file lets a caller that steps a plain simulation use some of its processors for something that is no job.

// Free counts the processors that no job holds and that are not withheld.
func (s *Simulation) Free() int { return s.cluster.free.Processors }

// Withhold takes free processors from the jobs. The rule expects them back at a time, but they stay away until Restore.
func (s *Simulation) Withhold(processors int, until float64) {
	if processors > s.Free() {
		panic("sched: more processors are withheld than are free")
	}
	s.cluster.withhold(processors, until)
}

// Restore undoes the Withhold that had the same arguments.
func (s *Simulation) Restore(processors int, until float64) { s.cluster.restore(processors, until) }

// StartOf returns when a job started, if it has.
func (s *Simulation) StartOf(job int) (start float64, ok bool) {
	if job >= len(s.cluster.jobs) || s.cluster.isWaiting(job) {
		return 0, false
	}
	return s.cluster.jobs[job].start, true
}

// End makes a running job finish now, whatever its runtime.
func (s *Simulation) End(job int) {
	schedule := &s.own.schedule
	s.finishes.remove(schedule.Start[job]+schedule.Jobs[job].Runtime, job)
	s.cluster.Finish(s.now, job)
}

// FreeIfRestored is what would be Free after Restore and a pass of EASY in the order of arrival at a time. It changes nothing but trial.
func (s *Simulation) FreeIfRestored(ctx context.Context, trial *Cluster, now float64, processors int, until float64) int {
	c := &s.cluster
	free := c.free.Plus(policy.Resources{Processors: processors})
	if processors == 0 || !c.hasWaiting() {
		return free.Processors
	}
	// The trial needs only to know when the running jobs' processors come back, so it takes them as withheld.
	trial.Reset(c.config)
	for _, next := range c.settle() {
		trial.withhold(next.freed.Processors, next.time)
	}
	trial.restore(processors, until)
	// Behind a job that cannot start and so takes the reservation, only those that fit matter.
	blocked := false
	for id := c.oldest; id < len(c.jobs); id++ {
		j := &c.jobs[id]
		fits := j.need.Within(free)
		if c.isWaiting(id) && (fits || !blocked) {
			trial.Submit(j.submit, j.need, j.predicted, j.limit)
			blocked = blocked || !fits
		}
	}
	trial.beginPass(now)
	trial.rule.pass(ctx, trial)
	return trial.free.Processors
}
