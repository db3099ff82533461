package analysis

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/warmup"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// errUnevenBins says that a study broke its contract, so its series cannot be pooled.
var errUnevenBins = errors.New("the replications do not share bin edges")

// pooledSeries averages each metric's series over a scenario's finished runs, by weight.
func pooledSeries(outcomes *results.Outcomes, scenario int) ([]simcore.Series, error) {
	plan := outcomes.Plan()
	pooled := make([]simcore.Series, len(plan.Metrics))
	for r := range plan.Scenarios[scenario].Runs {
		all, err := outcomes.Run(scenario, r).Series()
		if err != nil {
			return nil, err
		}
		for m, series := range all {
			if !addWeighted(&pooled[m], series) {
				return nil, fmt.Errorf("%w of %s", errUnevenBins, plan.Metrics[m].Name)
			}
		}
	}
	for _, series := range pooled {
		for i, weight := range series.Weight {
			series.Value[i] /= weight // NaN at zero weight
		}
	}
	return pooled, nil
}

// addWeighted adds value·weight to the total's values. It reports false if the bins differ.
func addWeighted(total *simcore.Series, series simcore.Series) bool {
	n := len(series.Time)
	if n == 0 {
		return true
	}
	if total.Time == nil {
		*total = simcore.Series{Time: slices.Clone(series.Time), Value: make([]float64, n), Weight: make([]float64, n)}
	}
	if !slices.Equal(total.Time, series.Time) {
		return false
	}
	for i, weight := range series.Weight {
		if weight > 0 {
			total.Value[i] += series.Value[i] * weight
			total.Weight[i] += weight
		}
	}
	return true
}

// findWarmup chooses a scenario's window. It tests the mean over replications:
// a cut for each run follows that run's noise, and adds bias.
func findWarmup(outcomes *results.Outcomes, scenario int, settings Warmup) (results.Warmup, error) {
	plan, method := outcomes.Plan(), settings.Method
	if method == "" && plan.Scenarios[scenario].SteadyState {
		method = string(warmup.Yucesan)
	}
	switch method {
	case "", NoWarmup:
		return results.Warmup{Method: NoWarmup}, nil
	case FixedWarmup:
		return results.Warmup{Method: FixedWarmup, End: settings.Time}, nil
	}
	pooled, err := pooledSeries(outcomes, scenario)
	if errors.Is(err, errUnevenBins) {
		return results.Warmup{Method: NoWarmup, Note: "not tested: " + err.Error()}, nil
	}
	if err != nil {
		return results.Warmup{}, err
	}
	for m, metric := range plan.Metrics {
		if len(settings.Metrics) > 0 && !slices.Contains(settings.Metrics, metric.Name) {
			pooled[m] = simcore.Series{}
		}
	}
	return longestWarmup(plan.Metrics, pooled, warmup.Method(method)), nil
}

// longestWarmup takes the latest cut over the metrics. One that never settles makes the scenario unsettled.
func longestWarmup(metrics []results.PlanMetric, pooled []simcore.Series, method warmup.Method) results.Warmup {
	found := results.Warmup{Method: NoWarmup}
	var unsettled, untested, notes []string
	secondHalf := 0.0
	for m, series := range pooled {
		if len(series.Time) == 0 {
			continue
		}
		end, settled, err := cutSeries(series, method)
		if err != nil {
			untested = append(untested, metrics[m].Name)
			continue
		}
		found.Method, found.End = string(method), max(found.End, end)
		if !settled {
			unsettled, secondHalf = append(unsettled, metrics[m].Name), max(secondHalf, series.Time[len(series.Time)/2])
		}
	}
	if found.Method != NoWarmup {
		found.Settled = simcore.Bool(len(unsettled) == 0)
	}
	if len(unsettled) > 0 {
		found.End, notes = secondHalf, append(notes, "still changing: "+strings.Join(unsettled, ", "))
	}
	if len(untested) > 0 {
		notes = append(notes, fmt.Sprintf("not tested, with fewer than %d bins of finite data: %s", warmup.MinObservations, strings.Join(untested, ", ")))
	}
	found.Note = strings.Join(notes, "; ")
	return found
}

// cutSeries returns the time of the first bin to keep, or 0 to keep all. A bin
// with no weight is merged into the one before it, not read as zero.
func cutSeries(series simcore.Series, method warmup.Method) (end float64, settled bool, err error) {
	var times, values []float64
	for i, weight := range series.Weight {
		if weight > 0 {
			times, values = append(times, series.Time[i]), append(values, series.Value[i])
		}
	}
	result, err := warmup.Detect(values, method)
	if err != nil || result.Cut == 0 {
		return 0, result.Settled, err
	}
	return times[result.Cut], result.Settled, nil
}

// windowValues returns, by metric and then run, the mean from that time on. A
// metric with no series has its whole-run value, and a run that has not finished NaN.
func windowValues(outcomes *results.Outcomes, scenario int, from float64) ([][]float64, error) {
	plan := outcomes.Plan()
	runs := len(plan.Scenarios[scenario].Runs)
	values := make([][]float64, len(plan.Metrics))
	for m := range values {
		values[m] = slices.Repeat([]float64{math.NaN()}, runs)
	}
	for r := range runs {
		run := outcomes.Run(scenario, r)
		var series []simcore.Series
		if from != 0 {
			var err error
			if series, err = run.Series(); err != nil {
				return nil, err
			}
		}
		for m, metric := range plan.Metrics {
			if values[m][r] = run.Metric(m); from != 0 && metric.Weight != "" {
				values[m][r] = series[m].MeanFrom(from)
			}
		}
	}
	return values, nil
}
