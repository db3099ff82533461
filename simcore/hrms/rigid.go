package hrms

import (
	"context"
	"math"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/hrms/internal/mesh"
)

// rigid is a baseline: a fixed number of processors at each site. Local jobs
// decide only when it starts, so its intervals are worked out once for all runs.
type rigid struct {
	held      []int
	intervals []interval
	duration  float64
}

func prepareRigid(ctx context.Context, params simcore.Params, g grid, a *application, shared *simcore.Shared) (*rigid, error) {
	// An execution is all that the intervals depend on, so scenarios that differ only in their local jobs share them.
	type execution struct {
		tariff
		policy     policy
		processors int
		static     bool
	}
	e := execution{
		policy:     newPolicy(params, a, false),
		processors: params["baseline_processors"].Int(),
		static:     params["scheme"].String() == "static",
	}
	e.tariff = newTariff(params, a, e.policy)
	if e.processors > g.processors() {
		return nil, simcore.Errorf("baseline_processors", "%d are more than the %d of all sites", e.processors, g.processors())
	}
	whole, err := a.cliques(ctx, mesh.NoCliques, false, shared)
	if err != nil {
		return nil, err
	}
	return simcore.Share(shared, e, func() (*rigid, error) {
		r := &rigid{held: g.apportion(e.processors)}
		b := e.policy.newBalancer(a, g, whole, e.priceList(shared))
		for regrid := range a.mesh.Frames {
			b.reach(regrid)
			var next interval
			switch {
			case ctx.Err() != nil:
				return nil, ctx.Err()
			case e.static:
				next = b.take(b.price(b.planner.EqualVolumes(r.held)), kept)
			case regrid == 0:
				next = b.take(b.partition(r.held), placed)
			default:
				next = b.balance()
			}
			r.intervals = append(r.intervals, next)
			r.duration += next.duration()
		}
		return r, nil
	})
}

// execute queues a request at each site, and starts when all have been granted.
func (r *rigid) execute(ctx context.Context, sites []*site, l *ledger) error {
	start := l.submit
	granted := make([]float64, len(sites))
	for i, s := range sites {
		granted[i] = s.queue(ctx, l.submit, r.held[i], r.duration, l.deadline)
		start = max(start, granted[i])
	}
	for i, at := range granted {
		l.heldWaiting += float64(r.held[i]) * math.Max(0, min(start, l.deadline)-at)
	}
	now := start
	for _, next := range r.intervals {
		if now >= l.deadline {
			break
		}
		now = l.add(now, next)
	}
	for i, s := range sites {
		end := min(now, l.deadline)
		if start < l.deadline {
			s.advanceTo(start)
			s.hold(r.held[i], start+r.duration)
		} else if granted[i] > l.deadline {
			// A request cannot leave the queue, so it gives its processors straight back.
			end = s.await(s.request, math.Inf(1))
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		s.leave(end)
	}
	l.stopped = len(l.entries) < len(r.intervals) || now > l.deadline
	return nil
}
