package analysis

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results"
)

// A Measure is what a comparison computes for each replication.
type Measure string

// The measures. A ratio is averaged as its logarithm, so its mean is geometric.
const (
	Value      Measure = "value"
	Difference Measure = "difference"
	Ratio      Measure = "ratio"
)

// A term is one side of a comparison: the mean of some scenarios, added or subtracted.
type term struct {
	scenarios []int
	sign      float64
}

// A Paired is a measure's mean over replications, with its 95% interval and all that qualifies it.
type Paired struct {
	results.Estimate
	// Exact says that no side has any randomness, so the mean needs no interval.
	Exact bool
	// FiniteHorizon says that a side never settles, so the result describes runs of this length only.
	FiniteHorizon bool
	// P is two-sided, from the paired t test of no effect. It is NaN where there is no interval.
	P float64
	// From is the latest of the sides' warm-up cuts.
	From float64
	// Failed and Stopped count runs; the stopped ones are in the mean.
	Failed, Stopped int
	// Missing counts replications with no value on some side, and NotPositive those with no logarithm.
	Missing, NotPositive int
}

// Caveats lists what qualifies the result, or is empty.
func (p Paired) Caveats() string {
	var notes []string
	if p.FiniteHorizon {
		notes = append(notes, "finite horizon")
	}
	for _, count := range []struct {
		n    int
		what string
	}{
		{p.Failed, "failed run(s)"}, {p.Stopped, "run(s) stopped at the horizon or with jobs undone"},
		{p.Missing, "replication(s) with no value"}, {p.NotPositive, "replication(s) with a value of 0 or less, and so no ratio"},
	} {
		if count.n > 0 {
			notes = append(notes, fmt.Sprintf("%d %s", count.n, count.what))
		}
	}
	return strings.Join(notes, "; ")
}

// stoppedRuns counts a scenario's runs that were stopped at the study's horizon.
func stoppedRuns(outcomes *results.Outcomes, scenario int) (count int) {
	plan := outcomes.Plan()
	for m, metric := range plan.Metrics {
		for r := 0; metric.Horizon && r < len(plan.Scenarios[scenario].Runs); r++ {
			if outcomes.Run(scenario, r).Metric(m) > 0 {
				count++
			}
		}
	}
	return count
}

// A comparer pairs scenarios by replication.
type comparer struct {
	outcomes *results.Outcomes
	plan     *results.Plan
	summary  *results.Summary
	windows  map[window][][]float64
	// families has, for a set of parameters, the scenarios that are equal in all others.
	families map[string]map[string][]int
}

type window struct {
	scenario int
	from     float64
}

func newComparer(outcomes *results.Outcomes, summary *results.Summary) *comparer {
	return &comparer{outcomes: outcomes, plan: outcomes.Plan(), summary: summary, windows: map[window][][]float64{}, families: map[string]map[string][]int{}}
}

// others returns the swept parameters that neither are named nor move with a named one.
func others(plan *results.Plan, names []string) []int {
	return slices.DeleteFunc(plan.Swept(), func(p int) bool {
		return slices.ContainsFunc(plan.Params, func(named results.PlanParam) bool {
			return named.Axis == plan.Params[p].Axis && slices.Contains(names, named.Name)
		})
	})
}

// family returns the scenarios that differ from one in the named parameters at most.
func (c *comparer) family(scenario int, names []string) []int {
	key, kept := strings.Join(names, " "), others(c.plan, names)
	if c.families[key] == nil {
		c.families[key] = map[string][]int{}
		for s := range c.plan.Scenarios {
			name := describe(c.plan, s, kept)
			c.families[key][name] = append(c.families[key][name], s)
		}
	}
	return c.families[key][describe(c.plan, scenario, kept)]
}

