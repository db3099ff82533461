// Package summaries has the types of what analysis derives from a plan's runs, and their form as the warehouse's derived tables.
package summaries

import "github.com/gridsweep/gridsweep/results"

// The types are declared in package results until nothing names them there.
type (
	Summary   = results.Summary
	Scenario  = results.ScenarioSummary
	Estimate  = results.Estimate
	Cut       = results.Cut
	Verdict   = results.Verdict
	Optimum   = results.Optimum
	Influence = results.Influence
	Share     = results.Share
)

// Bridge fills the deprecated fields of a scenario.
func Bridge(s *Scenario) {
	whole := overall(s)
	s.Warmup = results.Warmup{End: whole.Cut.End, Settled: whole.Settled(), Reason: whole.Trouble}
	for m := range s.Estimates {
		e := &s.Estimates[m]
		e.Cut.Note = e.Note
		if e.Note != "" && e.Note != NeverCut && s.Warmup.Note == "" && e.Trouble == whole.Trouble {
			s.Warmup.Note = e.Note
		}
	}
}

// NeverCut is the note of a metric that has no series.
const NeverCut = "no series, so never cut"
