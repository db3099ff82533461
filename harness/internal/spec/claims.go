package spec

import (
	"slices"
	"strconv"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/tomltree"
	"github.com/gridsweep/gridsweep/simcore"
)

var testKeys = []string{
	"metric", "metrics", "subject", "baseline", "relative_to", "average", "value", "difference", "ratio", "geometric", "negate",
}

func (r *resolver) readClaims() {
	for _, n := range r.entries(r.root.Get("readings")) {
		r.Analysis.Readings = append(r.Analysis.Readings, r.reading(n))
	}
	for i, n := range r.root.Get("claim").Items() {
		r.entries(n, append([]string{"name", "statement", "headline", "where", "at_least", "and"}, testKeys...)...)
		claim := analysis.Claim{
			Name: r.text(n.Get("name")), Statement: r.text(r.required(n, "statement")), Where: r.selector(n.Get("where")),
			AtLeast: r.integer(n.Get("at_least"), simcore.Between(1, maxScenarios)), Tests: []analysis.Test{r.test(n)},
			Headline: r.text(n.Get("headline")),
		}
		for _, further := range n.Get("and").Items() {
			r.entries(further, testKeys...)
			claim.Tests = append(claim.Tests, r.test(further))
		}
		if claim.Name == "" {
			claim.Name = strconv.Itoa(i + 1)
		}
		if slices.ContainsFunc(r.Analysis.Claims, func(c analysis.Claim) bool { return c.Name == claim.Name }) {
			r.fail(n, "two claims are named %.80q", claim.Name)
		}
		r.Analysis.Claims = append(r.Analysis.Claims, claim)
	}
}

func (r *resolver) test(n *tomltree.Node) analysis.Test {
	test := analysis.Test{
		Metrics: r.metrics(r.metricsOf(n), false), Average: r.choices(n.Get("average"), "parameter", r.paramNames()),
		Subject: r.selector(n.Get("subject")), Baseline: r.selector(n.Get("baseline")), RelativeTo: r.selector(n.Get("relative_to")),
		Negate: r.boolean(n.Get("negate")),
	}
	for _, measure := range []analysis.Measure{"value", "difference", "ratio"} {
		if bounds := n.Get(string(measure)); bounds != nil {
			if test.Measure != "" {
				r.fail(bounds, "give one of value, difference and ratio; a further test goes under [[claim.and]]")
			}
			test.Measure = measure
			test.Above, test.Below = r.bounds(bounds)
		}
	}
	switch {
	case test.Measure == "":
		r.fail(n, "a claim needs bounds on value, difference or ratio, as in ratio = {below = 1}")
	case test.Measure != "value" && test.Baseline == nil:
		r.fail(n, "a %s needs a baseline", test.Measure)
	case test.Measure == "value" && (test.Baseline != nil || test.RelativeTo != nil):
		r.fail(n, "a value is compared with no baseline; use difference or ratio")
	}
	if r.boolean(n.Get("geometric")) {
		if test.Measure != "ratio" {
			r.fail(n.Get("geometric"), "geometric goes only with a ratio")
		}
		test.Measure = analysis.GeometricRatio
	}
	return test
}

func (r *resolver) bounds(n *tomltree.Node) (above, below *float64) {
	if len(r.entries(n, "above", "below")) == 0 {
		r.fail(n, "%s needs above, below or both", n.Key)
	}
	if bound := n.Get("above"); bound != nil {
		above = new(r.number(bound, simcore.Range{}))
	}
	if bound := n.Get("below"); bound != nil {
		below = new(r.number(bound, simcore.Range{}))
	}
	if above != nil && below != nil && *above >= *below {
		r.fail(n, "nothing is above %v and below %v", *above, *below)
	}
	return above, below
}

// reading reads what stands in for what: metric = "other", or parameter = {level = "other"}.
func (r *resolver) reading(table *tomltree.Node) analysis.Reading {
	reading := analysis.Reading{Name: table.Key, Metrics: map[string]string{}, Levels: map[string]map[string]string{}}
	for _, n := range r.entries(table) {
		if n.Key == "where" && !n.IsScalar() && !slices.Contains(r.paramNames(), n.Key) {
			reading.Where = r.selector(n)
		} else if n.IsScalar() {
			reading.Metrics[r.metrics(keyOf(n), false)[0]] = r.metrics(n, false)[0]
		} else if param, ok := r.param(n); ok {
			reading.Levels[param.Name] = map[string]string{}
			for _, swap := range r.entries(n) {
				reading.Levels[param.Name][r.chosenLevels(param, keyOf(swap))[0]] = r.chosenLevels(param, swap)[0]
			}
		}
	}
	return reading
}

// keyOf returns a node's key as if it were a value.
func keyOf(n *tomltree.Node) *tomltree.Node {
	return &tomltree.Node{Kind: tomltree.Text, Place: n.Place, Key: n.Key, Text: n.Key}
}
