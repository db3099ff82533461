package analysis

import (
	"cmp"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/stats"
	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
	"github.com/gridsweep/gridsweep/results"
)

// A Sensitivity asks which parameters cause the variance of some metrics, by Sobol's indices.
type Sensitivity struct {
	Metrics []string `json:"metrics"`
	Params  []string `json:"params"`
	// Baseline, if set, asks about each scenario's ratio to the one that differs only in having these levels.
	Baseline Selector `json:"baseline,omitempty"`
	// Designs has one entry for each scenario of the sweep.
	Designs []SobolDesign `json:"designs,omitempty"`
}

// A SobolDesign has a row of scenarios for each base point: two independent points A and B, then
// A with each of the parameters in turn taken from B, and last A with the seeds of B.
type SobolDesign struct {
	// Name has the levels of the other swept parameters.
	Name string  `json:"name,omitempty"`
	Rows [][]int `json:"rows"`
}

// influences ranks the parameters of each metric by their total index.
func (s *Sensitivity) influences(e *window.Experiment, confidence float64) (influences []summaries.Influence) {
	share := func(effect stats.Effect) summaries.Share {
		interval := effect.Interval(confidence)
		return summaries.Share{Value: effect.Mean, Low: interval.Low, High: interval.High}
	}
	for _, d := range s.Designs {
		baseline, wanted := s.baselineOf(e.Plan(), d)
		if !wanted {
			continue
		}
		for _, metric := range s.Metrics {
			values := d.values(e, metric, baseline)
			first := len(influences)
			_, noise := values.Indices(len(s.Params))
			for i, param := range s.Params {
				alone, total := values.Indices(i)
				influences = append(influences, summaries.Influence{
					Scenario: d.Name, Metric: metric, Parameter: param,
					FirstOrder: share(alone), Total: share(total), Noise: share(noise), N: total.N,
				})
			}
			slices.SortStableFunc(influences[first:], func(a, b summaries.Influence) int { return cmp.Compare(b.Total.Value, a.Total.Value) })
		}
	}
	return influences
}

// baselineOf finds the design that one is divided by, if a baseline is asked for. A design that has none is then not wanted.
func (s *Sensitivity) baselineOf(plan *results.Plan, d SobolDesign) (baseline *SobolDesign, wanted bool) {
	if len(s.Baseline) == 0 {
		return nil, true
	}
	others := design.Others(plan, slices.Concat(s.Baseline.Names(), s.Params))
	own := d.Rows[0][0]
	i := slices.IndexFunc(s.Designs, func(other SobolDesign) bool {
		theirs := other.Rows[0][0]
		return s.Baseline.Matches(plan, theirs) && design.Describe(plan, theirs, others) == design.Describe(plan, own, others)
	})
	if i < 0 || s.Designs[i].Rows[0][0] == own {
		return nil, false
	}
	return &s.Designs[i], true
}

// values takes each scenario's mean, over that of the baseline's if there is one, and leaves out the rows that lack a value.
func (d SobolDesign) values(e *window.Experiment, metric string, baseline *SobolDesign) stats.SobolDesign {
	values := stats.SobolDesign{Mixed: make([][]float64, len(d.Rows[0])-2)}
	m := e.Plan().MetricIndex(metric)
	if m < 0 {
		return values
	}
	for j, scenarios := range d.Rows {
		row := make([]float64, len(scenarios))
		for i, s := range scenarios {
			row[i] = e.Summary.Scenarios[s].Estimates[m].Mean
			if baseline != nil {
				row[i] /= e.Summary.Scenarios[baseline.Rows[j][i]].Estimates[m].Mean
			}
		}
		if slices.ContainsFunc(row, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }) {
			continue
		}
		values.A = append(values.A, row[0])
		values.B = append(values.B, row[1])
		for i := range values.Mixed {
			values.Mixed[i] = append(values.Mixed[i], row[2+i])
		}
	}
	return values
}
