package spec

import (
	"cmp"
	"slices"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/tomltree"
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
	r.entries(table, "metric", "metrics", "relative", "max", "max_length", "baseline", "best", "within")
	directions := map[string]simcore.Direction{"lowest": simcore.Lower, "highest": simcore.Higher}
	r.Precision = Precision{
		Metrics:  r.metrics(r.metricsOf(table), false),
		Relative: r.number(r.required(table, "relative"), simcore.Inside(0, 1)),
		Max:      cmp.Or(r.integer(table.Get("max"), simcore.Between(2, MaxRuns)), max(1000, r.Replications)),
		Baseline: r.baseline(table.Get("baseline")),
		Best:     directions[r.choice(table.Get("best"), "direction", []string{"lowest", "highest"})],
		Within:   r.choices(table.Get("within"), "parameter", r.paramNames()),
	}
	r.Precision.MaxLength = r.maxLength(table.Get("max_length"))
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

// maxLength reads the limit on a run's length, which is a value of the parameter that is the length.
func (r *resolver) maxLength(n *tomltree.Node) float64 {
	name := r.Description.Length
	p := slices.IndexFunc(r.Description.Params, func(param simcore.Param) bool { return param.Name == name })
	switch {
	case n == nil:
	case p < 0:
		r.fail(n, "max_length needs a parameter that is the length of a run; a command spec names its own, as in length = \"jobs\"")
	case slices.ContainsFunc(r.Axes, func(axis Axis) bool { return slices.Contains(axis.Params, name) }):
		r.fail(n, "max_length has no effect, since %s is swept and so is never changed", name)
	default:
		limit := r.value(r.Description.Params[p], n, "").Float()
		if asked := r.Fixed[name]; asked.IsSet() && limit < asked.Float() {
			r.fail(n, "max_length is below %s = %s, which every scenario starts with", name, asked)
		}
		return limit
	}
	return 0
}
