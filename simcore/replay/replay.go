// Package replay is the study that runs a job log, or generated jobs, through a batch scheduler.
// docs/replay.md, docs/policies.md and docs/workloads.md state its rules.
//
// A run draws its jobs from a source (source.go, windows.go, generated.go), adjusts them (adjust.go),
// has package sched schedule them (rules.go, orders.go) and measures the outcome (measure.go), also against
// the log's own waits (logged.go). The files named site describe a machine of nodes, and fit the jobs to it.
package replay

import (
	"context"
	"slices"
	"sync"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/simcore/policy"
	"github.com/gridsweep/gridsweep/workloads"
)

// Study is trace replay.
type Study struct {
	// Policies are a user's own, which become further choices of the parameter policy.
	Policies []policy.Policy
}

// Prepare implements simcore.Study.
func (st Study) Prepare(ctx context.Context, params simcore.Params, shared *simcore.Shared) (simcore.Model, error) {
	params = withDefaults(params)
	rules, err := st.rules(params)
	if err != nil {
		return simcore.Model{}, err
	}
	site, err := newSite(params, rules.config.Rule == sched.Slurm, shared)
	if err != nil {
		return simcore.Model{}, err
	}
	source, err := prepareSource(ctx, params, site, shared)
	if err != nil {
		return simcore.Model{}, err
	}
	s := &scenario{source: source, adjustments: newAdjustments(params), rules: rules, yardstick: newYardstick(params)}
	s.logged, err = newLogged(s.original, params, shared)
	if err != nil {
		return simcore.Model{}, err
	}
	warnings, err := s.warnings(params)
	if site != nil {
		warnings = slices.Concat(site.notes, warnings)
		s.inputs = slices.Concat(s.inputs, site.inputs)
	}
	return simcore.Model{
		Run: s.run, Warnings: warnings, Ignored: s.ignored(params),
		Deterministic: !s.random && !s.areRandom() && !s.isSeeded(), SteadyState: s.steady, Replications: s.replications,
		Extensions: slices.Concat(s.extensions, s.original.Revisions), Inputs: s.inputs,
	}, err
}

type scenario struct {
	source
	adjustments
	rules
	yardstick
	logged logged

	recordedMu sync.Mutex
	recorded   map[string]float64
}

// scratch is the memory of one run, which the next one reuses.
type scratch struct {
	jobs             []workloads.Job
	records          []workloads.Record
	simulation       sched.Simulation
	waits, slowdowns []float64
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (s *scenario) run(ctx context.Context, replication simcore.Replication) (simcore.Result, error) {
	memory := scratches.Get().(*scratch)
	defer scratches.Put(memory)

	drawn, err := s.draw(ctx, memory.jobs[:0], replication)
	if err != nil {
		return simcore.Result{}, err
	}
	result, err := s.simulate(ctx, memory, drawn, replication)
	if err == nil && s.hasRecorded {
		err = s.addRecorded(ctx, memory, result.Metrics)
	}
	return result, err
}

func (s *scenario) simulate(ctx context.Context, memory *scratch, drawn sample, replication simcore.Replication) (simcore.Result, error) {
	memory.jobs = drawn.jobs
	s.adjust(memory, &drawn, replication)
	recordsJobs := slices.Contains(replication.Records, "jobs")
	if drawn.fitting != nil {
		drawn.placements = newPlacements(drawn.fitting.machine, len(drawn.jobs), recordsJobs)
	}
	schedule, err := s.schedule(ctx, &memory.simulation, drawn, replication)
	if err != nil {
		return simcore.Result{}, err
	}
	drawn.jobs = schedule.Jobs
	result := s.measure(ctx, memory, drawn, schedule)
	if ctx.Err() != nil {
		return simcore.Result{}, ctx.Err()
	}
	s.compare(&result, drawn, schedule.Start)
	partitions := simcore.NewRows(partitionRecord(), 0)
	if drawn.fitting != nil {
		partitions = measureNodes(result.Metrics, drawn, schedule.Start)
	}
	if len(replication.Records) > 0 {
		result.Records = map[string]*simcore.Rows{}
	}
	if slices.Contains(replication.Records, "partitions") {
		result.Records["partitions"] = partitions
	}
	if recordsJobs {
		result.Records["jobs"] = s.jobRows(ctx, drawn, schedule)
	}
	return result, ctx.Err()
}

// addRecorded puts the means of simulating the log in its own order beside those of a resampling, whose intervals describe
// only the resampled model. The first replication computes them for all, so any randomness has a seed of its own.
func (s *scenario) addRecorded(ctx context.Context, memory *scratch, metrics map[string]float64) error {
	s.recordedMu.Lock()
	defer s.recordedMu.Unlock()
	if s.recorded == nil {
		result, err := s.simulate(ctx, memory, s.whole(memory.jobs[:0]), simcore.Replication{Seed: 1})
		if err != nil {
			return err
		}
		s.recorded = result.Metrics
	}
	for _, name := range []string{"mean_wait", "mean_bounded_slowdown"} {
		metrics["recorded_"+name] = s.recorded[name]
	}
	return nil
}
