package hrms

import (
	"context"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
)

// Study is the HRMS paper's simulation.
type Study struct{}

// A scenario is everything that the replications have in common.
type scenario struct {
	*application
	scheme scheme
	grid   grid
	// sources is nil where the sites have no jobs of their own.
	sources           []localSource
	localWarnings     []string
	histories         *memo[localDraw, history]
	leadTime, horizon float64
}

// A scheme is a way to get processors and use them.
type scheme interface {
	// execute submits the application to the sites, and returns when it ends or at the horizon.
	execute(ctx context.Context, sites []*site, l *ledger) error
}

// Prepare implements simcore.Study.
func (Study) Prepare(ctx context.Context, params simcore.Params, shared *simcore.Shared) (simcore.Model, error) {
	s, err := newScenario(ctx, params, shared)
	if err != nil {
		return simcore.Model{}, err
	}
	model := simcore.Model{Run: s.run, Deterministic: s.sources == nil, Warnings: slices.Concat(s.localWarnings, s.warnings)}
	model.Ignored = s.ignored(params)
	for _, source := range s.sources {
		model.Extensions = append(model.Extensions, source.log.Versions()...)
	}
	return model, nil
}

func newScenario(ctx context.Context, params simcore.Params, shared *simcore.Shared) (s *scenario, err error) {
	s = &scenario{leadTime: params["lead_time"].Float(), horizon: params["horizon"].Float()}
	s.histories = sharedMemo[localDraw, history](shared, "histories", maxHistoryJobs)
	s.grid, err = readGrid(params)
	if err != nil {
		return nil, err
	}
	s.sources, s.localWarnings, err = prepareLocal(ctx, params, s.grid, s.leadTime+day+s.horizon, shared)
	if err != nil {
		return nil, err
	}
	s.application, err = prepareApplication(ctx, params, shared)
	if err != nil {
		return nil, err
	}
	if params["scheme"].String() == "hrms" {
		s.scheme, err = prepareAdaptive(ctx, params, s.grid, s.application, shared)
	} else {
		s.scheme, err = prepareRigid(ctx, params, s.grid, s.application, shared)
	}
	return s, err
}

func (s *scenario) run(ctx context.Context, replication simcore.Replication) (simcore.Result, error) {
	submit := s.leadTime
	if s.sources != nil {
		submit += math.Floor(day * replication.Stream("submit").Float64())
	}
	l := &ledger{grid: s.grid, submit: submit, deadline: submit + s.horizon}
	sites, err := s.openSites(ctx, replication, l.deadline)
	if err != nil {
		return simcore.Result{}, err
	}
	defer closeSites(sites)
	if err := s.scheme.execute(ctx, sites, l); err != nil {
		return simcore.Result{}, err
	}
	metrics := l.metrics(s.application)
	metrics["utilization"] = utilization(sites, l.deadline)
	metrics["local_delay"] = localDelay(sites, submit, l.end())
	if ctx.Err() != nil {
		return simcore.Result{}, ctx.Err()
	}
	return simcore.Result{Metrics: metrics, Records: s.records(replication.Records, sites, l)}, ctx.Err()
}
