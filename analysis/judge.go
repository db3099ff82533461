package analysis

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results"
)

// An outcome is ordered so that a conjunction takes the least.
type outcome int

const (
	fails outcome = iota
	inconclusive
	holds
)

func (o outcome) String() string { return [...]string{"fails", "inconclusive", "holds"}[o] }

// A finding is the outcome of a case, a test or one comparison, with the comparison that decided it.
type finding struct {
	outcome outcome
	// slack is how far inside the bounds the interval lies.
	slack              float64
	evidence, caseName string
	// caveats has the worst of every comparison made.
	caveats Paired
}

// and is the conjunction: it keeps the weaker finding, and the caveats of both.
func (f finding) and(other finding) finding {
	caveats := worst(f.caveats, other.caveats)
	if weaker(other, f) < 0 || f.evidence == "" {
		f = other
	}
	f.caveats = caveats
	return f
}

func worst(a, b Paired) Paired {
	return Paired{
		FiniteHorizon: a.FiniteHorizon || b.FiniteHorizon, Failed: max(a.Failed, b.Failed), Stopped: max(a.Stopped, b.Stopped),
		Missing: max(a.Missing, b.Missing), NotPositive: max(a.NotPositive, b.NotPositive),
	}
}

// vacuous is the finding before any comparison.
var vacuous = finding{outcome: holds, slack: math.Inf(1)}

func judge(ctx context.Context, c *comparer, settings Settings) ([]results.Verdict, error) {
	readings := settings.Readings
	if len(readings) == 0 {
		readings = []Reading{{Name: defaultReading}}
	}
	var verdicts []results.Verdict
	for _, claim := range settings.Claims {
		for _, reading := range readings {
			verdict, evidence, err := c.judgeClaim(reading.apply(claim))
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			verdicts = append(verdicts, results.Verdict{Claim: claim.Name, Reading: reading.Name, Statement: claim.Statement, Verdict: verdict.String(), Evidence: evidence})
		}
	}
	return verdicts, nil
}

// shownCases bounds the evidence of a claim with many cases.
const shownCases = 8

func (c *comparer) judgeClaim(claim Claim) (outcome, string, error) {
	if lack := c.lacks(claim); lack != "" {
		return inconclusive, "the plan has no " + lack, nil
	}
	names, cases := c.cases(claim)
	needed := cmp.Or(claim.AtLeast, len(cases))
	if len(cases) == 0 || needed > len(cases) {
		return inconclusive, fmt.Sprintf("the plan has %d case(s), too few for the claim", len(cases)), nil
	}
	var counts [holds + 1]int
	var findings []finding
	for i, scenarios := range cases {
		found := vacuous
		for t := range claim.Tests {
			tested, err := c.judgeTest(&claim.Tests[t], scenarios)
			if err != nil {
				return 0, "", err
			}
			found = found.and(tested)
		}
		counts[found.outcome]++
		found.caseName = names[i]
		findings = append(findings, found)
	}
	details := describeCases(findings)
	verdict := inconclusive
	if counts[holds] >= needed {
		verdict = holds
	} else if len(cases)-counts[fails] < needed {
		verdict = fails
	}
	if len(cases) > 1 {
		details = slices.Insert(details, 0, fmt.Sprintf("%d of %d cases hold and %d fail; %d must hold", counts[holds], len(cases), counts[fails], needed))
	}
	return verdict, strings.Join(details, ". "), nil
}

// describeCases gives every case, or of many the weakest and what qualifies the rest.
func describeCases(findings []finding) (details []string) {
	if len(findings) > shownCases {
		slices.SortStableFunc(findings, weaker)
	}
	var rest Paired
	for i, found := range findings {
		if i < shownCases {
			details = append(details, found.describe())
		} else {
			rest = worst(rest, found.caveats)
		}
	}
	if caveats := rest.Caveats(); caveats != "" {
		details = append(details, "In other cases: "+caveats)
	}
	return details
}

func weaker(a, b finding) int {
	return cmp.Or(cmp.Compare(a.outcome, b.outcome), cmp.Compare(a.slack, b.slack))
}

func (f finding) describe() string {
	text := f.evidence
	if f.caseName != "" {
		text = fmt.Sprintf("%s %s: %s", f.caseName, map[outcome]string{holds: "holds", fails: "fails", inconclusive: "is inconclusive"}[f.outcome], text)
	}
	if caveats := f.caveats.Caveats(); caveats != "" {
		text += " (" + caveats + ")"
	}
	return text
}

// lacks names something that the claim speaks of and the plan does not have, as after --set.
func (c *comparer) lacks(claim Claim) string {
	selectors := []Selector{claim.Where}
	for _, test := range claim.Tests {
		selectors = append(selectors, test.Subject, test.Baseline, test.RelativeTo)
		if i := slices.IndexFunc(test.Metrics, func(name string) bool { return c.plan.MetricIndex(name) < 0 }); i >= 0 {
			return "metric " + test.Metrics[i]
		}
	}
	for _, selector := range selectors {
		for _, name := range selector.names() {
			for _, level := range selector[name] {
				if len(Selector{name: {level}}.pick(c.plan)) == 0 {
					return fmt.Sprintf("scenario with %s = %s", name, level)
				}
			}
		}
	}
	return ""
}

// cases groups the claim's scenarios, and names each group by what tells it from the others.
func (c *comparer) cases(claim Claim) (names []string, cases [][]int) {
	var named []string
	for t := range claim.Tests {
		named = append(named, claim.Tests[t].params()...)
	}
	scenarios := claim.Where.pick(c.plan)
	free := slices.DeleteFunc(others(c.plan, named), func(p int) bool { return len(newAxis(c.plan, p, scenarios).levels) < 2 })
	places := map[string]int{}
	for _, s := range scenarios {
		name := describe(c.plan, s, free)
		if _, seen := places[name]; !seen {
			places[name], names, cases = len(cases), append(names, name), append(cases, nil)
		}
		cases[places[name]] = append(cases[places[name]], s)
	}
	return names, cases
}
