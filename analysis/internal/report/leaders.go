package report

import (
	"fmt"
	"slices"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

// This file presents a search that has not ended.

// setting names a scenario of a search by all but its stage.
func (e *Experiment) setting(scenario int) string {
	params := slices.DeleteFunc(e.Plan.Swept(), func(p int) bool { return e.Plan.Params[p].Name == e.Plan.Stage })
	return design.Describe(e.Plan, scenario, params)
}

// bestSoFar stands in for the findings of a search that has no result yet.
func (e *Experiment) bestSoFar() (findings []string) {
	for _, s := range e.Search.Winners[:min(len(e.Search.Winners), maxFindings)] {
		findings = append(findings, fmt.Sprintf("The search has chosen %s. Its final test has not ended.", e.setting(s)))
	}
	m := e.Plan.MetricIndex(e.Search.Metric)
	for _, s := range e.Search.Leaders[:min(len(e.Search.Leaders), maxFindings)] {
		if m >= 0 && e.estimate(s, m).N > 0 {
			const form = "The best setting so far is %s, whose %s is %s in %s. That may be luck; the final test will give a fair value."
			estimate := e.estimate(s, m)
			runs := plural.Count(estimate.N, "run")
			findings = append(findings, fmt.Sprintf(form, e.setting(s), design.MetricWords(e.Plan, m), roundedTo(estimate.Mean, 3), runs))
		}
	}
	if findings == nil {
		return []string{"The search has not ended, and has no best setting yet."}
	}
	return findings
}

// leaderGrid stands in for its summary. The means were picked for being good, so they are given no intervals.
func (e *Experiment) leaderGrid(metrics []int) Grid {
	g := Grid{Columns: []string{"best setting so far"}}
	for _, m := range metrics {
		g.Columns = append(g.Columns, design.Titled("", design.MetricWords(e.Plan, m), e.Plan.Metrics[m].Unit))
	}
	g.Columns = append(g.Columns, "n")
	for _, s := range e.Search.Leaders[:min(len(e.Search.Leaders), maxRows)] {
		row := []any{e.setting(s)}
		for _, m := range metrics {
			row = append(row, Cell{Text: significant(e.estimate(s, m).Mean, 4)})
		}
		g.Rows = append(g.Rows, append(row, e.outcomes.Finished(s)))
	}
	return g
}