// variants returns, for each combination of the selector's levels, the scenario that has it and is otherwise
// equal to the given one. Parameters that move with a named one may have to differ, and as few do as can.
func (c *comparer) variants(scenario int, selector Selector) []int {
	names := selector.names()
	all := slices.DeleteFunc(slices.Clone(c.family(scenario, names)), func(s int) bool { return !selector.Matches(c.plan, s) })
	var named []int
	for _, name := range names {
		named = append(named, c.plan.ParamIndex(name))
	}
	distance := func(s int) (n int) {
		for p, value := range c.plan.Scenarios[s].Values {
			if value != c.plan.Scenarios[scenario].Values[p] {
				n++
			}
		}
		return n
	}
	least := map[string]int{}
	for _, s := range all {
		if nearest, seen := least[describe(c.plan, s, named)]; !seen || distance(s) < nearest {
			least[describe(c.plan, s, named)] = distance(s)
		}
	}
	return slices.DeleteFunc(all, func(s int) bool { return distance(s) > least[describe(c.plan, s, named)] })
}

// baselineOf finds the scenario that differs from one only in having the baseline's levels, unless that is the same one.
func (c *comparer) baselineOf(scenario int, baseline Selector) (int, bool) {
	variants := c.variants(scenario, baseline)
	if len(variants) == 0 || variants[0] == scenario {
		return 0, false
	}
	return variants[0], true
}

func (s Selector) names() []string { return slices.Sorted(maps.Keys(s)) }

func (c *comparer) values(scenario, metric int, from float64) ([]float64, error) {
	if summary := &c.summary.Scenarios[scenario]; from == summary.Warmup.End || c.plan.Metrics[metric].Weight == "" {
		return summary.Estimates[metric].Values, nil
	}
	key := window{scenario, from}
	if c.windows[key] == nil {
		values, err := windowValues(c.outcomes, scenario, from)
		if err != nil {
			return nil, err
		}
		c.windows[key] = values
	}
	return c.windows[key][metric], nil
}

// pair takes every side over the latest of their cuts. A side with no randomness meets every replication of the others.
func (c *comparer) pair(metric int, measure Measure, terms ...term) (Paired, error) {
	p, count := c.qualify(terms)
	sums := make([]float64, count)
	notPositive := make([]bool, count)
	for _, t := range terms {
		means, err := c.sideMeans(t.scenarios, metric, p.From, count)
		if err != nil {
			return p, err
		}
		for r, mean := range means {
			if measure == Ratio {
				if notPositive[r] = notPositive[r] || mean <= 0; notPositive[r] {
					mean = math.NaN()
				}
				mean = math.Log(mean)
			}
			sums[r] += t.sign * mean
		}
	}
	for r, sum := range sums {
		if notPositive[r] {
			p.NotPositive++
		} else if math.IsNaN(sum) {
			p.Missing++
		}
	}
	p.Estimate = estimate(sums)
	if p.P = pValue(p.Estimate); measure == Ratio {
		p.Mean, p.Low, p.High = math.Exp(p.Mean), math.Exp(p.Low), math.Exp(p.High)
		for r := range sums {
			sums[r] = math.Exp(sums[r])
		}
	}
	return p, nil
}

// qualify finds the window and caveats of a comparison, and how many replications all its sides have.
func (c *comparer) qualify(terms []term) (p Paired, count int) {
	p.Exact, count = true, 1
	for _, t := range terms {
		for _, s := range t.scenarios {
			summary, scenario := &c.summary.Scenarios[s], &c.plan.Scenarios[s]
			p.From, p.FiniteHorizon = max(p.From, summary.Warmup.End), p.FiniteHorizon || summary.Warmup.Unsettled()
			p.Failed, p.Stopped = p.Failed+summary.Failed, p.Stopped+stoppedRuns(c.outcomes, s)
			if !scenario.Deterministic() && (p.Exact || len(scenario.Runs) < count) {
				p.Exact, count = false, len(scenario.Runs)
			}
		}
	}
	return p, count
}

func (c *comparer) sideMeans(scenarios []int, metric int, from float64, count int) ([]float64, error) {
	means := make([]float64, count)
	for _, s := range scenarios {
		values, err := c.values(s, metric, from)
		if err != nil {
			return nil, err
		}
		for r := range means {
			means[r] += values[min(r, len(values)-1)] / float64(len(scenarios))
		}
	}
	return means, nil
}
