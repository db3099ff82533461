package experiment

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/samplemv"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// A sobolPlan is the scenarios of a study of sensitivity, each of which it holds once.
type sobolPlan struct {
	*designer
	entries []*entry
	places  map[string]int // by the id of an entry's first run
}

// layOutSensitivity plans the design that analysis.SobolDesign describes. The base points are a scrambled
// Halton sequence, which covers the space more evenly than chance, and of which more samples are a continuation.
func (d *designer) layOutSensitivity(ctx context.Context) error {
	k := len(d.spec.Sensitivity.Over)
	points := mat.NewDense(d.spec.Sensitivity.Samples, 2*k, nil)
	rng := simcore.Replication{Seed: uint64(d.Plan.Seed)}.Stream("sensitivity")
	samplemv.Halton{Kind: samplemv.Owen, Q: distmv.NewUnitUniform(2*k, nil), Src: rng}.Sample(points)

	p := sobolPlan{designer: d, places: map[string]int{}}
	question := *d.spec.Analysis.Sensitivity
	for _, context := range d.contexts {
		design := analysis.SobolDesign{Name: d.describe(context.Values, d.sweptNames())}
		for j := range d.spec.Sensitivity.Samples {
			pair := points.RawRowView(j)
			row, err := p.row(ctx, context, pair[:k], pair[k:], j)
			if err != nil {
				return err
			}
			design.Rows = append(design.Rows, row)
		}
		question.Designs = append(question.Designs, design)
	}
	settings := d.spec.Analysis
	settings.Sensitivity = &question
	settings.Figures = withFigures(settings.Figures, d.sensitivityFigures())
	return d.adopt(p.entries, settings)
}

// row plans base point j. The seed is one more factor: a and b each have seeds that no other base point has.
func (p *sobolPlan) row(ctx context.Context, context results.Scenario, a, b []float64, j int) (row []int, err error) {
	add := func(point []float64, seeds int) {
		if err != nil {
			return
		}
		s := p.settingOf(ctx, p.at(context, point))
		if s.err != nil {
			err = fmt.Errorf("every point of [sample] must be possible, and %s is not: %w",
				p.describe(s.values, p.spec.Analysis.Sensitivity.Params), s.err)
			return
		}
		runs := p.runs(s, seeds*p.spec.Replications)
		place, known := p.places[runs[0].ID]
		if !known {
			place = len(p.entries)
			p.places[runs[0].ID] = place
			p.entries = append(p.entries, &entry{setting: s, runs: runs})
		}
		row = append(row, place)
	}
	add(a, 2*j)
	add(b, 2*j+1)
	for i := range a {
		mixed := slices.Clone(a)
		mixed[i] = b[i]
		add(mixed, 2*j)
	}
	add(a, 2*j+1)
	return row, err
}
