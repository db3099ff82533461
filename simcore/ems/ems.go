package ems

import (
	"context"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
)

// Study is memory-aware meta-scheduling.
type Study struct{}

// checkEvery is how many cheap steps of a loop pass between checks of the context. A loop that finds
// it cancelled just stops, and the run returns the context's error in place of what was left half done.
const checkEvery = 1024

// A scenario is all that its replications share.
type scenario struct {
	app      application
	grid     grid
	workload workload

	urgent, adaptive bool
	info             information
	failureDelay     float64
	bins             int
	queues           queueSettings
	outages          outageSettings
}

// Prepare implements simcore.Study.
func (Study) Prepare(ctx context.Context, params simcore.Params, shared *simcore.Shared) (simcore.Model, error) {
	s, err := newScenario(ctx, params, shared)
	if err != nil {
		return simcore.Model{}, err
	}
	w := s.workload
	return simcore.Model{
		Run: s.run, SteadyState: w.log == nil, Warnings: w.warnings, Extensions: w.versions,
		Ignored: ignored(params), Canonical: s.canonical(),
	}, nil
}

// canonical gives an Economic NoScaling scenario the runs of OnlyProfile. They differ only in the sequential
// memory being known, which the paper's selector reads only for Urgent jobs, or together with the scaling.
func (s *scenario) canonical() simcore.Params {
	if s.info == table4["no-scaling"] && !s.urgent && !s.adaptive {
		return simcore.Params{"info": simcore.Text("only-profile")}
	}
	return nil
}

func newScenario(ctx context.Context, params simcore.Params, shared *simcore.Shared) (s *scenario, err error) {
	s = &scenario{
		urgent: params["qos"].String() == "urgent", adaptive: params["selector"].String() == "adaptive",
		info: table4[params["info"].String()], failureDelay: params["failure_delay"].Float(), bins: params["bins"].Int(),
		queues: queueSettings{
			byBacklog: params["queue_estimate"].String() == "backlog", staleness: params["queue_staleness"].Float(),
			noise: params["queue_noise"].Float(),
		},
		outages: outageSettings{uptime: params["site_uptime"].Float(), downtime: params["site_downtime"].Float()},
	}
	s.app, err = readApplication(params)
	if err != nil {
		return nil, err
	}
	s.grid, err = readGrid(params, &s.app)
	if err != nil {
		return nil, err
	}
	s.workload, err = readWorkload(params, shared)
	if err != nil {
		return nil, err
	}
	return s, s.checkEveryJobCanRun(ctx)
}

func (s *scenario) run(ctx context.Context, replication simcore.Replication) (simcore.Result, error) {
	sim := newSimulation(ctx, s, replication)
	if slices.Contains(replication.Records, segmentsName) {
		sim.rows = simcore.NewRows(segmentRecord(), 0)
	}
	if slices.Contains(replication.Records, preparationsName) {
		sim.preparations = simcore.NewRows(preparationRecord(), 0)
	}
	if err := sim.runToHorizon(); err != nil {
		return simcore.Result{}, err
	}
	result := sim.accounts.result(ctx)
	result.Records = map[string]*simcore.Rows{}
	if sim.rows != nil {
		result.Records[segmentsName] = sim.rows
	}
	if sim.preparations != nil {
		result.Records[preparationsName] = sim.preparations
	}
	if slices.Contains(replication.Records, clustersName) {
		result.Records[clustersName] = sim.accounts.clusterRows(ctx)
	}
	return result, ctx.Err()
}
