package replay

import (
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/simcore"
)

// ClassMetrics defines the metrics of jobs by real runtime and by size. A run has those that are among the study's Metrics.
func ClassMetrics() (metrics []Metric) {
	for _, class := range []struct{ name, where string }{
		{"short_narrow", "runtime <= short_runtime and processors <= narrow_processors"},
		{"short_wide", "runtime <= short_runtime and processors > narrow_processors"},
		{"long_narrow", "runtime > short_runtime and processors <= narrow_processors"},
		{"long_wide", "runtime > short_runtime and processors > narrow_processors"},
	} {
		name, where := class.name, class.where
		jobs := strings.Replace(name, "_", ", ", 1) + " jobs"
		metrics = append(metrics,
			Metric{Name: name + "_count", Where: where, Take: "count", Label: jobs},
			Metric{Name: name + "_wait", Value: "wait", Where: where, Label: "mean wait of " + jobs, Unit: "s", Better: simcore.Lower},
			Metric{Name: name + "_slowdown", Value: "bounded_slowdown", Where: where, Label: "mean slowdown of " + jobs, Better: simcore.Lower},
		)
	}
	return metrics
}

// builtInDefinitions restates the built-in metrics of single jobs, so that they can be broken down.
func builtInDefinitions() []Metric {
	metrics := []Metric{
		{Name: "job_count", Take: "count"},
		{Name: "mean_wait_gpu", Value: "wait", Where: "gpus > 0"},
		{Name: "mean_wait_cpu", Value: "wait", Where: "gpus == 0"},
	}
	for _, take := range []string{"mean", "median", "p95", "p99", "max"} {
		for _, value := range []string{"wait", "bounded_slowdown", "turnaround", "logged_wait"} {
			name := take + "_" + value
			if value == "logged_wait" {
				name = "logged_" + take + "_wait"
			}
			if isBuiltIn(name) {
				metrics = append(metrics, Metric{Name: name, Value: value, Take: take})
			}
		}
	}
	return metrics
}

var readyMadeMetrics = slices.Concat(ClassMetrics(), builtInDefinitions())

func readyMade(name string) (Metric, bool) {
	i := slices.IndexFunc(readyMadeMetrics, func(m Metric) bool { return m.Name == name })
	if i < 0 {
		return Metric{}, false
	}
	return readyMadeMetrics[i], true
}
