package steering

import (
	"context"
	"fmt"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/estimate"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/priority"
)

// Study is job steering.
type Study struct{}

// The strategies.
const (
	stay       = "stay"
	restart    = "restart"
	checkpoint = "checkpoint"
)

const (
	defaultJobs = 1000
	maxAllTasks = 4_000_000
)

type scenario struct {
	strategy  string
	objective estimate.Objective
	sites     []siteSpec

	// wholePlans has a job's tasks moved and recovered together.
	wholePlans bool
	// bySum and byPriority say how queue times are estimated.
	bySum, byPriority bool
	priorities        priority.ByQueue

	// source is nil for the paper's job, whose tasks are plan.
	plan               []task
	source             *joblog.Source
	estimator          joblog.Estimator
	jobCount, maxTasks int

	utilization                float64
	inputSize, checkpointSize  float64
	pollInterval, decisionTime float64
	margin, horizon            float64
	maxMoves                   int

	loadSpell, failureInterval, failureTime simcore.Value // each may be unset
	repairTime                              float64
}

// Prepare implements simcore.Study.
func (Study) Prepare(_ context.Context, params simcore.Params, shared *simcore.Shared) (model simcore.Model, err error) {
	s := &scenario{
		strategy: params["strategy"].String(), objective: estimate.Objective(params["objective"].String()),
		estimator: joblog.Exact, jobCount: params["jobs"].Int(), utilization: params["utilization"].Float(),
		inputSize: params["input_size"].Float(), checkpointSize: params["checkpoint_size"].Float(),
		pollInterval: params["poll_interval"].Float(), decisionTime: params["decision_time"].Float(),
		margin: params["margin"].Float(), horizon: params["horizon"].Float(), maxMoves: params["max_moves"].Int(),
		loadSpell: params["load_spell"], failureInterval: params["failure_interval"], failureTime: params["failure_time"],
		repairTime: params["repair_time"].Float(),
		maxTasks:   params["max_tasks"].Int(), wholePlans: params["steer"].String() == "plan",
		bySum: params["queue_estimator"].String() == "sum", byPriority: params["estimate_by_priority"].Bool(),
	}
	s.sites, err = readSites(params)
	if err != nil {
		return model, err
	}
	s.plan, err = readPlan(params, s.sites)
	if err != nil {
		return model, err
	}
	model = simcore.Model{Run: s.run, Deterministic: !s.loadSpell.IsSet() && !s.failureInterval.IsSet(), Ignored: ignored(params)}
	if !joblog.UsesTrace(params) {
		return model, nil
	}
	if s.jobCount*s.maxTasks > maxAllTasks {
		return model, simcore.Errorf("max_tasks", "times jobs it may be at most %d", maxAllTasks)
	}
	s.priorities, err = priority.Read(params)
	if err != nil {
		return model, err
	}
	s.estimator = joblog.Estimator(params["estimator"].String())
	source, err := joblog.Open(params, s.jobCount, shared, s.estimator.Needs()...)
	if err != nil {
		return model, err
	}
	s.source = &source
	model.Warnings = source.Warnings
	model.Extensions = source.Versions()
	if have := source.Len(); have < s.jobCount {
		model.Warnings = append(model.Warnings, fmt.Sprintf("%s: it has only %d jobs, so each run takes them all", params["trace"], have))
		s.jobCount = have
	}
	model.Deterministic = model.Deterministic && !source.Generated && source.Len() == s.jobCount
	return model, nil
}

func (s *scenario) run(ctx context.Context, replication simcore.Replication) (simcore.Result, error) {
	jobs, err := s.drawJobs(ctx, replication)
	if err != nil {
		return simcore.Result{}, err
	}
	g := newGrid(s, jobs, replication)
	records := map[string]*simcore.Rows{}
	for _, record := range []simcore.Record{progressRecord, visitRecord} {
		if slices.Contains(replication.Records, record.Name) {
			records[record.Name] = simcore.NewRows(record, len(jobs))
		}
	}
	g.progress, g.visits = records[progressRecord.Name], records[visitRecord.Name]
	if err := g.simulate(ctx); err != nil {
		return simcore.Result{}, err
	}
	return simcore.Result{Metrics: g.metrics(), Records: records}, nil
}
