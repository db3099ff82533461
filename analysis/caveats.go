package analysis

import (
	"fmt"
	"slices"

	"github.com/gridsweep/gridsweep/results"
)

// A Caveat lists the scenarios whose means need the same word of warning.
type Caveat struct {
	// What completes "These scenarios ...".
	What      string
	Scenarios []string
}

// Caveats returns those that apply to any scenario.
func Caveats(outcomes *results.Outcomes, summary *results.Summary) []Caveat {
	unsettled := Caveat{What: "never settle, and are reported over their second half"}
	untested := Caveat{What: "could not be tested for warm-up"}
	stopped := Caveat{What: "have runs that were stopped at the horizon or left jobs undone, which count as they stood"}
	missing := Caveat{What: "have runs that failed or are not done, which are in no mean"}
	plan := outcomes.Plan()
	for s, scenario := range summary.Scenarios {
		note := func(caveat *Caveat, detail string) {
			caveat.Scenarios = append(caveat.Scenarios, ScenarioName(plan, s)+" ("+detail+")")
		}
		runs, finished := len(plan.Scenarios[s].Runs), outcomes.Finished(s)
		if scenario.Warmup.Unsettled() {
			note(&unsettled, scenario.Warmup.Note)
		} else if scenario.Warmup.Note != "" && !scenario.Warmup.Settled.IsSet() {
			note(&untested, scenario.Warmup.Note)
		}
		if count := stoppedRuns(outcomes, s); count > 0 {
			note(&stopped, fmt.Sprintf("%d of %d runs", count, runs))
		}
		if finished < runs {
			note(&missing, fmt.Sprintf("%d of %d runs", runs-finished, runs))
		}
	}
	return slices.DeleteFunc([]Caveat{unsettled, untested, stopped, missing}, func(c Caveat) bool { return c.Scenarios == nil })
}
