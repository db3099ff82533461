package predict

import (
	"context"
	"math"
	"slices"
	"sort"

	"github.com/gridsweep/gridsweep/simcore/estimate"
	"github.com/gridsweep/gridsweep/simcore/internal/priority"
)

// A queueEstimator predicts a wait from the jobs ahead.
type queueEstimator struct {
	wait func(running, waiting []estimate.Task, size, processors int) float64
	// preempts says that it leaves out the running jobs of lower priority too, as the paper's section 6.2 does.
	preempts bool
}

var queueEstimators = map[string]*queueEstimator{
	"sum": {
		wait:     func(running, waiting []estimate.Task, _, _ int) float64 { return estimate.QueueSum(running, waiting) },
		preempts: true,
	},
	"replay": {wait: estimate.QueueReplay},
}

// A stay is a job from its submission to its end, as the log has it.
type stay struct {
	start, end, limit float64
	priority          int
	task              estimate.Task
}

// predictWaits shows the estimator the machine as the log has it at each submission, with the runtimes that
// were predicted when those jobs were submitted. An older job is ahead unless its priority is lower.
func (h *history) predictWaits(
	ctx context.Context, runtimes []float64, estimator *queueEstimator, priorities priority.ByQueue,
) ([]float64, error) {
	var present []stay // by priority, and then by age
	var running, waiting []estimate.Task
	waits := make([]float64, len(h.Jobs))
	for i, job := range h.Jobs {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		own := stay{
			start: h.start(i), end: h.end(i), limit: h.Record(i).RequestedTime,
			priority: priorities[h.Record(i).Queue], task: estimate.Task{Size: job.Size, Predicted: runtimes[i]},
		}
		present = slices.DeleteFunc(present, func(s stay) bool { return s.end <= job.Submit })
		ahead := sort.Search(len(present), func(p int) bool { return present[p].priority < own.priority })
		running, waiting = running[:0], waiting[:0]
		for place, s := range present {
			started := s.start <= job.Submit
			switch {
			case started && (place < ahead || !estimator.preempts):
				s.task.Elapsed = job.Submit - s.start
				s.task.Predicted = estimate.Corrected(s.task.Predicted, s.task.Elapsed, s.limit)
				running = append(running, s.task)
			case !started && place < ahead:
				waiting = append(waiting, s.task)
			}
		}
		waits[i] = estimator.wait(running, waiting, job.Size, h.Processors)
		present = slices.Insert(present, ahead, own)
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
	metrics["wait_accuracy"] = accuracy / count
	metrics["mean_absolute_wait_error"] = absolute / count
}
