package spec

import (
	"cmp"
	"slices"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/search"
	"github.com/gridsweep/gridsweep/harness/internal/tomltree"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// A Search is the spec's [search] table. What it looks for is in Spec.Analysis.
type Search struct {
	Over []Dimension
	// Budget is the runs for each scenario of the sweep, and Batch the candidates of a generation.
	Budget, Batch int
	// Validate is what differs in the final test.
	Validate simcore.Params
	// Rivals run beside the winner.
	Rivals []Rival
}

// A Rival is a named setting. It has an entry for every parameter that is searched: its own value, the default, or none.
type Rival struct {
	Name   string
	Params simcore.Params
}

// StageColumn tells a search's trials, its winner and the rivals apart.
const StageColumn = "stage"

// The stages of a final test that no spec names.
const (
	WinnerStage  = "winner"
	defaultStage = "default"
)

// finalReplications is the length of a final test where the spec gives none.
const finalReplications = 30

// searchSettings lists the tables of [search] that set parameters.
func (r *resolver) searchSettings() []*tomltree.Node {
	table := r.root.Get("search")
	return append([]*tomltree.Node{table.Get("over"), table.Get("validate")}, r.entries(table.Get("beside"))...)
}

func (r *resolver) readSearch() {
	table := r.root.Get("search")
	if table == nil {
		return
	}
	r.entries(table, "minimise", "minimize", "maximise", "maximize", "budget", "batch", "subject_to", "validate", "over", "beside")
	for _, other := range []string{"precision", "sensitivity"} {
		if n := r.root.Get(other); n != nil {
			r.fail(n, "[%s] does not go with [search]; give it a spec of its own", other)
		}
	}
	r.Search = &Search{
		Budget: r.integer(r.required(table, "budget"), simcore.Between(1, MaxRuns)),
		Batch:  cmp.Or(r.integer(table.Get("batch"), simcore.Between(4, 10_000)), search.DefaultBatch),
	}
	over := r.required(table, "over")
	if r.err != nil {
		return
	}
	if least := search.FirstRound(r.Search.Batch); r.Search.Budget < least {
		r.fail(table.Get("budget"), "a budget of %d is too small for one round, which takes %d runs with a batch of %d",
			r.Search.Budget, least, r.Search.Batch)
	}
	r.Search.Over = r.dimensions(over, r.Search.Batch)
	r.Analysis.Search = r.objective(table)
	r.Search.Validate = r.changes(table.Get("validate"), true)
	r.readRivals(table.Get("beside"))
	if slices.Contains(r.paramNames(), StageColumn) {
		r.fail(table, "a search has a column %s of its own, so rename the parameter", StageColumn)
	}
	if !r.HasReplications {
		r.Replications = finalReplications
	}
}

func (r *resolver) objective(table *tomltree.Node) *analysis.Search {
	goal := &analysis.Search{Direction: simcore.Lower, Over: namesOf(r.Search.Over)}
	lowest := cmp.Or(table.Get("minimise"), table.Get("minimize"))
	highest := cmp.Or(table.Get("maximise"), table.Get("maximize"))
	metrics := r.metrics(cmp.Or(lowest, highest), false)
	if (lowest == nil) == (highest == nil) || len(metrics) != 1 {
		r.fail(table, "search needs one metric, under either minimise or maximise")
		return goal
	}
	goal.Metric = metrics[0]
	if highest != nil {
		goal.Direction = simcore.Higher
	}
	for _, n := range r.entries(table.Get("subject_to")) {
		metric := r.metrics(keyOf(n), false)[0]
		above, below := r.bounds(n)
		if above != nil {
			goal.Constraints = append(goal.Constraints, analysis.Constraint{Metric: metric, Bound: *above, Above: true})
		}
		if below != nil {
			goal.Constraints = append(goal.Constraints, analysis.Constraint{Metric: metric, Bound: *below})
		}
	}
	return goal
}

// changes reads a table of values that replace those of the search.
// No swept parameter may be among them, and in a final test no searched one.
func (r *resolver) changes(table *tomltree.Node, isFinalTest bool) simcore.Params {
	params := simcore.Params{}
	for _, n := range r.entries(table) {
		param, ok := r.param(n)
		if !ok {
			break
		}
		_, isSearched := r.dimensionOf(param.Name)
		switch {
		case isSearched && isFinalTest:
			r.fail(n, "%s is searched, so the final test cannot change it", param.Name)
		case r.IsSwept(param.Name):
			r.fail(n, "%s is swept, so %s cannot change it", param.Name, table.Key)
		}
		params[param.Name] = r.value(param, n, r.dir)
	}
	return params
}

// IsSwept reports whether a parameter is on an axis.
func (s *Spec) IsSwept(param string) bool {
	return slices.ContainsFunc(s.Axes, func(axis Axis) bool { return slices.Contains(axis.Params, param) })
}

// readRivals adds the defaults, if every searched parameter has one, and then the spec's own rivals.
func (r *resolver) readRivals(table *tomltree.Node) {
	defaults := simcore.Params{}
	complete := true
	for _, d := range r.Search.Over {
		param, _ := r.declaredAs(d.Param)
		defaults[d.Param] = param.Default
		complete = complete && (param.Default.IsSet() || param.Unset != "")
	}
	if complete && table.Get(defaultStage) == nil {
		r.Search.Rivals = []Rival{{defaultStage, defaults}}
	}
	for _, n := range r.entries(table) {
		if n.Key == WinnerStage || n.Key == analysis.TrialStage || n.Key == "" {
			r.fail(n, "a rival cannot be named %q", n.Key)
		}
		rival := Rival{n.Key, r.changes(n, false)}
		for name, value := range defaults {
			if _, set := rival.Params[name]; !set {
				rival.Params[name] = value
			}
		}
		r.Search.Rivals = append(r.Search.Rivals, rival)
	}
}

// stages lists the levels of the stage column.
func (s *Search) stages() []string {
	stages := []string{WinnerStage, analysis.TrialStage}
	for _, rival := range s.Rivals {
		stages = append(stages, rival.Name)
	}
	return stages
}

// Question says what the spec asks beyond its scenarios' means, if anything.
func (s *Spec) Question() results.Question {
	switch {
	case s.Search != nil:
		return results.Search
	case s.Sensitivity != nil:
		return results.Sensitivity
	}
	return ""
}

// sizeOfEach is the most scenarios and runs that one combination of the axes' levels can come to.
func (s *Spec) sizeOfEach() (scenarios, runs float64) {
	switch {
	case s.Search != nil:
		finals := 1 + len(s.Search.Rivals)
		// Later generations give each candidate more runs, so that there are seldom over a hundred of them.
		candidates := min(s.Search.Budget, 100*s.Search.Batch)
		return float64(candidates + finals), float64(s.Search.Budget) + float64(finals*s.Replications)
	case s.Sensitivity != nil:
		scenarios = float64(s.Sensitivity.Samples * (len(s.Sensitivity.Over) + 3))
		return scenarios, scenarios * float64(s.Replications)
	}
	return 1, float64(max(s.Replications, s.Precision.Max))
}
