package claims

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/paired"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

// An Outcome is a verdict. They are ordered so that a conjunction takes the least.
type Outcome int

// The outcomes.
const (
	Fails Outcome = iota
	Inconclusive
	Holds
)

func (o Outcome) String() string { return [...]string{"fails", "inconclusive", "holds"}[o] }

// OneRun ends the evidence of a verdict for which some comparison had no randomness.
const OneRun = "Where nothing is random there is one run, so no interval: another log or setting may give another verdict"

// shownCases bounds the evidence of a claim with many cases.
const shownCases = 8

// A finding is the outcome of a case, a test or one comparison, with the comparison that decided it.
// The zero finding stands for no comparison yet.
type finding struct {
	outcome Outcome
	// slack is how far inside the bounds the interval lies.
	slack              float64
	evidence, caseName string
	reservations
}

// reservations are what weakens a finding: each kind of caveat at its worst among the comparisons behind it.
type reservations struct {
	caveats paired.Caveats
	exact   bool
	// unmatched counts the subjects that had no baseline in the plan.
	unmatched int
}

func (q reservations) with(other reservations) reservations {
	return reservations{q.caveats.Worst(other.caveats), q.exact || other.exact, max(q.unmatched, other.unmatched)}
}

func (q reservations) words() string {
	notes := q.caveats.Notes()
	if q.unmatched > 0 {
		notes = append(notes, plural.Phrase(q.unmatched, "subject is", "subjects are")+" not judged, for want of a baseline in the plan")
	}
	return strings.Join(notes, "; ")
}

// and is the conjunction: it keeps the weaker finding, and the reservations of both.
func (f finding) and(other finding) finding {
	both := f.with(other.reservations)
	if f.evidence == "" || weaker(other, f) < 0 {
		f = other
	}
	f.reservations = both
	return f
}

func weaker(a, b finding) int {
	return cmp.Or(cmp.Compare(a.outcome, b.outcome), cmp.Compare(a.slack, b.slack))
}

func (f finding) describe() string {
	text := f.evidence
	if f.caseName != "" {
		verb := [...]string{"fails", "is inconclusive", "holds"}[f.outcome]
		text = fmt.Sprintf("%s %s: %s", f.caseName, verb, text)
	}
	if words := f.words(); words != "" {
		text += " (" + words + ")"
	}
	return text
}

// describeCases gives every case, or of many the weakest and what qualifies the rest.
func describeCases(findings []finding) (details []string) {
	if len(findings) > shownCases {
		slices.SortStableFunc(findings, weaker)
	}
	var rest reservations
	for i, found := range findings {
		if i < shownCases {
			details = append(details, found.describe())
		} else {
			rest = rest.with(found.reservations)
		}
	}
	if words := rest.words(); words != "" {
		details = append(details, "In other cases: "+words)
	}
	if slices.ContainsFunc(findings, func(f finding) bool { return f.exact }) {
		details = append(details, OneRun)
	}
	return details
}
