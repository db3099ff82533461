package claims

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/paired"
)

// A Claim is a statement with a test. It is judged once for each case: a
// combination of the swept parameters that none of its tests names.
type Claim struct {
	Name      string `json:"name"`
	Statement string `json:"statement"`
	// Headline, if set, is the claim in a newcomer's words. The conclusions begin with such claims, and give their size.
	Headline string          `json:"headline,omitempty"`
	Where    design.Selector `json:"where,omitempty"`
	// AtLeast is how many cases must pass; 0 is all.
	AtLeast int `json:"at_least,omitempty"`
	// Tests must all pass for a case to.
	Tests []Test `json:"tests"`
}

// A Test passes when the interval of its measure lies inside the bounds, for every metric and every
// subject against every baseline. The intervals are widened so that the claim as a whole has the plan's confidence.
type Test struct {
	Metrics  []string        `json:"metrics"`
	Subject  design.Selector `json:"subject,omitempty"`
	Baseline design.Selector `json:"baseline,omitempty"`
	// RelativeTo compares the measure with the same measure at these levels.
	RelativeTo design.Selector `json:"relative_to,omitempty"`
	// Average takes each side's mean over the levels of these parameters.
	Average []string       `json:"average,omitempty"`
	Measure paired.Measure `json:"measure"`
	Above   *float64       `json:"above,omitempty"`
	Below   *float64       `json:"below,omitempty"`
	// Negate passes a case that surely does not pass otherwise.
	Negate bool `json:"negate,omitempty"`
}

// A Reading judges every claim again with some metrics and levels standing in for others.
type Reading struct {
	Name    string                       `json:"name"`
	Metrics map[string]string            `json:"metrics,omitempty"`
	Levels  map[string]map[string]string `json:"levels,omitempty"` // by parameter
	// Where keeps every claim to some scenarios. A claim's own choice of a parameter's levels comes first.
	Where design.Selector `json:"where,omitempty"`
}

// Apply returns the claim as it is judged under this reading.
func (r Reading) Apply(claim Claim) Claim {
	where := design.Selector{}
	maps.Copy(where, r.Where)
	maps.Copy(where, r.selector(claim.Where))
	claim.Where = where
	claim.Tests = slices.Clone(claim.Tests)
	for i := range claim.Tests {
		t := &claim.Tests[i]
		t.Metrics = substitute(t.Metrics, r.Metrics)
		t.Subject, t.Baseline, t.RelativeTo = r.selector(t.Subject), r.selector(t.Baseline), r.selector(t.RelativeTo)
	}
	return claim
}

func (r Reading) selector(original design.Selector) design.Selector {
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
