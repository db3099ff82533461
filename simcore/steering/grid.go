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
	now     float64
	sites   []*site
	jobs    []job
	arrived int
	polls   int
	// homeless jobs have no site: theirs failed, or none could take them.
	homeless []*job
	history  estimate.Runtime
	tasks    []estimate.Task // scratch
	tally

	progress, visits *simcore.Rows // nil unless asked for
}

// A job's amounts of work are in CPU-seconds.
type job struct {
	id              int
	known           estimate.Job
	work, predicted float64
	// done is its progress; saved is that at its last checkpoint, and furthest the most that a poll has seen.
	done, saved, furthest float64
	moves                 int

	// Its visit to a site.
	site                      *site
	sent, fetched, start, cpu float64
}

func newGrid(s *scenario, jobs []job, replication simcore.Replication) *grid {
	g := &grid{scenario: s, jobs: jobs, history: s.estimator.New()}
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
	return g
}

func (g *grid) simulate(ctx context.Context) error {
	horizon := g.jobs[len(g.jobs)-1].known.Submit + g.horizon
	for step, stuck := 0, false; g.finished < len(g.jobs) && g.now < horizon && !stuck; step++ {
		if step%256 == 0 && ctx.Err() != nil {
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
			stuck = len(g.homeless) == len(g.jobs)-g.finished && !slices.ContainsFunc(g.sites, func(s *site) bool { return s.down })
		}
		for ; g.arrived < len(g.jobs) && g.jobs[g.arrived].known.Submit <= g.now; g.arrived++ {
			g.submit(&g.jobs[g.arrived])
		}
		for _, s := range g.sites {
			g.fillSlots(s)
		}
	}
	for _, s := range g.sites {
		for _, j := range s.jobs() {
			g.leave(j, g.now, "unfinished")
		}
	}
	return nil
}

func (g *grid) nextPoll() float64 { return float64(g.polls) * g.pollInterval }

func (j *job) end(now float64) float64 { return now + max(0, j.work-j.done)/j.site.speed }

func (g *grid) nextEvent() float64 {
	next := g.nextPoll()
	if g.arrived < len(g.jobs) {
		next = min(next, g.jobs[g.arrived].known.Submit)
	}
	for _, s := range g.sites {
		next = min(next, s.nextLoad, s.plannedFailure, s.nextFailure, s.repair, s.quotaEnd(g.now))
		for _, j := range s.running {
			next = min(next, j.end(g.now))
		}
		for _, j := range s.fetching {
			next = min(next, j.fetched)
		}
	}
	return next
}

// runUntil compares times as nextEvent computed them, so that rounding leaves no crumb of work or quota.
func (g *grid) runUntil(s *site, next float64) {
	spent, gain := s.quotaEnd(g.now) <= next, (next-g.now)*s.speed
	for i := 0; i < len(s.running); {
		j := s.running[i]
		ends := j.end(g.now) <= next
		j.done, j.cpu, s.used = j.done+gain, j.cpu+gain, s.used+gain
		if !ends {
			i++
			continue
		}
		j.done = j.work
		g.leave(j, next, "finished")
		g.finish(next - j.known.Submit)
		g.history.Observe(estimate.Outcome{Job: j.known, Runtime: j.work, End: next})
	}
	if spent {
		s.quota = 0
		g.evict(s, next, "out-of-quota")
	}
}

// changeWeather applies a site's changes of load, failures and repairs. None depends on the jobs,
// so every strategy meets the same.
func (g *grid) changeWeather(s *site) {
	if s.nextLoad <= g.now {
		s.speed, s.nextLoad = speed(s.load*s.loads.ExpFloat64()), g.now+exponential(g.loadSpell, s.loads)
	}
	if s.repair <= g.now {
		s.down, s.repair, s.nextFailure = false, math.Inf(1), g.now+exponential(g.failureInterval, s.failures)
	}
	if min(s.plannedFailure, s.nextFailure) <= g.now {
		if s.plannedFailure <= g.now {
			s.plannedFailure = math.Inf(1)
		}
		s.down, s.repair, s.nextFailure = true, g.now+g.repairTime, math.Inf(1)
		g.evict(s, g.now, "failed")
	}
}

// evict loses a site's jobs, and their progress since the last checkpoint.
func (g *grid) evict(s *site, now float64, outcome string) {
	for _, j := range s.jobs() {
		g.leave(j, now, outcome)
		g.rewind(j)
		g.recoveries++
		g.homeless = append(g.homeless, j)
	}
}

func (g *grid) rewind(j *job) {
	g.lost += j.done - j.saved
	j.done = j.saved
}

func (g *grid) submit(j *job) {
	if j.predicted = j.work; g.estimator != joblog.Exact {
		j.predicted = g.history.Predict(j.known)
	}
	// The paper's job is found on the first site with its input, as its clock starts there.
	if first := g.sites[0]; g.source == nil && !first.down {
		g.send(j, first, 0)
	} else {
		g.place(j)
	}
}

func (g *grid) send(j *job, to *site, transfer float64) {
	j.site, j.sent, j.fetched, j.start, j.cpu = to, g.now, g.now+transfer, math.NaN(), 0
	to.fetching = append(to.fetching, j)
	if to.down {
		g.evict(to, g.now, "failed")
	}
}

func (g *grid) fillSlots(s *site) {
	s.fetching = slices.DeleteFunc(s.fetching, func(j *job) bool {
		if j.fetched <= g.now {
			s.waiting = append(s.waiting, j)
		}
		return j.fetched <= g.now
	})
	for ; len(s.waiting) > 0 && len(s.running) < s.slots; s.waiting = s.waiting[1:] {
		j := s.waiting[0]
		j.start, s.running = g.now, append(s.running, j)
		g.noteProgress(j, g.now)
	}
}

// leave ends a job's visit.
func (g *grid) leave(j *job, now float64, outcome string) {
	s := j.site
	for _, list := range [...]*[]*job{&s.running, &s.waiting, &s.fetching} {
		if i := slices.Index(*list, j); i >= 0 {
			*list = slices.Delete(*list, i, i+1)
			break
		}
	}
	g.noteVisit(j, now, outcome)
	j.site = nil
}
