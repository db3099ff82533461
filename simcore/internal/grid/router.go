package grid

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gridsweep/gridsweep/simcore/internal/formula"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/simcore/policy"
)

// A Routing says how jobs find their sites. With neither a Formula nor a Router they go to each in turn.
type Routing struct {
	// Formula ranks the sites, the highest first.
	Formula *formula.Formula
	// Router serves this run alone. RouterName names it in errors.
	Router     policy.Router
	RouterName string
	// Choices, unless it is 0, is how many sites are drawn to choose from.
	Choices int
	// Age, unless it is 0, is the time between two looks at the sites.
	Age float64
	// MoveAfter, unless it is 0, is the wait after which a job is routed again. A move takes MoveCost.
	MoveAfter, MoveCost float64
	// Rand draws the choices and the ties.
	Rand *rand.Rand
}

// nowhere stands for no site.
const nowhere = -1

type router struct {
	Routing
	sites       []Site
	simulations []*sched.Simulation
	// all lists the sites. Each of them holds any job of at most anyHolds processors.
	all      []int
	anyHolds int
	// turn is the site that is next in turn.
	turn int

	// views has one for each site, and then one for the site at which a job waits, as that job sees it.
	views []view
	// expiries has the time up to which each site's view is good. They are read for every job, and so lie side by side.
	expiries []float64
	// origin is the first arrival. The views are as of seenAt, and due is the last multiple of the age.
	now, origin, seenAt, due               float64
	readsBacklog, readsStart, readsDetails bool

	// table has a row for each candidate, and reads lists the variables that the formula has, those of sites last.
	table *formula.Table
	reads []formula.Variable
	// hasAll says that the table's rows were last all the sites, in order.
	hasAll bool
	// costLoop is nil unless the formula has one.
	costLoop costLoop
	// These are buffers.
	costs            []uint64
	job              formula.Values
	candidates, tied []int
	shown            []policy.Site
}

func newRouter(setup *Setup, simulations []*sched.Simulation, origin float64) router {
	r := router{
		Routing: setup.Routing, sites: setup.Sites, simulations: simulations, anyHolds: math.MaxInt, origin: origin, seenAt: math.Inf(-1),
	}
	r.readsBacklog = r.Router != nil || r.Formula.Reads(formula.SiteBacklog)
	r.readsStart = r.Router != nil || r.Formula.Reads(formula.SiteStart)
	for i := range r.sites {
		site := &r.sites[i]
		r.all = append(r.all, i)
		r.views = append(r.views, view{processors: float64(site.Capacity.Processors), speed: cmp.Or(site.Speed, 1), price: site.Price})
		r.expiries = append(r.expiries, math.Inf(-1))
		r.anyHolds = min(r.anyHolds, site.Capacity.Processors)
		if site.Machine != nil || site.Capacity.Memory > 0 {
			r.anyHolds = 0
		}
	}
	r.views = append(r.views, view{})
	if r.Formula == nil {
		return r
	}
	r.reads = slices.DeleteFunc(slices.Clone(formula.Routing.Variables()), func(v formula.Variable) bool { return !r.Formula.Reads(v) })
	r.readsDetails = r.Formula.Reads(sched.OfDetails...)
	r.tied = make([]int, len(r.sites))
	r.costs = make([]uint64, len(r.sites))
	r.costLoop = costLoopFor(r.Formula, r.sites)
	r.table = r.Formula.NewTable(formula.Routing.Variables()...)
	for range r.sites {
		r.table.Append(nil)
	}
	return r
}

// route chooses a job's site. If the job has been at one, it gets that back only if it mayStay, or no other can hold it.
func (r *router) route(task *sched.Task, from int, mayStay bool) (int, error) {
	if r.Formula == nil && r.Router == nil {
		return r.takeTurn(task, from), nil
	}
	candidates := r.draw(task, from)
	if len(candidates) == 0 {
		return from, nil
	}
	q := question{size: task.Job().Size, time: r.seenAt}
	if from != nowhere {
		q.delay = r.MoveCost
	}
	if r.Age == 0 {
		r.refresh(candidates)
	}
	if mayStay {
		// A job knows its own site as it is now, and does not count itself.
		own, site := &r.views[len(r.sites)], &r.views[from]
		own.processors, own.speed, own.price = site.processors, site.speed, site.price
		r.look(own, from, r.now, task)
	} else {
		from = nowhere
	}
	if r.Router != nil {
		return r.ask(task, candidates, from, q)
	}
	if r.costLoop != nil && from == nowhere {
		costs := r.costs[:len(candidates)]
		least := r.costLoop(costs, r.views, candidates, task, q)
		return candidates[drawEqual(r, costs, least)], nil
	}
	return r.rank(task, candidates, from, q), nil
}

func (r *router) takeTurn(task *sched.Task, from int) int {
	for range r.sites {
		site := r.turn
		r.turn = (r.turn + 1) % len(r.sites)
		if site != from && r.sites[site].holds(task) {
			return site
		}
	}
	return from
}

