package analysis

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/paired"
	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
	"github.com/gridsweep/gridsweep/simcore"
)

// TrialStage is the level of Plan.Stage for the candidates of a search. Their means were picked for being
// good, so no table, comparison, claim or figure takes them unless it names that parameter.
const TrialStage = design.TrialStage

// A Search is what a plan's search looks for, and what it has found.
type Search struct {
	Metric      string            `json:"metric"`
	Direction   simcore.Direction `json:"direction"`
	Constraints []Constraint      `json:"constraints,omitempty"`
	// Over names the parameters that are searched.
	Over []string `json:"over"`
	// Finals has an entry for each scenario of the sweep whose search has ended with a winner.
	Finals []Final `json:"finals,omitempty"`
	// Open says that some scenario's search has not ended. Leaders has, for each such search that has a best trial so far, its index in the plan.
	Open    bool  `json:"open,omitempty"`
	Leaders []int `json:"leaders,omitempty"`
}

// A Constraint bounds the mean of a metric from one side.
type Constraint struct {
	Metric string  `json:"metric"`
	Bound  float64 `json:"bound"`
	// Above says that the mean must lie above the bound, and not below.
	Above bool `json:"above,omitempty"`
}

// Excess is how far a value is beyond the bound; it is negative inside.
func (c Constraint) Excess(value float64) float64 {
	if c.Above {
		return c.Bound - value
	}
	return value - c.Bound
}

// A Final is the test of one winner beside its rivals. Scenarios are indexes in the plan.
type Final struct {
	Winner int   `json:"winner"`
	Rivals []int `json:"rivals,omitempty"`
	// Params is the winner's parameters, as a JSON object.
	Params string   `json:"params"`
	Notes  []string `json:"notes,omitempty"`
}

// Metrics lists the objective, and then what else is constrained.
func (s *Search) Metrics() []string {
	names := []string{s.Metric}
	for _, c := range s.Constraints {
		if !slices.Contains(names, c.Metric) {
			names = append(names, c.Metric)
		}
	}
	return names
}

// optima reports each winner whose final test has a value.
func (s *Search) optima(e *window.Experiment, confidence float64) (optima []summaries.Optimum, err error) {
	m := e.Plan().MetricIndex(s.Metric)
	for _, final := range s.Finals {
		if m < 0 || e.Summary.Scenarios[final.Winner].Estimates[m].N == 0 {
			continue
		}
		notes, err := s.againstRivals(e, final, confidence)
		if err != nil {
			return nil, err
		}
		feasible, doubts := s.checkConstraints(e, final.Winner)
		summary := &e.Summary.Scenarios[final.Winner]
		caveats := paired.Caveats{FiniteHorizon: summary.Estimates[m].Unsettled(), Failed: summary.Failed, Stopped: window.Stopped(e, final.Winner)}
		estimate := summary.Estimates[m]
		optima = append(optima, summaries.Optimum{
			Scenario: final.Winner, Params: final.Params, Metric: s.Metric,
			Mean: estimate.Mean, Low: estimate.Low, High: estimate.High, N: estimate.N,
			Feasible: feasible, Note: strings.Join(slices.Concat(notes, doubts, caveats.Notes(), final.Notes), "; "),
		})
	}
	return optima, nil
}

// againstRivals gives the winner's paired ratio to each rival, or its difference where a mean is not above 0.
func (s *Search) againstRivals(e *window.Experiment, final Final, confidence float64) (notes []string, err error) {
	plan := e.Plan()
	isPositive := func(scenario int) bool {
		return e.Summary.Scenarios[scenario].Estimates[plan.MetricIndex(s.Metric)].Mean > 0
	}
	for _, rival := range final.Rivals {
		measure := paired.Difference
		if isPositive(final.Winner) && isPositive(rival) {
			measure = paired.Ratio
		}
		result, err := paired.Against(e, s.Metric, measure, final.Winner, rival)
		if err != nil {
			return nil, err
		}
		note := fmt.Sprintf("%s to %s %.3g", measure, design.Level(plan, rival, plan.ParamIndex(plan.Stage)), result.Effect.Mean)
		if interval := result.Effect.Interval(confidence); !math.IsNaN(interval.Low) {
			note += fmt.Sprintf(" [%.3g, %.3g]", interval.Low, interval.High)
		}
		notes = append(notes, note)
	}
	return notes, nil
}

// checkConstraints reports whether a scenario's means keep the constraints, and names those that it breaks or may break.
func (s *Search) checkConstraints(e *window.Experiment, scenario int) (feasible bool, doubts []string) {
	feasible = true
	for _, c := range s.Constraints {
		estimate := summaries.Estimate{Mean: math.NaN()}
		if m := e.Plan().MetricIndex(c.Metric); m >= 0 {
			estimate = e.Summary.Scenarios[scenario].Estimates[m]
		}
		switch {
		case !(c.Excess(estimate.Mean) <= 0): // A mean of NaN keeps no bound.
			feasible = false
			doubts = append(doubts, fmt.Sprintf("%s is %.6g, which breaks its bound of %.6g", c.Metric, estimate.Mean, c.Bound))
		case max(c.Excess(estimate.Low), c.Excess(estimate.High)) > 0:
			doubts = append(doubts, fmt.Sprintf("the interval of %s reaches past its bound of %.6g", c.Metric, c.Bound))
		}
	}
	return feasible, doubts
}
