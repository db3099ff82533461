package replay

import (
	"strings"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads"
)

// A total sums over some jobs.
type total struct {
	jobs, wait, slowdown float64
}

func (t *total) add(wait, slowdown float64) {
	t.jobs++
	t.wait += wait
	t.slowdown += slowdown
}

func (t *total) merge(other total) {
	t.jobs += other.jobs
	t.wait += other.wait
	t.slowdown += other.slowdown
}

// classNames are the classes of jobs, by real runtime and by size, as classOf numbers them.
var classNames = [...]string{"short_narrow", "short_wide", "long_narrow", "long_wide"}

func (y *yardstick) classOf(job *workloads.Job) int {
	return oneIf(job.Size > y.narrowProcessors) + 2*oneIf(job.Runtime > y.shortRuntime)
}

// oneIf compiles to no branch. One that turns on a job's size or runtime would often be mispredicted.
func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// groupTotals has a total for each number of a roster, and each class.
type groupTotals [][len(classNames)]total

// reportClasses leaves out the means of a class with no job.
func (groups groupTotals) reportClasses(metrics map[string]float64) {
	for class, name := range classNames {
		var t total
		for user := range groups {
			t.merge(groups[user][class])
		}
		metrics[name+"_count"] = t.jobs
		if t.jobs > 0 {
			metrics[name+"_wait"] = t.wait / t.jobs
			metrics[name+"_slowdown"] = t.slowdown / t.jobs
		}
	}
}

func classMetrics() (metrics []simcore.Metric) {
	for _, name := range classNames {
		jobs := strings.Replace(name, "_", ", ", 1) + " jobs"
		metrics = append(metrics,
			simcore.Metric{
				Name: name + "_count", Label: jobs, Count: true,
				Doc: "The number of " + jobs + ", by short_runtime and narrow_processors.",
			},
			simcore.Metric{Name: name + "_wait", Better: simcore.Lower, Label: "mean wait of " + jobs, Unit: "s", Doc: "Their mean wait."},
			simcore.Metric{Name: name + "_slowdown", Better: simcore.Lower, Label: "mean slowdown of " + jobs, Doc: "Their mean bounded slowdown."},
		)
	}
	return metrics
}
