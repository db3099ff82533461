package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/claims"
	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/steady"
	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

// A Doubt is a reason to distrust some scenarios, or the experiment as a whole.
type Doubt struct {
	Text      string   `json:"text"`
	Scenarios []string `json:"scenarios"`
}

// maxGaps is the most metrics whose missing values a doubt counts.
const maxGaps = 8

func (e *Experiment) doubts() []Doubt {
	doubts := slices.Concat(e.winnerDoubts(), e.scenarioDoubts(), e.gaps())
	var exact []string
	for _, verdict := range e.Summary.Verdicts {
		if strings.HasSuffix(verdict.Evidence, claims.OneRun) {
			exact = append(exact, verdict.Claim)
		}
	}
	if exact != nil {
		const text = "these verdicts rest on one run with no randomness, so they have no interval: "
		doubts = append(doubts, Doubt{Text: text + strings.Join(slices.Compact(exact), ", ")})
	}
	return doubts
}

// winnerDoubts names each winner of a search whose final test gave no value.
func (e *Experiment) winnerDoubts() (doubts []Doubt) {
	if e.Search == nil {
		return nil
	}
	m := e.Plan.MetricIndex(e.Search.Metric)
	for _, s := range e.Search.Winners {
		if !e.awaitsRuns(s) && (m < 0 || e.estimate(s, m).N == 0) {
			runs := plural.Count(len(e.Plan.Scenarios[s].Runs), "run")
			const form = "the winner (%s) lacked the metric %s in the %s of its final test"
			doubts = append(doubts, Doubt{Text: fmt.Sprintf(form, design.Name(e.Plan, s), e.Search.Metric, runs)})
		}
	}
	return doubts
}

// scenarioDoubts lists the scenarios whose means need the same word of warning.
func (e *Experiment) scenarioDoubts() []Doubt {
	growing := Doubt{Text: "have a queue or other series that grows without end, so the means that never settle describe only runs of this length; " +
		"lower the load, or lengthen the runs if it should be stable"}
	untested := Doubt{Text: "have a mean with no interval, or with no test or cut of its warm-up"}
	stopped := Doubt{Text: "have runs that were stopped at the horizon or left jobs undone, and count with the values that they had reached"}
	missing := Doubt{Text: "have runs that failed or are not done, and are left out of the means"}
	for _, s := range (design.Selector{}).Pick(e.Plan) {
		note := func(doubt *Doubt, detail string) {
			doubt.Scenarios = append(doubt.Scenarios, design.Name(e.Plan, s)+" ("+detail+")")
		}
		if e.Summary.Scenarios[s].Diverges {
			note(&growing, strings.Join(e.troubled(s, e.Metrics(), steady.Diverging), ", "))
		}
		for _, m := range e.Headlines {
			if estimate := e.estimate(s, m); !estimate.Tested && estimate.Note != "" && estimate.Note != summaries.NeverCut {
				note(&untested, estimate.Note)
				break
			}
		}
		runs := len(e.Plan.Scenarios[s].Runs)
		if count := window.Stopped(e.runs, s); count > 0 {
			note(&stopped, fmt.Sprintf("%d of %d runs", count, runs))
		}
		if finished := e.outcomes.Finished(s); finished < runs {
			note(&missing, fmt.Sprintf("%d of %d runs", runs-finished, runs))
		}
	}
	doubts := slices.Concat([]Doubt{missing, growing, stopped}, e.unsettled(), []Doubt{untested})
	doubts = slices.DeleteFunc(doubts, func(d Doubt) bool { return d.Scenarios == nil })
	for i, doubt := range doubts {
		doubts[i].Text = fmt.Sprintf("%d of %d scenarios %s", len(doubt.Scenarios), len(e.Plan.Scenarios), doubt.Text)
	}
	return doubts
}

// troubled names those of some metrics that have not settled in a scenario for one cause.
func (e *Experiment) troubled(scenario int, metrics []int, trouble steady.Trouble) (names []string) {
	for _, m := range metrics {
		if e.estimate(scenario, m).Trouble == string(trouble) {
			names = append(names, e.Plan.Metrics[m].Name)
		}
	}
	return names
}

// unsettled has a doubt for each cause that keeps a headline metric or claim from settling, with the longest length to try.
// A scenario whose queue grows without end is left out, since that explains the rest and is said once.
func (e *Experiment) unsettled() (doubts []Doubt) {
	leading := slices.Clone(e.Headlines)
	for _, claim := range e.Claims {
		if m := e.Plan.MetricIndex(claim.Tests[0].Metrics[0]); claim.Headline != "" && m >= 0 && !slices.Contains(leading, m) {
			leading = append(leading, m)
		}
	}
	for _, trouble := range steady.Troubles() {
		var doubt Doubt
		var metrics []string
		var shortest summaries.Scenario
		for _, s := range (design.Selector{}).Pick(e.Plan) {
			scenario := e.Summary.Scenarios[s]
			names := e.troubled(s, leading, trouble)
			if names == nil || scenario.Diverges {
				continue
			}
			metrics = append(metrics, names...)
			detail := strings.TrimSuffix(strings.Join(names, ", ")+"; "+scenario.Advice, "; ")
			doubt.Scenarios = append(doubt.Scenarios, design.Name(e.Plan, s)+" ("+detail+")")
			if scenario.Stretch > shortest.Stretch {
				shortest = scenario
			}
		}
		slices.Sort(metrics)
		advice := strings.TrimSuffix(trouble.Advice()+"; "+shortest.Advice, "; ")
		doubt.Text = fmt.Sprintf("never settle in %s (%s: %s)", strings.Join(slices.Compact(metrics), ", "), trouble, advice)
		doubts = append(doubts, doubt)
	}
	return doubts
}

// gaps counts the finished runs that have no value of a metric. A study's lesser metrics
// are left out, since many apply only to some scenarios; the tables still give their counts.
func (e *Experiment) gaps() []Doubt {
	scenarios := design.Selector{}.Pick(e.Plan)
	finished := 0
	for _, s := range scenarios {
		finished += e.outcomes.Finished(s)
	}
	var gaps []string
	for _, m := range e.Metrics() {
		if _, isDeclared := e.declared(m); isDeclared && !slices.Contains(e.Headlines, m) {
			continue
		}
		lacking := 0
		for _, s := range scenarios {
			lacking += e.estimate(s, m).Gaps
		}
		if lacking > 0 {
			gaps = append(gaps, fmt.Sprintf("%s in %d", e.Plan.Metrics[m].Name, lacking))
		}
	}
	if len(gaps) > maxGaps {
		gaps = append(gaps[:maxGaps], fmt.Sprintf("and %d more metrics", len(gaps)-maxGaps))
	}
	if gaps == nil {
		return nil
	}
	const form = "of %d finished runs, some have no value of a metric and are left out of its means: %s"
	return []Doubt{{Text: fmt.Sprintf(form, finished, strings.Join(gaps, ", "))}}
}
