package steering

import (
	"context"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore/internal/formula"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/workloads"
)

// Package sched decides which tasks have a site's slots. How long a task takes depends on loads that are yet
// to be drawn, so to the scheduler it is a job of one processor that runs until it is withdrawn.

// byPriority reads a job's priority, which its record has in place of a queue. The text is well formed.
var byPriority, _ = formula.Order.Parse("queue", nil)

// openSlots gives each site its scheduler, and each task its job there.
func (g *grid) openSlots() {
	const unknownRuntime = 1e15
	var w sched.Workload
	for number, j := range g.jobs {
		w.Records = append(w.Records, workloads.Record{Queue: int32(j.priority)})
		for i := range j.tasks {
			w.Jobs = append(w.Jobs, workloads.Job{Runtime: math.Inf(1), Estimate: unknownRuntime, Size: 1, Record: number})
			g.tasks = append(g.tasks, &j.tasks[i])
		}
	}
	feed := new(sched.Feed)
	feed.Reset(w)
	for _, t := range g.tasks {
		t.scheduled = feed.Arrive(0)
	}
	for _, s := range g.sites {
		setup := sched.Plain(nil, s.slots)
		setup.Rule = sched.FCFS
		setup.Guests = feed
		if g.priorities != nil {
			setup.Order = byPriority
		}
		s.machine.Reset(setup)
	}
}

// change begins an instant at the site's scheduler, unless it has begun.
func (s *site) change(now float64) *sched.Simulation {
	if !s.isChanged {
		s.isChanged = true
		s.machine.Advance(now)
	}
	return &s.machine
}

// fillSlots submits the tasks whose files have come, and starts those that the scheduler chooses.
func (g *grid) fillSlots(ctx context.Context, s *site) error {
	s.fetching = slices.DeleteFunc(s.fetching, func(t *task) bool {
		if t.fetched <= g.now {
			s.change(g.now).Submit(t.scheduled)
			s.noteQueued(t)
		}
		return t.fetched <= g.now
	})
	if !s.isChanged {
		return nil
	}
	s.isChanged = false
	err := s.machine.Pass(ctx)
	for started := range s.machine.Started {
		t := g.tasks[started.Number]
		s.waiting = without(s.waiting, t)
		s.running = append(s.running, t)
		t.start = g.now
		g.noteWait(t.expectedWait, g.now-t.fetched)
		g.noteProgress(t, g.now)
	}
	return err
}

// without takes a task out of a list that has it. That is quickest for the first.
func without(tasks []*task, t *task) []*task {
	i := slices.Index(tasks, t)
	if i == 0 {
		return tasks[1:]
	}
	return slices.Delete(tasks, i, i+1)
}
