package spec

import (
	"cmp"
	"slices"

	"github.com/gridsweep/gridsweep/analysis"
)

func (r *resolver) readTables() {
	for i, n := range r.root.Get("table").Items() {
		if i == maxFigures {
			r.fail(n, "more than the limit of %d tables", maxFigures)
			return
		}
		r.entries(n, "name", "title", "caption", "label", "metric",
			"rows", "columns", "where", "baseline", "measure", "geometric", "maximise", "best_in")
		metrics := r.metrics(r.required(n, "metric"), false)
		if len(metrics) != 1 {
			r.fail(n, "a table has one metric")
			return
		}
		t := analysis.Table{
			Name: cmp.Or(r.text(n.Get("name")), metrics[0]), Title: r.text(n.Get("title")), Metric: metrics[0],
			Rows: r.choices(n.Get("rows"), "parameter", r.paramNames()), Columns: r.choices(n.Get("columns"), "parameter", r.paramNames()),
			Where: r.selector(n.Get("where")), Baseline: r.baseline(n.Get("baseline")),
			Measure: analysis.Measure(r.choice(n.Get("measure"), "measure", []string{"ratio", "difference"})),
			BestIn:  r.choice(n.Get("best_in"), "place", []string{"row", "column"}),
		}
		t.Caption = r.text(n.Get("caption"))
		t.Label = r.text(n.Get("label"))
		r.check(cmp.Or(n.Get("label"), n), t.CheckLabel())
		if n.Get("maximise") != nil {
			t.Maximise = new(r.boolean(n.Get("maximise")))
		}
		if r.boolean(n.Get("geometric")) {
			if t.Measure == "difference" {
				r.fail(n.Get("geometric"), "geometric goes only with a ratio")
			}
			t.Measure = analysis.GeometricRatio
		}
		switch {
		case t.Title != "" && t.Caption != "":
			r.fail(n, "a title begins the usual caption, and a caption replaces it; give one of them")
		case t.Measure != "" && t.Baseline == nil:
			r.fail(n, "measure and geometric go with a baseline")
		case !isFigureName(t.Name):
			r.fail(n, "the table name %.80q must be letters, digits, hyphens and underscores", t.Name)
		case slices.ContainsFunc(r.Analysis.Tables, func(other analysis.Table) bool { return other.Name == t.Name }):
			r.fail(n, "two tables are named %s; give each its own name", t.Name)
		case slices.ContainsFunc(t.Rows, func(param string) bool { return slices.Contains(t.Columns, param) }):
			r.fail(n, "a parameter cannot be in both rows and columns")
		}
		r.Analysis.Tables = append(r.Analysis.Tables, t)
	}
}
