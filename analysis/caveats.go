package analysis

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/claims"
	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/steady"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
	"github.com/gridsweep/gridsweep/results"
)

// A Caveat lists the scenarios whose means need the same word of warning.
type Caveat struct {
	// What completes "These scenarios ...".
	What      string
	Scenarios []string
}

// Caveats returns those that apply to any scenario. Scenarios that never settle have one for each cause, with its advice.
func Caveats(outcomes *results.Outcomes, summary *results.Summary) []Caveat {
	troubles := steady.Troubles()
	unsettled := make([]Caveat, len(troubles))
	for i, trouble := range troubles {
		unsettled[i].What = fmt.Sprintf("never settle, and are reported over their second half (%s: %s)", trouble, trouble.Advice())
	}
	untested := Caveat{What: "could not be tested or cut for warm-up"}
	stopped := Caveat{What: "have runs that were stopped at the horizon or left jobs undone, which count as they stood"}
	missing := Caveat{What: "have runs that failed or are not done, which are in no mean"}
	plan := outcomes.Plan()
	for _, s := range (design.Selector{}).Pick(plan) {
		note := func(caveat *Caveat, detail string) {
			caveat.Scenarios = append(caveat.Scenarios, ScenarioName(plan, s)+" ("+detail+")")
		}
		warmup := summary.Scenarios[s].Warmup
		if i := slices.Index(troubles, steady.Trouble(warmup.Reason)); i >= 0 {
			note(&unsettled[i], strings.Replace(warmup.Note, " ("+troubles[i].Advice()+")", "", 1))
		} else if warmup.Note != "" && !warmup.Settled.IsSet() {
			note(&untested, warmup.Note)
		}
		runs := len(plan.Scenarios[s].Runs)
		if count := window.Stopped(window.Stored(outcomes), s); count > 0 {
			note(&stopped, fmt.Sprintf("%d of %d runs", count, runs))
		}
		if finished := outcomes.Finished(s); finished < runs {
			note(&missing, fmt.Sprintf("%d of %d runs", runs-finished, runs))
		}
	}
	return slices.DeleteFunc(append(unsettled, untested, stopped, missing), func(c Caveat) bool { return c.Scenarios == nil })
}

// RestsOnOneRun reports whether a verdict compares scenarios with no randomness, such as a log as it stands, and so has no interval.
func RestsOnOneRun(verdict results.Verdict) bool {
	return strings.HasSuffix(verdict.Evidence, claims.OneRun)
}
