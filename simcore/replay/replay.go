// Package replay is the study that runs a job log, or generated jobs, through a
// batch scheduler. docs/replay.md states its rules.
package replay

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/batch"
	"github.com/gridsweep/gridsweep/workloads"
)

// Study is trace replay.
type Study struct{}

var policies = map[string]batch.Policy{"fcfs": batch.FCFS, "easy": batch.EASY}

// Prepare implements simcore.Study.
func (Study) Prepare(_ context.Context, params simcore.Params, shared *simcore.Shared) (simcore.Model, error) {
	s := &scenario{
		policy: policies[params["policy"].String()],
		exact:  params["estimator"].String() == "exact",
		bins:   params["bins"].Int(),
	}
	prepare := prepareGenerated
	if _, isFile := params["trace"].File(); isFile {
		prepare = prepareLog
	}
	var err error
	if s.source, err = prepare(params, shared); err != nil {
		return simcore.Model{}, err
	}
	return simcore.Model{Run: s.run, Deterministic: !s.random, SteadyState: s.random, Warnings: s.warnings(params)}, nil
}

type scenario struct {
	source
	policy batch.Policy
	exact  bool
	bins   int

	recordedMu sync.Mutex
	recorded   map[string]float64
}

func (s *scenario) warnings(params simcore.Params) []string {
	w := s.original
	warnings := slices.Concat(w.Warnings, s.notes)
	if dropped := w.Dropped.Total(); dropped > 0 {
		warnings = append(warnings, fmt.Sprintf("dropped %d of %d records: %s", dropped, dropped+len(w.Jobs), w.Dropped))
	}
	if s.policy != batch.FCFS && !s.exact && w.Unestimated > 0 {
		which := fmt.Sprintf("%d of %d jobs have", w.Unestimated, len(w.Jobs))
		if w.Unestimated == len(w.Jobs) {
			which = "the jobs have"
		}
		warnings = append(warnings, which+" no requested time, so backfilling is clairvoyant: it knows their real runtimes")
	}
	if s.load >= 1 {
		warnings = append(warnings, fmt.Sprintf("an offered load of %.3g is more than the machine can do, so waits grow with the length of the run", s.load))
	}
	for i := range warnings {
		warnings[i] = params["trace"].String() + ": " + warnings[i]
	}
	return warnings
}

// scratch is the memory of one run, which the next one reuses.
type scratch struct {
	jobs             []workloads.Job
	scheduler        batch.Scheduler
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
	if s.exact {
		for i := range drawn.jobs {
			drawn.jobs[i].Estimate = drawn.jobs[i].Runtime
		}
	}
	schedule, err := memory.scheduler.Run(ctx, drawn.jobs, s.original.Processors, s.policy)
	if err != nil {
		return simcore.Result{}, err
	}
	result := s.measure(memory, drawn.jobs, schedule)
	if recordJobs {
		result.Records = map[string]*simcore.Rows{"jobs": jobRows(drawn, schedule)}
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
