package steering

import (
	"context"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/estimate"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
)

// A grid is one run: what really happens at the sites. optimiser.go is what the steering service does about it.
type grid struct {
	*scenario
	// cancelled reports whether the run is to stop. One poll of long queues is slow, so its loops ask too.
	cancelled func() bool

	now   float64
	sites []*site
	jobs  []*job
	// tasks has those of all jobs, by their numbers in the schedulers.
	tasks   []*task
	arrived int
	polls   int
	// tasksLeft counts the unfinished tasks of all jobs, arrived or not.
	tasksLeft int
	// homeless tasks have no site: theirs failed, or none could take them.
	homeless []*task
	// plans are the jobs that have arrived and are steered as a whole.
	plans   []*job
	history estimate.Runtime
	ahead   []estimate.Task // scratch
	tally

	progress, visits *simcore.Rows // nil unless asked for
}

func newGrid(s *scenario, jobs []*job, replication simcore.Replication) *grid {
	g := &grid{scenario: s, jobs: jobs, history: s.estimator.New()}
	for _, j := range jobs {
		g.tasksLeft += len(j.tasks)
	}
	for i, spec := range s.sites {
		at := &site{
			siteSpec: spec, speed: speed(spec.load), seenSpeed: speed(spec.load),
			nextLoad: math.Inf(1), plannedFailure: math.Inf(1), repair: math.Inf(1),
			loads: replication.Stream("load of " + spec.name), failures: replication.Stream("failures of " + spec.name),
		}
		at.nextFailure = exponential(s.failureInterval, at.failures)
		if s.loadSpell.IsSet() {
			at.nextLoad = 0
		}
		if i == 0 && s.failureTime.IsSet() {
			at.plannedFailure = s.failureTime.Float()
		}
		g.sites = append(g.sites, at)
	}
	g.openSlots()
	return g
}

// simulate goes from each instant at which something happens to the next.
func (g *grid) simulate(ctx context.Context) error {
	g.cancelled = func() bool { return ctx.Err() != nil }
	horizon := g.jobs[len(g.jobs)-1].known.Submit + g.horizon
	// A run is stuck when every site is up, and none has the quota for any task that is left.
	stuck := false
	for g.tasksLeft > 0 && g.now < horizon && !stuck {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		next := min(horizon, g.nextEvent())
		for _, s := range g.sites {
			g.runUntil(s, next)
		}
		g.now = next
		for _, s := range g.sites {
			g.changeWeather(s)
		}
		if g.now >= g.nextPoll() {
			g.poll()
			stuck = len(g.homeless) == g.tasksLeft && !slices.ContainsFunc(g.sites, func(s *site) bool { return s.down })
		}
		for ; g.arrived < len(g.jobs) && g.jobs[g.arrived].known.Submit <= g.now && ctx.Err() == nil; g.arrived++ {
			g.submit(g.jobs[g.arrived])
		}
		for _, s := range g.sites {
			if err := g.fillSlots(ctx, s); err != nil {
				return err
			}
		}
	}
	for _, s := range g.sites {
		g.empty(s, g.now, "unfinished")
	}
	return ctx.Err()
}

func (g *grid) nextPoll() float64 { return float64(g.polls) * g.pollInterval }

func (g *grid) nextEvent() float64 {
	next := g.nextPoll()
	if g.arrived < len(g.jobs) {
		next = min(next, g.jobs[g.arrived].known.Submit)
	}
	for _, s := range g.sites {
		next = min(next, s.nextLoad, s.plannedFailure, s.nextFailure, s.repair, s.quotaEnd(g.now))
		for _, t := range s.running {
			next = min(next, t.end(g.now))
		}
		for _, t := range s.fetching {
			next = min(next, t.fetched)
		}
	}
	return next
}

