// Package predict is the study that runs the estimators online over a job log, as
// the log happened. docs/papers/gae.md states its rules.
package predict

import (
	"context"
	"fmt"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/priority"
)

// Study is online prediction.
type Study struct{}

// Prepare implements simcore.Study.
func (Study) Prepare(_ context.Context, params simcore.Params, shared *simcore.Shared) (simcore.Model, error) {
	s := &scenario{
		estimator: joblog.Estimator(params["estimator"].String()),
		queueTime: queueEstimators[params["queue_estimator"].String()],
		windows: windowing{
			history: params["window_history"].Int(), tests: params["window_tests"].Int(),
			shown: params["window"].Int(), tolerance: params["tolerance"].Float(),
			minRuntime: params["window_min_runtime"].Float(), completedOnly: params["window_completed"].Bool(),
		},
	}
	waits := joblog.Need{Field: joblog.Wait, Otherwise: "they are taken to start when submitted"}
	if s.queueTime != nil {
		waits.By = "queue_estimator"
	}
	needs := append(s.estimator.Needs(), waits)
	if s.estimator == joblog.AsRequested {
		needs[0].Otherwise = "accuracy and the errors leave them out"
	}
	var err error
	s.priorities, err = priority.Read(params)
	if err != nil {
		return simcore.Model{}, err
	}
	s.source, err = joblog.Open(params, params["jobs"].Int(), shared, needs...)
	if err != nil {
		return simcore.Model{}, err
	}
	model := simcore.Model{Run: s.run, Deterministic: !s.source.Generated, Warnings: s.source.Warnings, Extensions: s.source.Versions()}
	model.Ignored = ignored(params)
	needed := s.windows.history + s.windows.shown*s.windows.tests
	if s.windows.shown > 0 && s.source.Len() < needed {
		model.Warnings = append(model.Warnings, fmt.Sprintf("%s: window %d needs at least %d jobs, and there are %d",
			params["trace"], s.windows.shown, needed, s.source.Len()))
	}
	return model, nil
}

type scenario struct {
	source     joblog.Source
	estimator  joblog.Estimator
	queueTime  *queueEstimator // nil for none
	priorities priority.ByQueue
	windows    windowing
}

func (s *scenario) run(ctx context.Context, replication simcore.Replication) (simcore.Result, error) {
	log, err := s.source.Log(ctx, replication)
	if err != nil {
		return simcore.Result{}, err
	}
	h, err := newHistory(ctx, log, s.estimator)
	if err != nil {
		return simcore.Result{}, err
	}
	runtimes, err := h.predictOnline(ctx)
	if err != nil {
		return simcore.Result{}, err
	}
	result := simcore.Result{Metrics: h.runtimeMetrics(ctx, runtimes), Records: map[string]*simcore.Rows{}}
	var windows []window
	tested := h
	if s.windows.shown > 0 {
		tested, err = s.windows.selectJobs(ctx, h)
		if err != nil {
			return simcore.Result{}, err
		}
		windows, err = s.windows.predict(ctx, tested)
		if err != nil {
			return simcore.Result{}, err
		}
		s.windows.addMetrics(ctx, result.Metrics, windows)
	}
	var waits []float64
	if s.queueTime != nil {
		waits, err = h.predictWaits(ctx, runtimes, s.queueTime, s.priorities)
		if err != nil {
			return simcore.Result{}, err
		}
		h.addWaitMetrics(result.Metrics, waits)
	}
	if slices.Contains(replication.Records, predictionRecord.Name) {
		result.Records[predictionRecord.Name] = h.predictionRows(ctx, runtimes, waits)
	}
	if slices.Contains(replication.Records, windowRecord.Name) {
		result.Records[windowRecord.Name] = windowRows(tested, windows)
	}
	if slices.Contains(replication.Records, caseRecord.Name) {
		result.Records[caseRecord.Name] = s.windows.caseRows(tested, windows)
	}
	return result, ctx.Err()
}