// draw returns the sites to choose from: those but one that can hold a job, or some of them.
func (r *router) draw(task *sched.Task, except int) []int {
	candidates := r.all
	if except != nowhere || task.Job().Size > r.anyHolds {
		r.candidates = r.candidates[:0]
		for site := range r.sites {
			if site != except && r.sites[site].holds(task) {
				r.candidates = append(r.candidates, site)
			}
		}
		candidates = r.candidates
	}
	if r.Choices == 0 || r.Choices >= len(candidates) {
		return candidates
	}
	for i := range r.Choices {
		drawn := i + r.Rand.IntN(len(candidates)-i)
		candidates[i], candidates[drawn] = candidates[drawn], candidates[i]
	}
	return candidates[:r.Choices]
}

// rank returns the best of the candidates by the formula. Ties are drawn, but current, unless it is nowhere, wins them.
func (r *router) rank(task *sched.Task, candidates []int, current int, q question) int {
	n := len(candidates)
	rows := n
	// Under a formula that tells no sites apart a job would never move.
	if current != nowhere && slices.ContainsFunc(r.reads, isOfSite) {
		rows++
	}
	if len(r.reads) > 0 && !isOfSite(r.reads[0]) {
		r.describe(task)
	}
	hadAll := r.hasAll
	r.hasAll = n == len(r.sites) && r.Choices == 0
	for _, variable := range r.reads {
		column := r.table.Column(variable)[:rows]
		if !isOfSite(variable) {
			value := r.job[variable]
			for i := range column {
				column[i] = value
			}
			continue
		}
		if hadAll && r.hasAll && isConstant(variable) {
			continue
		}
		fill(column, variable, r.views, candidates, q)
		if rows > n {
			fill(column[n:], variable, r.views, []int{len(r.sites)}, question{size: q.size, time: r.now})
		}
	}
	r.table.Compute(0, rows)
	scores := r.table.Priorities()
	best := drawEqual(r, scores[:n], highest(scores[:n]))
	if rows > n && scores[n] >= scores[best] {
		return current
	}
	return candidates[best]
}

func isOfSite(variable formula.Variable) bool { return variable >= formula.SiteJobs }

func isConstant(variable formula.Variable) bool {
	return variable == formula.SiteProcessors || variable == formula.SiteSpeed || variable == formula.SitePrice
}

// highest is faster than slices.Max, which allows for NaN.
func highest(scores []float64) float64 {
	best := scores[0]
	for _, score := range scores {
		if score > best {
			best = score
		}
	}
	return best
}

// drawEqual returns the place of one of the scores that equal the best.
func drawEqual[Score uint64 | float64](r *router, scores []Score, best Score) int {
	// Which sites tie is hard to predict. Writing every place, and keeping only theirs, takes no branch.
	tied, ties := r.tied, 0
	for i, score := range scores {
		tied[ties] = i
		if score == best {
			ties++
		}
	}
	if ties == 1 {
		return tied[0]
	}
	return tied[r.Rand.IntN(ties)]
}

// describe fills in the variables of a job, whose times are those at a speed of 1, and of the clock.
func (r *router) describe(task *sched.Task) {
	job, values := task.Job(), &r.job
	values[formula.Submit] = job.Submit - r.origin
	values[formula.Predicted] = job.Estimate
	values[formula.Requested] = max(0, task.Record().RequestedTime)
	values[formula.Processors] = float64(job.Size)
	values[formula.Attained] = task.Done
	values[formula.Remaining] = max(0, job.Estimate-task.Done)
	values[formula.Wait] = task.Waited(r.now)
	if r.readsDetails {
		details := task.Details()
		details.Fill(values, r.Formula.Reads(formula.Partition, formula.Account))
	}
	for _, variable := range r.reads {
		if slices.Contains(formula.OfClock, variable) {
			values[variable] = r.sites[0].Clock.Value(variable, r.now)
		}
	}
}

// ask leaves the choice to a user's router.
func (r *router) ask(task *sched.Task, candidates []int, current int, q question) (int, error) {
	r.shown = r.shown[:0]
	for _, site := range candidates {
		r.show(site, &r.views[site], q)
	}
	if current != nowhere {
		r.show(current, &r.views[len(r.sites)], question{size: q.size, time: r.now})
		r.shown[len(candidates)].IsCurrent = true
	}
	job, record, details := task.Job(), task.Record(), task.Details()
	choice, err := r.Router.Route(r.now, policy.Job{
		ID: int(task.Number), Need: policy.Resources{Processors: job.Size, Memory: sched.Memory(job, record)}, RequestedProcessors: job.Size,
		Submit: job.Submit, Predicted: job.Estimate, Requested: max(0, record.RequestedTime),
		User: int(record.User), Queue: int(record.Queue), Attained: task.Done, Remaining: max(0, job.Estimate-task.Done),
		GPUs: details.GPUs, Nodes: details.Nodes, PartitionName: details.Partition, Account: details.Account,
	}, r.shown)
	if err == nil && (choice < 0 || choice >= len(r.shown)) {
		err = fmt.Errorf("chose site %d for job %d, and those offered are 0 to %d", choice, task.Number, len(r.shown)-1)
	}
	switch {
	case err != nil:
		return nowhere, fmt.Errorf("at time %.10g the router %s %w", r.now, r.RouterName, err)
	case choice == len(candidates):
		return current, nil
	}
	return candidates[choice], nil
}

func (r *router) show(site int, v *view, q question) {
	r.shown = append(r.shown, policy.Site{
		Name: r.sites[site].Name, Processors: int(v.processors), Speed: v.speed, Price: v.price,
		Jobs: v.jobs, Free: v.free, Backlog: v.backlogFor(q), Start: v.startFor(q),
	})
}
