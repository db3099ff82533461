package spec

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/tomltree"
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads/lazy"
)

const maxFigures = 100

var figureLetters = lazy.Regexp(`^[\pL\pN][\pL\pM\pN_-]*$`)

// isFigureName keeps the files of a figure or a table inside their folder.
func isFigureName(name string) bool {
	return figureLetters().MatchString(name) && utf8.RuneCountInString(name) <= 100
}

var commonFigureKeys = []string{
	"name", "kind", "x", "group", "scale", "x_scale", "free_y", "title", "note", "columns", "width", "height", "style", "legend", "footer",
}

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
		figure.Scale = r.choice(n.Get("scale"), "scale", scales)
		figure.XScale = r.choice(n.Get("x_scale"), "scale", scales)
		figure.Title = r.text(n.Get("title"))
		figure.Note = r.text(n.Get("note"))
		figure.FreeY = r.boolean(n.Get("free_y"))
		figure.Columns = r.integer(n.Get("columns"), simcore.Between(1, 10))
		figure.Width = r.width(n.Get("width"))
		figure.Height = r.number(n.Get("height"), Heights)
		figure.Style = r.choice(n.Get("style"), "style", figure.Styles())
		figure.Legend = r.choice(n.Get("legend"), "place for the legend", figure.LegendPlaces())
		figure.NoFooter = n.Get("footer") != nil && !r.boolean(n.Get("footer"))
		at := cmp.Or(n.Get("name"), n)
		if !isFigureName(figure.Name) {
			r.fail(at, "the figure name %.80q must be letters, digits, hyphens and underscores", figure.Name)
		}
		if slices.ContainsFunc(r.Analysis.Figures, func(f analysis.Figure) bool { return f.Name == figure.Name }) {
			r.fail(at, "two figures are named %s; give each its own name", figure.Name)
		}
		r.Analysis.Figures = append(r.Analysis.Figures, figure)
	}
}

// Widths and Heights are the figures' sizes in inches, and PaperWidths the words for two widths.
var (
	Widths      = simcore.Between(2, 20)
	Heights     = simcore.Between(1, 40)
	PaperWidths = map[string]float64{"one-column": 3.3, "two-column": 7}
)

func (r *resolver) width(n *tomltree.Node) float64 {
	if n == nil {
		return 0
	}
	if _, isNumber := n.Number(); isNumber {
		return r.number(n, Widths)
	}
	return PaperWidths[r.choice(n, "width, which may also be inches,", slices.Sorted(maps.Keys(PaperWidths)))]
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
	keys := []string{"metric", "metrics", "where", "baseline", "geometric", "reference", "from", "until", "query", "by"}
	r.entries(n, append(keys, commonFigureKeys...)...)
	figure := analysis.Figure{
		Name: r.text(n.Get("name")), Kind: r.choice(n.Get("kind"), "kind of figure", analysis.Figure{}.Kinds()),
		X: r.choice(n.Get("x"), "parameter", r.paramNames()), Group: r.choice(n.Get("group"), "parameter", r.paramNames()),
		Where: r.selector(n.Get("where")), Baseline: r.baseline(n.Get("baseline")), Geometric: r.boolean(n.Get("geometric")),
	}
	figure.NoReference = n.Get("reference") != nil && !r.boolean(n.Get("reference"))
	if slices.Contains([]string{"cdf", "gantt", "classes"}, figure.Kind) {
		r.readJobFigure(n, &figure)
	} else {
		figure.Metrics = r.metrics(r.metricsOf(n), figure.Kind == "series")
	}
	if n.Get("by") != nil {
		figure.By = r.readBreakdown(n, figure.Metrics)
	}
	if n.Get("name") == nil && figure.Name == "" && len(figure.Metrics) > 0 {
		figure.Name = strings.TrimSuffix(figure.Metrics[0]+"_by_"+figure.By, "_by_")
	}
	switch {
	case figure.X != "" && figure.X == figure.Group:
		r.fail(n.Get("group"), "%s cannot be both x and group", figure.X)
	case figure.X != "" && figure.Kind == "series":
		r.fail(n.Get("x"), "a series has time on its x axis; leave x out")
	case figure.Baseline != nil && figure.Kind == "series":
		r.fail(n.Get("baseline"), "a series takes no baseline")
	case figure.Kind != "gantt" && cmp.Or(n.Get("from"), n.Get("until")) != nil:
		r.fail(n, "from and until go with a Gantt chart")
	case figure.Geometric && figure.Baseline == nil:
		r.fail(n.Get("geometric"), "geometric goes with a baseline")
	}
	return figure
}

