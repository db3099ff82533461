package spec

import (
	"cmp"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/simcore"
)

// A Sensitivity is the design of the spec's [sensitivity] table. Its metrics are in Spec.Analysis.
type Sensitivity struct {
	Over []Dimension
	// Samples is the number of base points.
	Samples int
}

// readSensitivity takes over [sample] and samples, which otherwise make a Latin hypercube.
func (r *resolver) readSensitivity() {
	table := r.root.Get("sensitivity")
	if table == nil {
		return
	}
	r.entries(table, "metric", "metrics", "samples", "baseline")
	ranges := r.root.Get("sample")
	samples := cmp.Or(table.Get("samples"), r.root.Get("samples"))
	switch {
	case ranges == nil || samples == nil:
		r.fail(table, "[sensitivity] needs the ranges of a [sample] table, and samples = N base points")
	case table.Get("samples") != nil && r.root.Get("samples") != nil:
		r.fail(samples, "samples is already set at the top")
	case r.root.Get("precision") != nil:
		r.fail(r.root.Get("precision"), "[precision] does not go with [sensitivity]; more samples narrow its intervals")
	}
	if r.err != nil {
		return
	}
	r.Sensitivity = &Sensitivity{Samples: r.integer(samples, simcore.Between(2, maxScenarios))}
	r.Sensitivity.Over = r.dimensions(ranges, r.Sensitivity.Samples)
	r.Analysis.Sensitivity = &analysis.Sensitivity{
		Metrics: r.metrics(r.metricsOf(table), false), Params: namesOf(r.Sensitivity.Over), Baseline: r.baseline(table.Get("baseline")),
	}
	for name := range r.Analysis.Sensitivity.Baseline {
		if !r.IsSwept(name) && !r.overridden[name] {
			r.fail(table.Get("baseline"), "a baseline takes a level of a parameter under [sweep], which %s is not", name)
		}
	}
}
