// Package grid is several machines and a router. docs/reference/grid.md states its rules.
//
// Each site is a sched.Simulation with its own rule, and perhaps jobs of its own. The grid steps them in the order of
// time (agenda.go), and hands each of its jobs to the site that the router chooses (router.go) by what it has seen of
// them (views.go). It scores them by a formula, or by a faster loop for a ready-made one (costs.go).
// A job that waits too long, or that a site's policy sends away, is routed again.
//
// # What stays true
//
// At an instant the sites first finish jobs, then the router sends jobs, and then each site at which anything has happened
// makes one pass. A site has no other instants, so it schedules just as it would if its jobs were a log of their own.
package grid

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
)

// A Setup is one run. Some site can hold each job of the Workload.
type Setup struct {
	sched.Workload
	Sites   []Site
	Routing Routing
}

// A Site is a machine with its own workload, which may be empty. The grid sets all that concerns its guests but their needs.
type Site struct {
	sched.Setup
	Name string
	// Price is that of a processor-hour.
	Price float64
}

// holds reports whether the site could ever run a job.
func (s *Site) holds(t *sched.Task) bool {
	job := t.Job()
	if s.Machine != nil {
		return s.GuestNeeds[job.Record].Request != nil
	}
	return job.Size <= s.Capacity.Processors && (s.Capacity.Memory == 0 || sched.Memory(job, t.Record()) <= s.Capacity.Memory)
}

// A Grid may make many runs in turn, and reuses its memory.
type Grid struct {
	setup  Setup
	feed   sched.Feed
	sites  []*sched.Simulation
	agenda agenda
	router router
	now    float64
	// active lists the sites that have begun this instant, and isActive marks them.
	active   []int
	isActive []bool
	// landings has the jobs that are on their way to a site, and reviews the times at which waiting ones are routed again.
	landings, reviews simcore.Events[placement]
	// moves counts those away from each site, and sendings how often policies have sent each job away.
	moves       []int
	sendings    map[*sched.Task]int
	idleReviews int
}

// A placement is a job at a site. The job's Queuings tell one wait from another.
type placement struct {
	task    *sched.Task
	site    int
	queuing int32
}

// Simulation returns a site as the last run left it.
func (g *Grid) Simulation(site int) *sched.Simulation { return g.sites[site] }

// Moves counts the jobs that went from a site to another in the last run.
func (g *Grid) Moves(site int) int { return g.moves[site] }

func (g *Grid) reset(setup Setup) {
	n := len(setup.Sites)
	g.setup = setup
	g.feed.Reset(setup.Workload)
	for len(g.sites) < n {
		g.sites = append(g.sites, new(sched.Simulation))
	}
	g.agenda.reset(n)
	for i, site := range setup.Sites {
		site.Guests = &g.feed
		site.ExpectedGuests = len(setup.Jobs) / n
		site.Withdraws = setup.Routing.MoveAfter > 0
		g.sites[i].Reset(site.Setup)
		g.agenda.set(i, g.sites[i].NextTime())
	}
	g.router = newRouter(&g.setup, g.sites[:n], g.feed.NextTime())
	g.active = g.active[:0]
	g.isActive = make([]bool, n)
	g.landings.Reset()
	g.reviews.Reset()
	g.idleReviews = 0
	g.moves = make([]int, n)
	g.sendings = map[*sched.Task]int{}
}

// instantsPerCheck is how many instants pass between two checks of the context.
const instantsPerCheck = 64

// Run schedules the grid's jobs and the sites' own. The schedule is that of the first, and is valid until the next run.
func (g *Grid) Run(ctx context.Context, setup Setup) (sched.Schedule, error) {
	g.reset(setup)
	// The sites before this one have finished their own jobs.
	unfinished := 0
	for instants := uint(0); ; instants++ {
		for unfinished < len(setup.Sites) && g.sites[unfinished].IsDone() {
			unfinished++
		}
		if g.feed.IsDone() && unfinished == len(setup.Sites) {
			return g.feed.Schedule(), nil
		}
		if instants%instantsPerCheck == 0 && ctx.Err() != nil {
			return sched.Schedule{}, ctx.Err()
		}
		if err := g.step(ctx); err != nil {
			return sched.Schedule{}, err
		}
	}
}

// maxIdleReviews is how many instants in a row may only move jobs about, while no site expects anything to happen.
const maxIdleReviews = 100_000

