// Package steering is the study of the GAE paper's steering service: a monitor polls
// jobs on loaded sites, an optimiser moves them, and a failed site's jobs go elsewhere.
// docs/gae.md states its rules.
package steering

import (
	"context"
	"fmt"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/estimate"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
)

// Study is job steering.
type Study struct{}

// The strategies.
const (
	stay       = "stay"
	restart    = "restart"
	checkpoint = "checkpoint"
)

const defaultJobs = 1000

type scenario struct {
	strategy  string
	objective estimate.Objective
	sites     []siteSpec

	// source is nil for the paper's job.
	source    *joblog.Source
	estimator joblog.Estimator
	jobCount  int

	work, utilization          float64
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
		estimator: joblog.Exact, jobCount: params["jobs"].Int(), work: params["work"].Float(), utilization: params["utilization"].Float(),
		inputSize: params["input_size"].Float(), checkpointSize: params["checkpoint_size"].Float(),
		pollInterval: params["poll_interval"].Float(), decisionTime: params["decision_time"].Float(),
		margin: params["margin"].Float(), horizon: params["horizon"].Float(), maxMoves: params["max_moves"].Int(),
		loadSpell: params["load_spell"], failureInterval: params["failure_interval"], failureTime: params["failure_time"],
		repairTime: params["repair_time"].Float(),
	}
	if s.sites, err = readSites(params); err != nil {
		return model, err
	}
	model = simcore.Model{Run: s.run, Deterministic: !s.loadSpell.IsSet() && !s.failureInterval.IsSet()}
	if !joblog.UsesTrace(params) {
		if model.Warnings = joblog.Unused(params); s.jobCount != defaultJobs {
			model.Warnings = append(model.Warnings, "jobs has no effect on the workload paper, which is one job; workload = \"trace\" has many")
		}
		return model, nil
	}
	s.estimator = joblog.Estimator(params["estimator"].String())
	source, err := joblog.Open(params, s.jobCount, shared, s.estimator.Needs()...)
	if err != nil {
		return model, err
	}
	s.source, model.Warnings = &source, source.Warnings
	if have := source.Len(); have < s.jobCount {
		model.Warnings = append(model.Warnings, fmt.Sprintf("%s: it has only %d jobs, so each run takes them all", params["trace"], have))
		s.jobCount = have
	}
	model.Deterministic = model.Deterministic && !source.Generated && source.Len() == s.jobCount
	return model, nil
}

// drawJobs takes consecutive jobs from a random place in the log. Each becomes a task for
// one CPU, as the paper's are, and its recorded runtime is its work.
func (s *scenario) drawJobs(ctx context.Context, replication simcore.Replication) ([]job, error) {
	if s.source == nil {
		return []job{{id: 1, work: s.work}}, nil
	}
	log, err := s.source.Log(ctx, replication)
	if err != nil {
		return nil, err
	}
	first := replication.Stream("first job").IntN(len(log.Jobs) - s.jobCount + 1)
	jobs := make([]job, s.jobCount)
	var work, capacity float64
	for i := range jobs {
		drawn := &log.Jobs[first+i]
		jobs[i] = job{id: i + 1, known: joblog.Submitted(drawn, log.Record(first+i)), work: drawn.Runtime}
		work += drawn.Runtime
	}
	for _, site := range s.sites {
		capacity += float64(site.slots) * speed(site.load)
	}
	origin, factor := jobs[0].known.Submit, 0.0
	if span := jobs[len(jobs)-1].known.Submit - origin; span > 0 {
		factor = work / (capacity * s.utilization * span)
	}
	for i := range jobs {
		jobs[i].known.Submit = (jobs[i].known.Submit - origin) * factor
	}
	return jobs, nil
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