// runUntil advances a site's running tasks. It compares times as nextEvent
// computed them, so that rounding leaves no crumb of work or quota.
func (g *grid) runUntil(s *site, next float64) {
	spent := s.quotaEnd(g.now) <= next
	gain := (next - g.now) * s.speed
	for i := 0; i < len(s.running); {
		t := s.running[i]
		ends := t.end(g.now) <= next
		t.done += gain
		t.cpu += gain
		s.used += gain
		if ends {
			g.complete(t, next)
		} else {
			i++
		}
	}
	if spent {
		s.quota = 0
		g.evict(s, next, "out-of-quota")
	}
}

// complete ends a task, and its job if it was the last.
func (g *grid) complete(t *task, now float64) {
	t.done = t.work
	g.leave(t, now, "finished")
	g.tasksLeft--
	j := t.job
	j.unfinished--
	if j.unfinished == 0 {
		g.finish(now - j.known.Submit)
		g.history.Observe(estimate.Outcome{Job: j.known, Runtime: t.work, End: now})
	}
}

// changeWeather applies a site's changes of load, failures and repairs. None depends on the jobs,
// so every strategy meets the same.
func (g *grid) changeWeather(s *site) {
	if s.nextLoad <= g.now {
		s.speed = speed(s.load * s.loads.ExpFloat64())
		s.nextLoad = g.now + exponential(g.loadSpell, s.loads)
	}
	if s.repair <= g.now {
		s.down = false
		s.repair = math.Inf(1)
		s.nextFailure = g.now + exponential(g.failureInterval, s.failures)
	}
	if min(s.plannedFailure, s.nextFailure) <= g.now {
		if s.plannedFailure <= g.now {
			s.plannedFailure = math.Inf(1)
		}
		s.down = true
		s.repair = g.now + g.repairTime
		s.nextFailure = math.Inf(1)
		g.evict(s, g.now, "failed")
	}
}

// evict loses a site's tasks, and their progress since the last checkpoint.
func (g *grid) evict(s *site, now float64, outcome string) {
	for _, t := range g.empty(s, now, outcome) {
		g.rewind(t)
		g.recoveries++
		t.job.broken = true
		g.homeless = append(g.homeless, t)
	}
}

// rewind takes a task back to its last checkpoint, or with none to its beginning.
func (g *grid) rewind(t *task) {
	g.lost += t.done - t.saved
	t.done = t.saved
}

func (g *grid) submit(j *job) {
	if g.steersWhole(j) {
		g.plans = append(g.plans, j)
	}
	for i := range j.tasks {
		t := &j.tasks[i]
		t.predicted = t.work
		if g.estimator != joblog.Exact {
			t.predicted = g.history.Predict(j.known)
		}
		// The paper's job is found at its sites with its input, as its clock starts there.
		planned := g.sites[t.planned]
		if g.source == nil && !planned.down {
			g.send(t, planned, estimate.Offer{})
		} else {
			g.place(t)
		}
	}
}

// send begins a task's visit to a site. It fetches its files, and then joins the queue.
func (g *grid) send(t *task, to *site, offer estimate.Offer) {
	t.site = to
	t.turn = notQueued
	t.sent = g.now
	t.fetched = g.now + offer.Transfer
	t.start = math.NaN()
	t.cpu = 0
	t.expectedWait = offer.Queue
	to.fetching = append(to.fetching, t)
	if to.down {
		g.evict(to, g.now, "failed")
	}
}

// leave ends a task's visit.
func (g *grid) leave(t *task, now float64, outcome string) {
	s := t.site
	switch {
	case t.started():
		s.running = without(s.running, t)
	case t.turn != notQueued:
		s.waiting = without(s.waiting, t)
	default:
		s.fetching = without(s.fetching, t)
	}
	if t.turn != notQueued {
		s.change(now).Withdraw(t.scheduled)
	}
	g.noteVisit(t, now, outcome)
	t.site = nil
}

// empty ends the visits of all a site's tasks, and returns those.
func (g *grid) empty(s *site, now float64, outcome string) []*task {
	tasks := s.tasks()
	for _, t := range tasks {
		g.leave(t, now, outcome)
	}
	return tasks
}
