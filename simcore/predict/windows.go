package predict

import (
	"context"
	"math"

	"github.com/gridsweep/gridsweep/simcore"
)

// windowing repeats the test of the GAE paper's section 7 all along a log. The first
// window opens once enough jobs have ended, and each next one where that closes.
type windowing struct {
	// history and tests are the jobs that a window learns from and predicts.
	history, tests int
	// shown is the window that is singled out, from 1. With 0 there are no windows.
	shown     int
	tolerance float64
	// minRuntime and completedOnly keep jobs like those of the paper's Figure 5, which ran for hours.
	minRuntime    float64
	completedOnly bool
}

// completed is SWF's status of a job that ran to its end.
const completed = 1

// selectJobs returns the history of the jobs that windows learn from and predict.
func (w windowing) selectJobs(ctx context.Context, h *history) (*history, error) {
	if w.minRuntime == 0 && !w.completedOnly {
		return h, nil
	}
	selected := *h.Workload
	selected.Jobs = nil
	for i, job := range h.Jobs {
		if job.Runtime >= w.minRuntime && (!w.completedOnly || h.Record(i).Status == completed) {
			selected.Jobs = append(selected.Jobs, job)
		}
	}
	log := h.Log
	log.Workload = &selected
	return newHistory(ctx, log, h.estimator)
}

type window struct {
	first       int // job
	predictions []float64
	error       float64 // signed, in percent
}

func (w windowing) predict(ctx context.Context, h *history) ([]window, error) {
	var windows []window
	for first, ended := 0, 0; first+w.tests <= len(h.Jobs) && ctx.Err() == nil; {
		ended = h.endedBefore(first, ended)
		if ended < w.history {
			first++
			continue
		}
		estimator := h.estimator.New()
		h.teach(ctx, estimator, h.byEnd[ended-w.history:ended])
		found := window{first: first, predictions: make([]float64, w.tests)}
		for i := 0; i < w.tests && ctx.Err() == nil; i++ {
			found.predictions[i] = h.ask(estimator, first+i)
			found.error += percentageError(h.Jobs[first+i].Runtime, found.predictions[i]) / float64(w.tests)
		}
		windows = append(windows, found)
		first += w.tests
	}
	return windows, ctx.Err()
}

func (w windowing) addMetrics(ctx context.Context, metrics map[string]float64, windows []window) {
	metrics["window_count"] = float64(len(windows))
	if len(windows) == 0 {
		return
	}
	errors := make([]float64, len(windows))
	var within float64
	for i := range windows {
		errors[i] = windows[i].error
		if math.Abs(errors[i]) <= w.tolerance {
			within++
		}
	}
	metrics["median_window_error"] = median(ctx, errors)
	metrics["windows_within"] = within / float64(len(windows))
	if w.shown <= len(windows) {
		metrics["window_error"] = windows[w.shown-1].error
	}
}

func windowRows(h *history, windows []window) *simcore.Rows {
	rows := simcore.NewRows(windowRecord, len(windows))
	for i, w := range windows {
		rows.Append(simcore.Int(i+1), simcore.Int(int(h.Record(w.first).ID)), simcore.Float(w.error))
	}
	return rows
}

func (w windowing) caseRows(h *history, windows []window) *simcore.Rows {
	rows := simcore.NewRows(caseRecord, w.tests)
	if w.shown == 0 || w.shown > len(windows) {
		return rows
	}
	shown := windows[w.shown-1]
	for i, prediction := range shown.predictions {
		job := shown.first + i
		rows.Append(simcore.Int(i+1), simcore.Int(int(h.Record(job).ID)), simcore.Float(h.Jobs[job].Runtime), simcore.Float(prediction))
	}
	return rows
}
