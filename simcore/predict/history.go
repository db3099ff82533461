package predict

import (
	"cmp"
	"context"

	"github.com/gridsweep/gridsweep/simcore/estimate"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/sorting"
)

// A history is a log on its own clock: each job starts after its recorded wait.
type history struct {
	joblog.Log
	estimator joblog.Estimator
	byEnd     []int // the jobs in the order that they ended
}

func newHistory(ctx context.Context, log joblog.Log, estimator joblog.Estimator) (*history, error) {
	h := &history{Log: log, estimator: estimator, byEnd: make([]int, len(log.Jobs))}
	ends := make([]float64, len(log.Jobs))
	for i := range ends {
		h.byEnd[i] = i
		ends[i] = h.end(i)
	}
	err := sorting.Sort(ctx, h.byEnd, func(a, b int) int { return cmp.Or(cmp.Compare(ends[a], ends[b]), a-b) })
	return h, err
}

func (h *history) start(job int) float64 { return h.Jobs[job].Submit + max(0, h.Record(job).Wait) }
func (h *history) end(job int) float64   { return h.start(job) + h.Jobs[job].Runtime }

// endedBefore counts the jobs that had ended when one was submitted, going on from a count for an earlier job.
func (h *history) endedBefore(job, count int) int {
	// The second test matters only for a runtime so short that rounding swallows it.
	for h.end(h.byEnd[count]) <= h.Jobs[job].Submit && h.byEnd[count] < job {
		count++
	}
	return count
}

// submitted is what an estimator may know of a job.
func (h *history) submitted(job int) estimate.Job {
	return joblog.Submitted(&h.Jobs[job], h.Record(job))
}

// teach shows an estimator jobs that have ended. It stops short once ctx is cancelled.
func (h *history) teach(ctx context.Context, estimator estimate.Runtime, ended []int) {
	for _, job := range ended {
		if ctx.Err() != nil {
			return
		}
		estimator.Observe(estimate.Outcome{Job: h.submitted(job), Runtime: h.Jobs[job].Runtime, End: h.end(job)})
	}
}

func (h *history) ask(estimator estimate.Runtime, job int) float64 {
	if h.estimator == joblog.Exact {
		return h.Jobs[job].Runtime
	}
	return estimator.Predict(h.submitted(job))
}

// predictOnline predicts each job at its submission, from all that had ended by then.
func (h *history) predictOnline(ctx context.Context) ([]float64, error) {
	estimator := h.estimator.New()
	predictions := make([]float64, len(h.Jobs))
	taught := 0
	for job := range h.Jobs {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		ended := h.endedBefore(job, taught)
		h.teach(ctx, estimator, h.byEnd[taught:ended])
		taught = ended
		predictions[job] = h.ask(estimator, job)
	}
	return predictions, nil
}
