// Package report presents an analysed experiment to people. It decides every word, number and mark, and prints nothing:
// tables leave it as a [Grid], which the commands write in the format asked for.
//
// An [Experiment] gives:
//   - its conclusions: the claims (claims.go), what each metric shows (findings.go) and what to distrust (doubts.go);
//   - tables: of every scenario (summary.go), of one metric as a paper has it (table.go), and of comparisons (compare.go);
//   - a [Section], which has all of those with the figures, for the report and the server's page (section.go).
//
// A [Screen] gathers what a run of several experiments ends with.
//
// Three rules hold throughout. Nothing is called best unless somebody has said which way is better, and every rival has a value.
// Scenarios on different input files are never rivals. A mean is shown with the count of its own values.
package report

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gridsweep/gridsweep/analysis/internal/claims"
	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/figure"
	"github.com/gridsweep/gridsweep/analysis/internal/paired"
	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/results/invalid"
	"github.com/gridsweep/gridsweep/simcore"
)

// An Experiment is a plan's stored runs with their summary, ready to be presented.
// It reads the warehouse, so it is valid only as long as its outcomes are.
type Experiment struct {
	Settings
	Origin  Origin
	Plan    *results.Plan
	Summary *summaries.Summary

	outcomes *results.Outcomes
	runs     *window.Experiment
}

// Settings are the parts of a spec that decide what is presented.
type Settings struct {
	Confidence float64
	// Headlines are the indexes of the metrics that are shown first.
	Headlines []int
	Figures   []figure.Spec
	Tables    []Table
	Claims    []claims.Claim
	Readings  []claims.Reading
	// Search is nil unless the experiment is one.
	Search *Search
	// Analyser derives the summaries that a figure's query names.
	Analyser results.Analyser
}

// A Search is what the presentation needs to know of one.
type Search struct {
	Metric string
	Better simcore.Direction
	// Over names the parameters that are searched, and Winners the scenarios of the winners' final tests.
	Over    []string
	Winners []int
	// Open says that the search has not ended, and Leaders has the scenario of its best trial so far in each context.
	Open    bool
	Leaders []int
}

// An Origin is what the program knows of an experiment, and its stored plan does not.
type Origin struct {
	// Description is the spec's.
	Description string
	// Metrics are those that the study declares.
	Metrics []simcore.Metric
	// Command makes the experiment's runs again from the text Spec, once that is saved as File.
	Command, Spec, File string
	// Files are those that the runs read, under the paths that Spec gives them.
	Files []results.PlanFile
	// Revision is that of the program's source.
	Revision string
}

// New joins an experiment's runs and summary with its settings.
func New(outcomes *results.Outcomes, summary *summaries.Summary, settings Settings) *Experiment {
	return &Experiment{
		Settings: settings, Plan: outcomes.Plan(), Summary: summary,
		outcomes: outcomes, runs: window.NewExperiment(window.Stored(outcomes), summary),
	}
}

// Dir is the folder of the experiment's figures, tables and report.
func (e *Experiment) Dir() string { return e.outcomes.Warehouse().FigureDir(e.Plan.Experiment) }

// Metrics lists the metrics that can be shown, the headline ones first. A checksum is no measurement, and is left out.
func (e *Experiment) Metrics() []int {
	metrics := slices.Clone(e.Headlines)
	for m, metric := range e.Plan.Metrics {
		if metric.ChecksumOf == "" && !slices.Contains(e.Headlines, m) {
			metrics = append(metrics, m)
		}
	}
	return metrics
}

// MetricNames names the Metrics.
func (e *Experiment) MetricNames() (names []string) {
	for _, m := range e.Metrics() {
		names = append(names, e.Plan.Metrics[m].Name)
	}
	return names
}

// SweptNames names the swept parameters.
func (e *Experiment) SweptNames() []string { return design.ParamNames(e.Plan, e.Plan.Swept()) }

// Levels lists a parameter's levels, each once, in plan order.
func (e *Experiment) Levels(param string) (levels []string) {
	p := e.Plan.ParamIndex(param)
	for _, alike := range design.Group(e.Plan, design.All(e.Plan), []int{p}) {
		levels = append(levels, design.Level(e.Plan, alike[0], p))
	}
	return levels
}

