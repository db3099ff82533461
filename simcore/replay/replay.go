// Package replay is the study that runs a job log, or generated jobs, through a
// batch scheduler. docs/replay.md and docs/policies.md state its rules.
package replay

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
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
func (st Study) Prepare(_ context.Context, params simcore.Params, shared *simcore.Shared) (simcore.Model, error) {
	rules, err := st.rules(params)
	if err != nil {
		return simcore.Model{}, err
	}
	s := &scenario{rules: rules, bins: params["bins"].Int()}
	prepare := prepareGenerated
	if _, isFile := params["trace"].File(); isFile {
		prepare = prepareLog
	}
	if s.source, err = prepare(params, shared); err != nil {
		return simcore.Model{}, err
	}
	warnings, err := s.warnings(params)
	return simcore.Model{Run: s.run, Deterministic: !s.random, SteadyState: s.random, Warnings: warnings, Extensions: s.extensions}, err
}

type scenario struct {
	source
	rules
	bins int

	recordedMu sync.Mutex
	recorded   map[string]float64
}

func (s *scenario) warnings(params simcore.Params) ([]string, error) {
	w := s.original
	warnings := slices.Concat(w.Notes(), s.notes)
	if s.estimator.Learns() {
		notes, err := w.Check(params["trace"].String(), s.estimator.Needs()...)
		if err != nil {
			return nil, err
		}
		warnings = append(warnings, notes...)
	}
	if s.usesEstimates() && s.estimator == joblog.AsRequested && w.Unestimated > 0 {
		which := fmt.Sprintf("%d of %d jobs have", w.Unestimated, len(w.Jobs))
		if w.Unestimated == len(w.Jobs) {
			which = "the jobs have"
		}
		who := "backfilling"
		if s.policy == "fcfs" || s.extensions != nil {
			who = "the policy"
		}
		warnings = append(warnings, which+" no requested time, so "+who+" is clairvoyant: it knows their real runtimes")
	}
	if s.policy == "conservative" && (s.estimator.Learns() || s.estimator != joblog.Exact && params["overrun"].String() == "allow" && w.Overrun > 0) {
		warnings = append(warnings, "jobs can outlive their predictions, so conservative cannot keep every promise; late_count says how many it broke")
	}
	if s.load >= 1 {
		warnings = append(warnings, fmt.Sprintf("an offered load of %.3g is more than the machine can do, so waits grow with the length of the run", s.load))
	}
	for i := range warnings {
		warnings[i] = params["trace"].String() + ": " + warnings[i]
	}
	return warnings, nil
}

// scratch is the memory of one run, which the next one reuses.
type scratch struct {
	jobs             []workloads.Job
	simulation       sched.Simulation
	waits, slowdowns []float64
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (s *scenario) run(ctx context.Context, replication simcore.Replication) (simcore.Result, error) {
	memory := scratches.Get().(*scratch)
	defer scratches.Put(memory)

	drawn, err := s.draw(memory.jobs[:0], replication)
	if err != nil {
		return simcore.Result{}, err
	}
	if len(drawn.jobs) == 0 {
		return simcore.Result{}, errors.New("every week drawn is empty; the log is too sparse to resample")
	}
	result, err := s.simulate(ctx, memory, drawn, slices.Contains(replication.Records, "jobs"))
	if err == nil && s.asRecorded != nil {
		err = s.addRecorded(ctx, memory, result.Metrics)
	}
	return result, err
}

func (s *scenario) simulate(ctx context.Context, memory *scratch, drawn sample, recordJobs bool) (simcore.Result, error) {
	memory.jobs = drawn.jobs
	if s.estimator == joblog.Exact {
		for i := range drawn.jobs {
			drawn.jobs[i].Estimate = drawn.jobs[i].Runtime
		}
	}
	schedule, err := s.schedule(ctx, &memory.simulation, drawn)
	if err != nil {
		return simcore.Result{}, err
	}
	result := s.measure(memory, drawn, schedule)
	if recordJobs {
		result.Records = map[string]*simcore.Rows{"jobs": s.jobRows(drawn, schedule)}
	}
	return result, nil
}

// addRecorded puts the means of the log itself beside those of a resampling, whose
// intervals describe only the resampled model. The first replication computes them for all.
func (s *scenario) addRecorded(ctx context.Context, memory *scratch, metrics map[string]float64) error {
	s.recordedMu.Lock()
	defer s.recordedMu.Unlock()
	if s.recorded == nil {
		result, err := s.simulate(ctx, memory, s.asRecorded(memory.jobs[:0]), false)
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
