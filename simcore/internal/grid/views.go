package grid

import (
	"math"

	"github.com/gridsweep/gridsweep/simcore/internal/formula"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
)

// A view is what the router has seen of a site. It has only what the routing reads.
type view struct {
	jobs, free               int
	processors, speed, price float64
	backlog                  sched.Backlog
	forecast                 sched.Forecast
	// Before the time readyUntil, a job has no wait if and only if it needs at most ready processors.
	ready      int
	readyUntil float64
}

// beginInstant looks at the sites if a look fell due since the last instant. They have not changed since then.
func (r *router) beginInstant(now float64) {
	r.now = now
	if r.Age == 0 {
		r.seenAt = now
		return
	}
	r.due = min(now, r.origin+math.Floor((now-r.origin)/r.Age)*r.Age)
	if r.due < now {
		r.lookIfDue()
	}
}

// lookIfDue brings all views up to the last multiple of the age.
func (r *router) lookIfDue() {
	if r.Age == 0 || r.due <= r.seenAt {
		return
	}
	r.seenAt = r.due
	r.refresh(r.all)
}

// expire notes that a site has changed since the router saw it.
func (r *router) expire(site int) { r.expiries[site] = math.Inf(-1) }

// refresh brings some sites' views up to the time seenAt.
func (r *router) refresh(sites []int) {
	expiries, time := r.expiries, r.seenAt
	for _, site := range sites {
		if expiries[site] < time {
			r.look(&r.views[site], site, time, nil)
			expiries[site] = r.views[site].backlog.Until
		}
	}
}

// look fills in a view. without is nil, or a job that waits at the site and is to be left out.
func (r *router) look(v *view, site int, time float64, without *sched.Task) {
	simulation := r.simulations[site]
	v.jobs, v.free = simulation.Occupancy()
	if without != nil {
		v.jobs--
	}
	v.backlog.Until = math.Inf(1)
	if r.readsBacklog {
		v.backlog = simulation.Backlog(time, without)
	}
	if r.readsStart {
		simulation.Forecast(&v.forecast, without)
		v.ready, v.readyUntil = v.forecast.Ready(time)
	}
}

// A question is what the views are asked: for a job of that size, which cannot start before a delay, as of a time.
type question struct {
	size        int
	delay, time float64
}

func (v *view) backlogFor(q question) float64 { return v.backlog.At(q.time) / v.processors }

func (v *view) startFor(q question) float64 { return q.waitUntil(v.forecast.Start(q.size)) }

// waitUntil is the seconds until a time, but at least the delay.
func (q question) waitUntil(time float64) float64 {
	// The delay is not negative, so the greater has the greater bits. Comparing those takes no branch.
	wait := int64(math.Float64bits(time - q.time))
	return math.Float64frombits(uint64(max(wait, int64(math.Float64bits(q.delay)))))
}

// fill gives a column one variable of some sites.
func fill(column []float64, variable formula.Variable, views []view, sites []int, q question) {
	each := func(value func(v *view) float64) {
		for i, site := range sites {
			column[i] = value(&views[site])
		}
	}
	switch variable {
	case formula.SiteJobs:
		each(func(v *view) float64 { return float64(v.jobs) })
	case formula.SiteFree:
		each(func(v *view) float64 { return float64(v.free) })
	case formula.SiteBacklog:
		each(func(v *view) float64 { return v.backlogFor(q) })
	case formula.SiteStart:
		each(func(v *view) float64 { return v.startFor(q) })
	case formula.SiteProcessors:
		each(func(v *view) float64 { return v.processors })
	case formula.SiteSpeed:
		each(func(v *view) float64 { return v.speed })
	case formula.SitePrice:
		each(func(v *view) float64 { return v.price })
	}
}
