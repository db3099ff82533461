package spec

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/tomltree"
	"github.com/gridsweep/gridsweep/simcore"
)

const maxFigures = 100

// figureName keeps a figure's files inside their folder.
var figureName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,99}$`)

var commonFigureKeys = []string{"name", "kind", "x", "group", "scale", "x_scale", "free_y", "title", "note", "columns", "width"}

func (r *resolver) readFigures() {
	for i, n := range r.root.Get("figure").Items() {
		if i == maxFigures {
			r.fail(n, "more than the limit of %d figures", maxFigures)
			return
		}
		read := r.metricFigure
		if n.Get("query") != nil {
			read = r.queryFigure
		}
		figure := read(n)
		scales := []string{"linear", "log"}
		figure.Scale, figure.XScale = r.choice(n.Get("scale"), "scale", scales), r.choice(n.Get("x_scale"), "scale", scales)
		figure.Title, figure.Note = r.text(n.Get("title")), r.text(n.Get("note"))
		figure.FreeY = r.boolean(n.Get("free_y"))
		figure.Columns = r.integer(n.Get("columns"), simcore.Between(1, 10))
		figure.Width = r.number(n.Get("width"), simcore.Between(2, 20))
		at := cmp.Or(n.Get("name"), n)
		if !figureName.MatchString(figure.Name) {
			r.fail(at, "the figure name %.80q must be letters, digits, hyphens and underscores", figure.Name)
		}
		if slices.ContainsFunc(r.Analysis.Figures, func(f analysis.Figure) bool { return f.Name == figure.Name }) {
			r.fail(at, "two figures are named %s; give each its own name", figure.Name)
		}
		r.Analysis.Figures = append(r.Analysis.Figures, figure)
	}
}

// metricsOf returns a table's metric or metrics, which mean the same.
func (r *resolver) metricsOf(n *tomltree.Node) *tomltree.Node {
	if n.Get("metrics") == nil {
		return r.required(n, "metric")
	}
	if n.Get("metric") != nil {
		r.fail(n.Get("metric"), "give metric or metrics, not both")
	}
	return r.required(n, "metrics")
}

func (r *resolver) metricFigure(n *tomltree.Node) analysis.Figure {
	r.entries(n, append([]string{"metric", "metrics", "where", "baseline", "geometric", "query"}, commonFigureKeys...)...)
	figure := analysis.Figure{
		Name: r.text(n.Get("name")), Kind: r.choice(n.Get("kind"), "kind of figure", analysis.FigureKinds()),
		X: r.choice(n.Get("x"), "parameter", r.paramNames()), Group: r.choice(n.Get("group"), "parameter", r.paramNames()),
		Where: r.selector(n.Get("where")), Baseline: r.baseline(n.Get("baseline")), Geometric: r.boolean(n.Get("geometric")),
	}
	figure.Metrics = r.metrics(r.metricsOf(n), figure.Kind == analysis.KindSeries)
	if n.Get("name") == nil && len(figure.Metrics) > 0 {
		figure.Name = figure.Metrics[0]
	}
	switch {
	case figure.X != "" && figure.X == figure.Group:
		r.fail(n.Get("group"), "%s cannot be both x and group", figure.X)
	case figure.X != "" && figure.Kind == analysis.KindSeries:
		r.fail(n.Get("x"), "a series has time on its x axis; leave x out")
	case figure.Baseline != nil && figure.Kind == analysis.KindSeries:
		r.fail(n.Get("baseline"), "a series takes no baseline")
	case figure.Geometric && figure.Baseline == nil:
		r.fail(n.Get("geometric"), "geometric goes with a baseline")
	}
	return figure
}

func (r *resolver) queryFigure(n *tomltree.Node) analysis.Figure {
	r.entries(n, append([]string{"query", "y", "low", "high", "value", "x_end", "y_end", "facet", "neutral", "x_label", "y_label"}, commonFigureKeys...)...)
	text := func(key string) string { return r.text(n.Get(key)) }
	var neutral *float64
	if n.Get("neutral") != nil {
		neutral = new(r.number(n.Get("neutral"), simcore.Range{}))
	}
	return analysis.Figure{
		Name: r.text(r.required(n, "name")), Kind: r.choice(n.Get("kind"), "kind of figure", analysis.QueryKinds()),
		X: text("x"), Group: text("group"),
		Query: analysis.Query{
			SQL: text("query"), Neutral: neutral, Y: text("y"), Low: text("low"), High: text("high"), Value: text("value"),
			XEnd: text("x_end"), YEnd: text("y_end"), Facet: text("facet"), XLabel: text("x_label"), YLabel: text("y_label"),
		},
	}
}
