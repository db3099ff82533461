// Package replay is the study that runs a job log, or generated jobs, through a batch scheduler.
// docs/replay.md, docs/policies.md and docs/workloads.md state its rules.
//
// A run draws its jobs from a source (source.go, windows.go, generated.go), adjusts them (adjust.go) and drops those that
// the machine cannot run (machine.go, package site). Package sched schedules them (rules.go, orders.go). The outcome is
// measured (measure.go), and held against the log's own waits (logged.go).
package replay

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/simcore/internal/site"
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
	rules, err := st.rules(params)
	if err != nil {
		return simcore.Model{}, err
	}
	cluster, err := site.New(params, rules.config.Rule == sched.Slurm, shared)
	if err != nil {
		return simcore.Model{}, err
	}
	source, err := prepareSource(ctx, params, cluster, shared)
	if err != nil {
		return simcore.Model{}, err
	}
	s := &scenario{source: source, adjustments: newAdjustments(params), rules: rules, yardstick: newYardstick(params)}
	s.comparison = s.newComparison(params, shared)
	ignored, canonical := s.ignored(params), s.canonical(params)
	if err := s.configurePolicy(withoutIgnored(params, ignored)); err != nil {
		return simcore.Model{}, err
	}
	warnings, err := s.warnings(params)
	if cluster != nil {
		warnings = slices.Concat(cluster.Notes, warnings)
		s.inputs = slices.Concat(s.inputs, cluster.Inputs)
	}
	return simcore.Model{
		Run: s.run, Warnings: warnings, Ignored: ignored, Canonical: canonical,
		Deterministic: !s.random && !s.adjustments.areRandom() && !s.rules.areRandom(), SteadyState: s.steady,
		Replications: s.replications, Extensions: slices.Concat(s.extensions, s.original.Versions()), Inputs: s.inputs,
	}, err
}

type scenario struct {
	source
	adjustments
	rules
	yardstick
	comparison

	unshuffledMu sync.Mutex
	// unshuffled has the metrics of the log with its weeks in order, once a run has asked for them.
	unshuffled map[string]float64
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
	if err == nil && s.isShuffled {
		err = s.addUnshuffled(ctx, memory, result.Metrics)
	}
	return result, err
}

func (s *scenario) simulate(ctx context.Context, memory *scratch, drawn sample, replication simcore.Replication) (simcore.Result, error) {
	memory.jobs = drawn.jobs
	s.adjust(memory, &drawn, replication)
	if len(drawn.jobs) == 0 {
		return simcore.Result{}, errors.New("no job that was drawn can run on the machine")
	}
	var given joblog.Checksums
	for i := range drawn.jobs {
		job := &drawn.jobs[i]
		given.Add(job.Submit, job.Runtime, float64(job.Size))
	}
	recordsJobs := slices.Contains(replication.Records, "jobs")
	setup := s.setup(drawn, replication)
	var placements *site.Placements
	if setup.Machine != nil {
		placements = site.NewPlacements(setup.Machine, len(drawn.jobs), recordsJobs)
		setup.Placed = placements.Add
	}
	schedule, err := s.schedule(ctx, &memory.simulation, setup, replication)
	if err != nil {
		return simcore.Result{}, err
	}
	drawn.jobs = schedule.Jobs
	result := s.measure(ctx, memory, drawn, schedule)
	if ctx.Err() != nil {
		return simcore.Result{}, ctx.Err()
	}
	given.Report(result.Metrics)
	s.compare(memory, &result, drawn, schedule.Start)
	partitions := simcore.NewRows(site.PartitionRecord(), 0)
	if placements != nil {
		partitions = placements.Measure(result.Metrics, setup, schedule)
	}
	result.Records = map[string]*simcore.Rows{}
	if slices.Contains(replication.Records, "partitions") {
		result.Records["partitions"] = partitions
	}
	if recordsJobs {
		result.Records["jobs"] = s.jobRows(ctx, drawn, schedule, placements)
	}
	return result, ctx.Err()
}

// addUnshuffled puts the means of simulating the log in its own order beside those of a resampling, whose intervals describe
// only the resampled model. The first replication computes them for all, so any randomness has a seed of its own.
func (s *scenario) addUnshuffled(ctx context.Context, memory *scratch, metrics map[string]float64) error {
	s.unshuffledMu.Lock()
	defer s.unshuffledMu.Unlock()
	if s.unshuffled == nil {
		result, err := s.simulate(ctx, memory, s.whole(memory.jobs[:0]), simcore.Replication{Seed: 1})
		if err != nil {
			return err
		}
		s.unshuffled = result.Metrics
	}
	for _, name := range []string{"mean_wait", "mean_bounded_slowdown"} {
		metrics["unshuffled_"+name] = s.unshuffled[name]
	}
	return nil
}
