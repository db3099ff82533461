package spec

import (
	"cmp"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/simcore"
)

// Precision is the spec's [precision] table.
type Precision = analysis.Precision

// firstStage is enough replications that an interval is seldom narrow by luck.
const firstStage = 10

func (r *resolver) readPrecision() {
	table := r.root.Get("precision")
	if table == nil {
		return
	}
	r.entries(table, "metric", "metrics", "relative", "max", "baseline", "best", "within")
	directions := map[string]simcore.Direction{"lowest": simcore.Lower, "highest": simcore.Higher}
	r.Precision = Precision{
		Metrics:  r.metrics(r.metricsOf(table), false),
		Relative: r.number(r.required(table, "relative"), simcore.Inside(0, 1)),
		Max:      cmp.Or(r.integer(table.Get("max"), simcore.Between(2, MaxRuns)), max(1000, r.Replications)),
		Baseline: r.baseline(table.Get("baseline")),
		Best:     directions[r.choice(table.Get("best"), "direction", []string{"lowest", "highest"})],
		Within:   r.choices(table.Get("within"), "parameter", r.paramNames()),
	}
	if r.Precision.Best == "" && table.Get("within") != nil {
		r.fail(table.Get("within"), `within goes with best = "lowest" or "highest"`)
	}
	if r.Replications == 1 {
		r.Replications = min(firstStage, r.Precision.Max)
	}
	if r.Replications > r.Precision.Max {
		r.fail(table.Get("max"), "max is below the %d replications that every scenario starts with", r.Replications)
	}
}
