package hrms

import (
	"context"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/hrms/internal/layout"
	"github.com/gridsweep/gridsweep/simcore/hrms/internal/mesh"
)

// adaptive is HRMS: at each regrid it may take or give up processors.
type adaptive struct {
	application *application
	grid        grid
	policy      policy
	cliques     [][]mesh.Stretch
	prices      *priceList

	beta          float64
	minProcessors int
	outOfCore     bool
	release       bool
	minEfficiency float64
}

var clusterings = map[string]mesh.Clustering{"none": mesh.NoCliques, "level": mesh.ByLevel, "segmentation": mesh.BySegmentation}

var partitioners = map[string]layout.Partitioner{
	"curve": layout.AlongCurve, "bisection": layout.ByBisection, "by-character": layout.ByCharacter,
}

func prepareAdaptive(ctx context.Context, params simcore.Params, g grid, app *application, shared *simcore.Shared) (*adaptive, error) {
	a := &adaptive{
		application: app, grid: g, policy: newPolicy(params, app, params["aloc"].Bool()),
		beta: params["beta"].Float(), minProcessors: params["min_processors"].Int(), outOfCore: params["aloc"].Bool(),
		release: params["release"].Bool(), minEfficiency: params["min_efficiency"].Float(),
	}
	a.policy.pipeline = params["alp"].Bool()
	a.policy.partitioner = partitioners[params["partitioner"].String()]
	a.policy.bisectAbove = params["bisect_above"].Float()
	if a.minProcessors > g.processors() {
		return nil, simcore.Errorf("min_processors", "%d are more than the %d of all sites", a.minProcessors, g.processors())
	}
	a.prices = newTariff(params, app, a.policy).priceList(shared)
	var err error
	a.cliques, err = app.cliques(ctx, clusterings[params["cliques"].String()], params["uniform_cliques"].Bool(), shared)
	return a, err
}

// deltaR is equation 5, the relative change in capacity. Any change from none is infinite.
func deltaR(now, before float64) float64 {
	if now == before {
		return 0
	}
	return math.Abs((now - before) / before)
}

func (a *adaptive) execute(ctx context.Context, sites []*site, l *ledger) error {
	b := a.policy.newBalancer(a.application, a.grid, a.cliques, a.prices)
	for _, s := range sites {
		s.reset(ctx, s.jobs, s.processors)
	}
	// capacity and load are those of the last reschedule. A capacity of 0 says that the application holds nothing.
	var capacity, load float64
	now := l.submit
	for regrid := range b.frames {
		b.reach(regrid)
		frame := b.frame
		available, resumed := a.await(ctx, sites, frame, now, l.deadline)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if resumed > now {
			now = resumed
			capacity = 0 // It gave up all its processors while it waited.
		}
		if now >= l.deadline {
			break
		}
		var next interval
		afresh := capacity == 0
		capacityChanged := deltaR(a.grid.capacity(available), capacity) > a.beta
		// What is worth releasing depends on the load, so a change in that counts as one in capacity.
		loadChanged := a.release && deltaR(frame.TotalLoad(), load) > a.beta
		if afresh || capacityChanged || loadChanged || !a.viable(b.current.Held, frame) {
			next = a.reschedule(ctx, b, available, afresh)
			capacity = a.grid.capacity(available)
			load = frame.TotalLoad()
		} else {
			next = b.balance()
		}
		now = l.add(now, next)
		for i, s := range sites {
			s.hold(next.held[i], now)
		}
	}
	for _, s := range sites {
		s.leave(min(now, l.deadline))
	}
	l.stopped = len(l.entries) < len(b.frames) || now > l.deadline
	return nil
}

// await returns what the sites have to spare at the first time from now on when that is enough
// to run, or the deadline. If it is not enough now, the application gives up what it holds.
func (a *adaptive) await(ctx context.Context, sites []*site, frame *mesh.Frame, now, deadline float64) (available []int, time float64) {
	available = make([]int, len(sites))
	for time = now; time < deadline && ctx.Err() == nil; {
		for i, s := range sites {
			s.advanceTo(time)
			available[i] = s.available()
		}
		if a.viable(available, frame) {
			return available, time
		}
		next := deadline
		for _, s := range sites {
			if time == now {
				s.leave(now)
			}
			next = min(next, s.nextTime())
		}
		time = next
	}
	return nil, time
}

// viable says whether the application runs on these processors. Only ALOC lets it do with less memory than it has data.
func (a *adaptive) viable(counts []int, frame *mesh.Frame) bool {
	return total(counts) >= a.minProcessors && (a.outOfCore || a.fits(counts, frame))
}

// fits says whether the processors have the memory for the frame's data.
func (a *adaptive) fits(counts []int, frame *mesh.Frame) bool {
	return a.grid.memory(counts) >= frame.TotalCells()*a.application.cellBytes
}

// releaseStep is the part of its processors that the application tries to do without at a time.
const releaseStep = 0.25

// reschedule is section 3.3: it takes all that is available, and then releases processors while they would be used poorly.
func (a *adaptive) reschedule(ctx context.Context, b *balancer, available []int, afresh bool) interval {
	best := b.partition(available)
	efficiency := func(p plan) float64 { return b.planner.IdealTime(p.layout.Held, b.frame) / p.cost.Time() }
	for trial := best; a.release && efficiency(best) < a.minEfficiency && ctx.Err() == nil; {
		held := trial.layout.Held
		fewer := a.grid.without(held, int(math.Ceil(releaseStep*float64(total(held)))))
		if total(fewer) < a.minProcessors || !a.fits(fewer, b.frame) {
			break
		}
		trial = b.partition(fewer)
		if efficiency(trial) > efficiency(best) {
			best = trial
		}
	}
	if !afresh && slices.Equal(best.layout.Held, b.current.Held) {
		return b.balance()
	}
	return b.take(best, rescheduled)
}
