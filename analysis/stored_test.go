package analysis_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

type values = map[string]float64

// A sweep is an experiment whose results are given, so that a test needs no study.
type sweep struct {
	// axes are such as "policy a b": a parameter and its levels. Every combination is a scenario.
	axes    []string
	metrics []results.PlanMetric
	// run gives one replication's metrics, or nil if it fails. levels are the scenario's, joined by spaces.
	run          func(levels string, replication int) values
	replications int
	settings     analysis.Settings
	// adjust, if not nil, changes the plan before it is stored.
	adjust func(*results.Plan)
}

// plan also returns each scenario's levels.
func (s sweep) plan() (*results.Plan, []string) {
	plan := &results.Plan{Experiment: "given", Study: "by_hand", Metrics: s.metrics}
	combinations := []string{""}
	for axis, text := range s.axes {
		words := strings.Fields(text)
		plan.Params = append(plan.Params, results.PlanParam{Name: words[0], Kind: simcore.KindText, Axis: axis + 1})
		var longer []string
		for _, combination := range combinations {
			for _, level := range words[1:] {
				longer = append(longer, strings.TrimSpace(combination+" "+level))
			}
		}
		combinations = longer
	}
	for i, combination := range combinations {
		var scenario results.Scenario
		for level := range strings.FieldsSeq(combination) {
			scenario.Values = append(scenario.Values, simcore.Text(level))
		}
		for r := range s.replications {
			scenario.Runs = append(scenario.Runs, results.PlannedRun{ID: fmt.Sprint(i, "_", r), Seed: uint64(r + 1)})
		}
		plan.Scenarios = append(plan.Scenarios, scenario)
	}
	return plan, combinations
}

// present stores the sweep in a warehouse of its own, and passes the experiment to use.
func (s sweep) present(t *testing.T, use func(e *analysis.Experiment)) {
	t.Helper()
	plan, combinations := s.plan()
	check(t, s.settings.ApplyTo(plan))
	if s.adjust != nil {
		s.adjust(plan)
	}
	var attempts []results.Attempt
	for i, scenario := range plan.Scenarios {
		for r, run := range scenario.Runs {
			attempt := results.Attempt{RunID: run.ID, Seed: run.Seed, Result: simcore.Result{Metrics: s.run(combinations[i], r)}}
			if attempt.Result.Metrics == nil {
				attempt.Error = "out of memory"
			}
			attempts = append(attempts, attempt)
		}
	}
	warehouse, err := results.Open(t.TempDir())
	check(t, err)
	_, err = warehouse.SavePlan(plan)
	check(t, err)
	check(t, warehouse.Commit(results.Producer{Study: plan.Study}, attempts))
	check(t, warehouse.Read(plan, func(outcomes *results.Outcomes) error {
		summary, err := analysis.Summarise(t.Context(), outcomes)
		check(t, err)
		e, err := analysis.Present(outcomes, summary)
		check(t, err)
		use(e)
		return nil
	}))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// noise is shared by the scenarios of one replication, and jitter is a scenario's own.
func noise(replication int) float64 { return float64(replication*7%5) / 5 }

func jitter(levels string, replication int) float64 {
	return float64((len(levels)+int(levels[0])+int(levels[len(levels)-1]))*(replication+1)%7) / 100
}

// text gives a grid's rows a line each, with a star after a bold cell, and then its caption.
func text(g analysis.Grid) string {
	lines := []string{strings.Join(g.Columns, " | ")}
	for _, row := range g.Rows {
		var cells []string
		for _, cell := range row {
			if c, _ := cell.(analysis.Cell); c.Bold {
				cell = c.String() + "*"
			}
			cells = append(cells, fmt.Sprint(cell))
		}
		lines = append(lines, strings.Join(cells, " | "))
	}
	return strings.Join(append(lines, g.Caption), "\n")
}

func tableOf(t *testing.T, e *analysis.Experiment, table analysis.Table) string {
	t.Helper()
	filled, err := e.Tabulate(table)
	check(t, err)
	return text(filled.Paper())
}

func sectionOf(t *testing.T, e *analysis.Experiment) *analysis.Section {
	t.Helper()
	section, err := e.Compose(t.Context(), false)
	check(t, err)
	return section
}

// ratios asks for the ratio in the first metric.
var ratios = analysis.Inquiry{Metrics: []int{0}, Measure: "ratio", Confidence: 0.95}

// expect requires a match for each pattern, or none for one that begins with an exclamation mark.
func expect(t *testing.T, got any, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		expression, unwanted := strings.CutPrefix(pattern, "!")
		if regexp.MustCompile("(?m)"+expression).MatchString(fmt.Sprint(got)) == unwanted {
			t.Errorf("want %s in:\n%v", pattern, got)
		}
	}
}
