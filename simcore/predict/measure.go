package predict

import (
	"cmp"
	"context"
	"math"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/estimate"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/sorting"
)

// percentageError is the error of the GAE paper's section 7. It is at most 100, and has no floor.
func percentageError(actual, estimated float64) float64 { return (actual - estimated) / actual * 100 }

// median sorts values. It is NaN once ctx is cancelled.
func median(ctx context.Context, values []float64) float64 {
	err := sorting.Sort(ctx, values, cmp.Compare)
	if err != nil {
		return math.NaN()
	}
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func (h *history) runtimeMetrics(ctx context.Context, predictions []float64) map[string]float64 {
	var accuracy, signed, under, requests, requestedAccuracy float64
	absolute := make([]float64, 0, len(predictions))
	for i, predicted := range predictions {
		actual, requested := h.Jobs[i].Runtime, h.Record(i).RequestedTime
		if requested <= 0 && h.estimator == joblog.AsRequested {
			continue
		}
		accuracy += estimate.Accuracy(predicted, actual)
		signed += percentageError(actual, predicted)
		absolute = append(absolute, math.Abs(actual-predicted))
		if predicted < actual {
			under++
		}
		if requested > 0 {
			requests++
			requestedAccuracy += estimate.Accuracy(requested, actual)
		}
	}
	n := float64(len(absolute))
	return map[string]float64{
		"job_count": n, "dropped_count": float64(h.Dropped.Total()),
		"accuracy": accuracy / n, "signed_error": signed / n, "median_absolute_error": median(ctx, absolute),
		"underestimated": under / n, "requested_accuracy": requestedAccuracy / requests,
	}
}

// predictionRows takes nil for waits that were not predicted.
func (h *history) predictionRows(ctx context.Context, runtimes, waits []float64) *simcore.Rows {
	rows := simcore.NewRows(predictionRecord, len(h.Jobs))
	for i, job := range h.Jobs {
		if ctx.Err() != nil {
			break
		}
		var predictedWait simcore.Value
		if waits != nil {
			predictedWait = simcore.Float(waits[i])
		}
		record := h.Record(i)
		rows.Append(simcore.Int(int(record.ID)), simcore.Float(job.Submit), simcore.Float(job.Runtime), simcore.Float(runtimes[i]),
			joblog.Known(record.Wait >= 0, simcore.Float(record.Wait)), predictedWait)
	}
	return rows
}