// step runs the next instant.
func (g *Grid) step(ctx context.Context) error {
	g.now = min(g.feed.NextTime(), g.agenda.nextTime())
	// Reviews would go on for ever for jobs that every site's policy leaves waiting.
	g.idleReviews++
	if !math.IsInf(g.now, 1) {
		g.idleReviews = 0
	}
	g.now = min(g.now, g.landings.NextTime(), g.reviews.NextTime())
	if math.IsInf(g.now, 1) || g.idleReviews > maxIdleReviews && g.stalled() != nil {
		return g.stalled()
	}
	g.router.beginInstant(g.now)
	for g.agenda.nextTime() <= g.now {
		site := g.agenda.nextSite()
		g.agenda.set(site, math.Inf(1))
		g.activate(site)
	}
	g.router.lookIfDue()
	if err := g.dispatch(ctx); err != nil {
		return err
	}
	for _, site := range g.active {
		if err := g.pass(ctx, site); err != nil {
			return g.blame(site, err)
		}
	}
	g.active = g.active[:0]
	return nil
}

func (g *Grid) blame(site int, err error) error {
	return fmt.Errorf("at the site %s: %w", g.setup.Sites[site].Name, err)
}

// stalled is the error of a grid in which nothing more will happen.
func (g *Grid) stalled() (err error) {
	for site := range g.setup.Sites {
		if stalled := g.sites[site].Stalled(); stalled != nil {
			err = cmp.Or(err, g.blame(site, stalled))
		}
	}
	return err
}

// activate begins the instant at a site, unless it has begun, and returns the site for the caller to change.
func (g *Grid) activate(site int) *sched.Simulation {
	g.router.expire(site)
	if !g.isActive[site] {
		g.isActive[site] = true
		g.active = append(g.active, site)
		g.sites[site].Advance(g.now)
	}
	return g.sites[site]
}

// dispatch moves the jobs that have waited too long, and submits those that land or arrive.
func (g *Grid) dispatch(ctx context.Context) error {
	for g.reviews.NextTime() <= g.now {
		waiting, _ := g.reviews.Next()
		if err := cmp.Or(ctx.Err(), g.review(waiting)); err != nil {
			return err
		}
	}
	for g.landings.NextTime() <= g.now {
		landing, _ := g.landings.Next()
		g.activate(landing.site).Submit(landing.task)
	}
	for g.feed.NextTime() <= g.now {
		task := g.feed.Arrive(g.now)
		site, err := g.router.route(task, nowhere, false)
		if err != nil {
			return err
		}
		g.activate(site).Submit(task)
	}
	return nil
}

// review moves a job that is still in the same wait, if the router now prefers another site.
func (g *Grid) review(waiting placement) error {
	task, from := waiting.task, waiting.site
	if task.Queuings != waiting.queuing || !g.sites[from].IsWaiting(task) {
		return nil
	}
	to, err := g.router.route(task, from, true)
	switch {
	case err != nil:
		return err
	case to == from:
		g.reviewLater(task, from)
	default:
		g.activate(from).Withdraw(task)
		g.send(task, from, to)
	}
	return nil
}

func (g *Grid) reviewLater(task *sched.Task, site int) {
	due := max(g.now+g.setup.Routing.MoveAfter, math.Nextafter(g.now, math.Inf(1)))
	g.reviews.At(due, placement{task, site, task.Queuings})
}

func (g *Grid) send(task *sched.Task, from, to int) {
	if to != from {
		g.moves[from]++
	}
	g.landings.At(g.now+g.setup.Routing.MoveCost, placement{task: task, site: to})
}

// maxSendings is how often policies may send one job away.
const maxSendings = 100_000

// pass ends the instant at a site.
func (g *Grid) pass(ctx context.Context, site int) error {
	simulation := g.sites[site]
	if err := simulation.Pass(ctx); err != nil {
		return err
	}
	g.isActive[site] = false
	g.router.expire(site)
	g.agenda.set(site, simulation.NextTime())
	for _, task := range simulation.Queued() {
		if simulation.IsWaiting(task) {
			g.reviewLater(task, site)
		}
	}
	for _, task := range simulation.Sent() {
		g.sendings[task]++
		if g.sendings[task] > maxSendings {
			return fmt.Errorf("job %d can practically never finish: policies have moved it %d times", task.Record().ID, maxSendings)
		}
		to := site // A site's own job has nowhere else to go.
		if simulation.IsGuest(task) {
			var err error
			to, err = g.router.route(task, site, false)
			if err != nil {
				return err
			}
		}
		g.send(task, site, to)
	}
	return nil
}
