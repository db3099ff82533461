// Package batch schedules rigid jobs on one machine, first come first served or
// with EASY backfilling. docs/replay.md states the rules, ties included.
package batch

import (
	"context"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads"
)

// A Policy decides which waiting jobs start.
type Policy int

// The policies.
const (
	FCFS Policy = iota
	EASY
)

// A Schedule says, for each job, when it started and whether it passed the head of the queue.
type Schedule struct {
	Start      []float64
	Backfilled []bool
}

// A Scheduler replays workloads one after another, reusing its memory.
type Scheduler struct {
	Schedule

	jobs     []workloads.Job
	now      float64
	free     int
	finishes simcore.Events[int32]

	// The queue is the jobs from head up to arrived that were not backfilled.
	head, arrived int
	// Under EASY the queued jobs below indexed are also in backlog.
	indexed int
	backlog backlog
	running releases
	// reserved is the head's reservation. It holds until a job ends or the head changes.
	reserved reservation
	stale    bool
}

// Run schedules jobs, which are in submit order and no larger than the machine.
// The schedule is valid until the next call.
func (s *Scheduler) Run(ctx context.Context, jobs []workloads.Job, processors int, policy Policy) (Schedule, error) {
	s.reset(jobs, processors)
	for instants := 0; s.head < len(jobs); instants++ {
		if instants%8192 == 0 && ctx.Err() != nil {
			return Schedule{}, ctx.Err()
		}
		s.advance(policy)
		s.pass(policy)
	}
	return s.Schedule, nil
}

func (s *Scheduler) reset(jobs []workloads.Job, processors int) {
	s.Start = slices.Grow(s.Start[:0], len(jobs))[:len(jobs)]
	s.Backfilled = slices.Grow(s.Backfilled[:0], len(jobs))[:len(jobs)]
	clear(s.Backfilled)
	s.jobs, s.free = jobs, processors
	s.head, s.arrived, s.indexed, s.stale = 0, 0, 0, true
	s.finishes.Reset()
	s.backlog.reset()
	s.running = s.running[:0]
}

// advance moves to the next instant and applies all its finishes and submissions.
func (s *Scheduler) advance(policy Policy) {
	s.now = s.finishes.NextTime()
	if s.arrived < len(s.jobs) && s.jobs[s.arrived].Submit < s.now {
		s.now = s.jobs[s.arrived].Submit
	}
	for s.finishes.NextTime() <= s.now {
		i, _ := s.finishes.Next()
		job := &s.jobs[i]
		s.free += job.Size
		s.stale = true
		if policy == EASY {
			s.running.remove(s.Start[i]+job.Estimate, job.Size)
		}
	}
	for s.arrived < len(s.jobs) && s.jobs[s.arrived].Submit <= s.now {
		s.arrived++
	}
}

// pass starts the jobs that can start now.
func (s *Scheduler) pass(policy Policy) {
	s.startFromHead(policy)
	if policy == EASY && s.head < s.arrived && s.free > 0 {
		s.backfill()
	}
}

func (s *Scheduler) startFromHead(policy Policy) {
	for ; s.head < s.arrived; s.head++ {
		if s.Backfilled[s.head] {
			continue
		}
		if s.jobs[s.head].Size > s.free {
			return
		}
		if s.head < s.indexed {
			s.backlog.remove(s.backlog.oldest(s.jobs[s.head].Size))
		}
		s.start(s.head, policy)
		s.stale = true
	}
}

func (s *Scheduler) start(i int, policy Policy) {
	job := &s.jobs[i]
	s.Start[i] = s.now
	s.free -= job.Size
	s.finishes.At(s.now+job.Runtime, int32(i))
	if policy == EASY {
		s.running.add(s.now+job.Estimate, job.Size)
	}
}

// backfill starts, in queue order, the jobs that cannot delay the head.
//
// Each start only tightens the test, so a job passed over stays passed over
// while the reservation holds, and then only new arrivals need a look.
func (s *Scheduler) backfill() {
	// A reservation for the present waits on jobs that have outlived their estimates, and moves with the clock.
	if s.stale || s.reserved.shadow <= s.now {
		s.reserved, s.stale = s.running.reserve(s.now, s.free, s.jobs[s.head].Size), false
		for s.free > 0 {
			place, ok := s.backlog.first(s.opening())
			if !ok {
				break
			}
			s.startEarly(s.backlog.remove(place))
		}
	}
	for s.indexed = max(s.indexed, s.head); s.indexed < s.arrived; s.indexed++ {
		job := &s.jobs[s.indexed]
		if need := needOf(job); s.opening().admits(need) {
			s.startEarly(s.indexed)
		} else {
			s.backlog.add(s.indexed, need)
		}
	}
}

func (s *Scheduler) startEarly(i int) {
	if s.now+s.jobs[i].Estimate > s.reserved.shadow {
		s.reserved.spare -= s.jobs[i].Size
	}
	s.Backfilled[i] = true
	s.start(i, EASY)
}

func (s *Scheduler) opening() opening {
	return opening{now: s.now, shadow: s.reserved.shadow, free: s.free, spare: s.reserved.spare}
}
