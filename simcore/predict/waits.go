package predict

import (
	"context"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore/estimate"
)

type queueEstimator func(running, waiting []estimate.Task, size, processors int) float64

var queueEstimators = map[string]queueEstimator{
	"sum":    func(running, waiting []estimate.Task, _, _ int) float64 { return estimate.QueueSum(running, waiting) },
	"replay": estimate.QueueReplay,
}

// predictWaits shows the estimator the machine as the log has it at each submission, with
// the runtimes that were predicted when those jobs were submitted. Every older job counts as ahead.
func (h *history) predictWaits(ctx context.Context, runtimes []float64, queueTime queueEstimator) ([]float64, error) {
	type stay struct {
		start, end, limit float64
		task              estimate.Task
	}
	var present []stay
	var running, waiting []estimate.Task
	waits := make([]float64, len(h.Jobs))
	for i, job := range h.Jobs {
		if i%64 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		present = slices.DeleteFunc(present, func(s stay) bool { return s.end <= job.Submit })
		running, waiting = running[:0], waiting[:0]
		for _, s := range present {
			if s.start > job.Submit {
				waiting = append(waiting, s.task)
				continue
			}
			s.task.Elapsed = job.Submit - s.start
			s.task.Predicted = estimate.Corrected(s.task.Predicted, s.task.Elapsed, s.limit)
			running = append(running, s.task)
		}
		waits[i] = queueTime(running, waiting, job.Size, h.Processors)
		present = append(present, stay{h.start(i), h.end(i), h.Record(i).RequestedTime, estimate.Task{Size: job.Size, Predicted: runtimes[i]}})
	}
	return waits, nil
}

// shortWait keeps waits of nothing, which are common, from having no ratio.
const shortWait = 60

func (h *history) addWaitMetrics(metrics map[string]float64, waits []float64) {
	var count, accuracy, absolute float64
	for i, predicted := range waits {
		if actual := h.Record(i).Wait; actual >= 0 {
			count++
			accuracy += estimate.Accuracy(max(predicted, shortWait), max(actual, shortWait))
			absolute += math.Abs(actual - predicted)
		}
	}
	metrics["wait_accuracy"], metrics["mean_absolute_wait_error"] = accuracy/count, absolute/count
}
