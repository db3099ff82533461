package analysis

import (
	"cmp"
	"context"
	"math"

	"github.com/gridsweep/gridsweep/analysis/internal/claims"
	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/paired"
	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
)

// A Claim is a statement with a test. It is judged once for each case: a
// combination of the swept parameters that none of its tests names.
type Claim struct {
	Name      string `json:"name"`
	Statement string `json:"statement"`
	// Headline, if set, is the claim in a newcomer's words. The conclusions begin with such claims, and give their size.
	Headline string   `json:"headline,omitempty"`
	Where    Selector `json:"where,omitempty"`
	// AtLeast is how many cases must pass; 0 is all.
	AtLeast int `json:"at_least,omitempty"`
	// Tests must all pass for a case to.
	Tests []Test `json:"tests"`
}

// A Test passes when the interval of its measure lies inside the bounds, for every metric and every
// subject against every baseline. The intervals are widened so that the claim as a whole has the plan's confidence.
type Test struct {
	Metrics  []string `json:"metrics"`
	Subject  Selector `json:"subject,omitempty"`
	Baseline Selector `json:"baseline,omitempty"`
	// RelativeTo compares the measure with the same measure at these levels.
	RelativeTo Selector `json:"relative_to,omitempty"`
	// Average takes each side's mean over the levels of these parameters.
	Average []string `json:"average,omitempty"`
	Measure Measure  `json:"measure"`
	Above   *float64 `json:"above,omitempty"`
	Below   *float64 `json:"below,omitempty"`
	// Negate passes a case that surely does not pass otherwise.
	Negate bool `json:"negate,omitempty"`
}

// A Reading judges every claim again with some metrics and levels standing in for others.
type Reading struct {
	Name    string                       `json:"name"`
	Metrics map[string]string            `json:"metrics,omitempty"`
	Levels  map[string]map[string]string `json:"levels,omitempty"` // by parameter
	// Where keeps every claim to some scenarios. A claim's own choice of a parameter's levels comes first.
	Where Selector `json:"where,omitempty"`
}

// defaultReading names the only reading of a spec that declares none.
const defaultReading = "default"

func (s Settings) readings() []Reading {
	if len(s.Readings) == 0 {
		return []Reading{{Name: defaultReading}}
	}
	return s.Readings
}

// verdicts judges every claim under every reading.
func (s Settings) verdicts(ctx context.Context, e *window.Experiment) (verdicts []summaries.Verdict, err error) {
	for _, claim := range s.Claims {
		for _, reading := range s.readings() {
			outcome, evidence, err := claims.Judge(e, reading.apply(claim), s.confidence())
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			verdicts = append(verdicts, summaries.Verdict{
				Claim: claim.Name, Reading: reading.Name, Statement: claim.Statement, Verdict: outcome.String(), Evidence: evidence,
			})
		}
	}
	return verdicts, nil
}

// apply returns the claim as it is judged under this reading.
func (r Reading) apply(claim Claim) claims.Claim {
	read := claims.Claim{Where: r.selector(claim.Where), AtLeast: claim.AtLeast}
	for name, levels := range r.Where {
		if read.Where[name] == nil {
			read.Where[name] = levels
		}
	}
	for _, test := range claim.Tests {
		read.Tests = append(read.Tests, claims.Test{
			Metrics: substitute(test.Metrics, r.Metrics), Average: test.Average,
			Subject: r.selector(test.Subject), Baseline: r.selector(test.Baseline), RelativeTo: r.selector(test.RelativeTo),
			Measure: test.Measure, Negate: test.Negate,
			Above: *cmp.Or(test.Above, new(math.Inf(-1))), Below: *cmp.Or(test.Below, new(math.Inf(1))),
		})
	}
	return read
}

func (r Reading) selector(original Selector) design.Selector {
	read := design.Selector{}
	for name, levels := range original {
		read[name] = substitute(levels, r.Levels[name])
	}
	return read
}

func substitute(names []string, with map[string]string) []string {
	changed := make([]string, len(names))
	for i, name := range names {
		changed[i] = cmp.Or(with[name], name)
	}
	return changed
}

// A Measure is what a comparison estimates: "value", "difference", "ratio" (that of the two means), or GeometricRatio.
type Measure = paired.Measure

// GeometricRatio is the geometric mean of each replication's ratio, which the key and the flag geometric ask for.
const GeometricRatio = paired.GeometricRatio
