package spec

import (
	"cmp"

	"github.com/gridsweep/gridsweep/simcore"
)

// Precision adds replications to each scenario until its intervals are narrow enough.
type Precision struct {
	Metrics []string
	// Relative is the widest half-width allowed, as a share of the mean.
	Relative float64
	Max      int
}

// firstStage is enough replications that an interval is seldom narrow by luck.
const firstStage = 10

func (r *resolver) readPrecision() {
	table := r.root.Get("precision")
	if table == nil {
		return
	}
	r.entries(table, "metric", "metrics", "relative", "max")
	r.Precision = Precision{
		Metrics:  r.metrics(r.metricsOf(table), false),
		Relative: r.number(r.required(table, "relative"), simcore.Inside(0, 1)),
		Max:      cmp.Or(r.integer(table.Get("max"), simcore.Between(2, MaxRuns)), max(1000, r.Replications)),
	}
	if r.Replications == 1 {
		r.Replications = min(firstStage, r.Precision.Max)
	}
	if r.Replications > r.Precision.Max {
		r.fail(table.Get("max"), "max is below the %d replications that every scenario starts with", r.Replications)
	}
}