// readJobFigure reads the kinds that can show single jobs.
func (r *resolver) readJobFigure(n *tomltree.Node, figure *analysis.Figure) {
	refused := []string{"x", "metrics"}
	ofJobs := true
	switch figure.Kind {
	case "gantt":
		refused = append(refused, "metric", "group")
		figure.From = r.number(n.Get("from"), simcore.Between(0, 1e15))
		figure.Until = r.number(n.Get("until"), simcore.Between(figure.From, 1e15))
	case "classes":
		refused = append(refused, "group")
		figure.Metrics = []string{r.choice(r.required(n, "metric"), "measure of a job", analysis.JobMeasures())}
	default:
		figure.Metrics, ofJobs = r.distributed(r.required(n, "metric"))
	}
	if ofJobs {
		refused = append(refused, "baseline")
	}
	for _, key := range refused {
		if n.Get(key) != nil {
			r.fail(n.Get(key), "this figure of kind %s takes no %s", figure.Kind, key)
		}
	}
	drawsStints := figure.Kind == "gantt" && slices.Contains(r.Records, "stints")
	if ofJobs && !drawsStints && !slices.Contains(r.Records, "jobs") {
		r.fail(n, `a figure of kind %s draws single jobs, so the spec needs record = ["jobs"], which the study replay has`, figure.Kind)
	}
	if figure.Name == "" {
		figure.Name = strings.Join(append(slices.Clone(figure.Metrics), figure.Kind), "_")
	}
}

// distributed reads what a cumulative distribution is of: a metric of the study, or else a measure of a job.
func (r *resolver) distributed(n *tomltree.Node) (metrics []string, ofJobs bool) {
	var own []string
	for _, metric := range r.Description.Metrics {
		own = append(own, metric.Name)
	}
	if r.isCommand() {
		return r.metrics(n, false), false
	}
	name := r.choice(n, "metric or measure of a job", slices.Concat(analysis.JobMeasures(), own))
	return []string{name}, !slices.Contains(own, name)
}

func (r *resolver) queryFigure(n *tomltree.Node) analysis.Figure {
	keys := []string{"query", "y", "low", "high", "value", "x_end", "y_end", "facet", "neutral", "band", "equal_axes", "x_label", "y_label"}
	r.entries(n, append(keys, commonFigureKeys...)...)
	text := func(key string) string { return r.text(n.Get(key)) }
	var neutral *float64
	if n.Get("neutral") != nil {
		neutral = new(r.number(n.Get("neutral"), simcore.Range{}))
	}
	return analysis.Figure{
		Name: r.text(r.required(n, "name")), Kind: r.choice(n.Get("kind"), "kind of figure", analysis.Query{}.Kinds()),
		X: text("x"), Group: text("group"), EqualAxes: r.boolean(n.Get("equal_axes")),
		Query: analysis.Query{
			SQL: text("query"), Neutral: neutral, Y: text("y"), Low: text("low"), High: text("high"), Value: text("value"),
			XEnd: text("x_end"), YEnd: text("y_end"), Facet: text("facet"), XLabel: text("x_label"), YLabel: text("y_label"),
			Band: text("band"),
		},
	}
}