// ShownLevels lists a parameter's levels as figures and tables name them, each once. It leaves out a search's trials.
func (e *Experiment) ShownLevels(param string) (names []string) {
	p := e.Plan.ParamIndex(param)
	namer := e.Plan.Namer()
	for _, alike := range design.Group(e.Plan, design.Reported(e.Plan), []int{p}) {
		name, named := namer.Level(alike[0], p, p)
		if named == nil && p == e.lengthened() {
			name = design.Level(e.Plan, alike[0], p)
		}
		names = append(names, name)
	}
	return names
}

// declared finds the study's own description of a metric. A command's runs name metrics that have none.
func (e *Experiment) declared(metric int) (simcore.Metric, bool) {
	i := slices.IndexFunc(e.Origin.Metrics, func(m simcore.Metric) bool { return m.Name == e.Plan.Metrics[metric].Name })
	if i < 0 {
		return simcore.Metric{}, false
	}
	return e.Origin.Metrics[i], true
}

// better is the way in which a metric improves, according to the first of these that says:
// the plan, the study, the search, a table. It is empty if none does.
func (e *Experiment) better(metric int) simcore.Direction {
	name := e.Plan.Metrics[metric].Name
	declared, _ := e.declared(metric)
	directions := []simcore.Direction{e.Plan.Metrics[metric].Better, declared.Better}
	if e.Search != nil && e.Search.Metric == name {
		directions = append(directions, e.Search.Better)
	}
	for _, t := range e.Tables {
		if t.Metric == name {
			directions = append(directions, directionOf(t.Maximise))
		}
	}
	for _, direction := range directions {
		if direction == simcore.Lower || direction == simcore.Higher {
			return direction
		}
	}
	return ""
}

// directionOf reads the key or flag maximise, which is nil where it is not given.
func directionOf(maximise *bool) simcore.Direction {
	switch {
	case maximise == nil:
		return ""
	case *maximise:
		return simcore.Higher
	}
	return simcore.Lower
}

// extreme is the word for the end of a metric that a contest looks for: the better one, or else the lowest.
func extreme(better simcore.Direction) string {
	if better == simcore.Higher {
		return "highest"
	}
	return "lowest"
}

// standings ranks some rivals in a metric, with the experiment's confidence.
func (e *Experiment) standings(metric int, better simcore.Direction, rivals []int) ([]paired.Standing, error) {
	contest := paired.Contest{Metric: e.Plan.Metrics[metric].Name, Highest: better == simcore.Higher, Risk: 1 - e.Confidence}
	return contest.Standings(e.runs, rivals)
}

func (e *Experiment) estimate(scenario, metric int) summaries.Estimate {
	return e.Summary.Scenarios[scenario].Estimates[metric]
}

func (e *Experiment) hasValue(metric int) bool {
	return slices.ContainsFunc(e.Summary.Scenarios, func(s summaries.Scenario) bool { return s.Estimates[metric].N > 0 })
}

// finished counts the experiment's finished runs.
func (e *Experiment) finished() (count int) {
	for s := range e.Plan.Scenarios {
		count += e.outcomes.Finished(s)
	}
	return count
}

// awaitsRuns reports whether some of a scenario's runs have neither finished nor failed.
func (e *Experiment) awaitsRuns(scenario int) bool {
	return e.outcomes.Finished(scenario)+e.Summary.Scenarios[scenario].Failed < len(e.Plan.Scenarios[scenario].Runs)
}

// unfinished reports whether the experiment has runs to come.
func (e *Experiment) unfinished() bool {
	return e.Search != nil && e.Search.Open || slices.ContainsFunc(design.All(e.Plan), e.awaitsRuns)
}

// Render lays out one figure. An error in its query, and the lack of anything to draw, wrap invalid.Err.
func (e *Experiment) Render(ctx context.Context, f figure.Spec) (*figure.Rendering, error) {
	rendering, err := figure.Render(e.runs, f, e.Confidence, figure.Asker(ctx, e.outcomes.Warehouse(), e.Analyser))
	if !errors.Is(err, invalid.Err) {
		return rendering, err
	}
	// A command's metric has no column until a run reports it, so a query that names it fails through no fault of its own.
	switch {
	case e.finished() == 0:
		return nil, fmt.Errorf("%w: no run has finished", figure.ErrNothingToDraw)
	case e.Search != nil && e.Plan.MetricIndex(e.Search.Metric) < 0:
		return nil, fmt.Errorf("%w: no run has reported %s", figure.ErrNothingToDraw, e.Search.Metric)
	}
	return nil, err
}
