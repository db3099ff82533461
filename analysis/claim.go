package analysis

import (
	"cmp"
	"slices"
)

// A Claim is a statement with a test. It is judged once for each case: a
// combination of the swept parameters that none of its tests names.
type Claim struct {
	Name      string   `json:"name"`
	Statement string   `json:"statement"`
	Where     Selector `json:"where,omitempty"`
	// AtLeast is how many cases must pass; 0 is all.
	AtLeast int `json:"at_least,omitempty"`
	// Tests must all pass for a case to.
	Tests []Test `json:"tests"`
}

// A Test passes when the 95% interval of its measure lies inside the bounds, for
// every metric and every subject against every baseline.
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
}

// defaultReading names the only reading of a spec that declares none.
const defaultReading = "default"

func (r Reading) apply(claim Claim) Claim {
	claim.Where, claim.Tests = r.selector(claim.Where), slices.Clone(claim.Tests)
	for i := range claim.Tests {
		test := &claim.Tests[i]
		test.Metrics = substitute(test.Metrics, r.Metrics)
		test.Subject, test.Baseline, test.RelativeTo = r.selector(test.Subject), r.selector(test.Baseline), r.selector(test.RelativeTo)
	}
	return claim
}

func (r Reading) selector(original Selector) Selector {
	read := Selector{}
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

// params lists the parameters that the test compares or averages over.
func (t *Test) params() []string {
	return slices.Concat(t.Subject.names(), t.Baseline.names(), t.RelativeTo.names(), t.Average)
}
