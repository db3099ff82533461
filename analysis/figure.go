package analysis

import (
	"slices"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/figure"
	"github.com/gridsweep/gridsweep/results"
)

// A Figure is a picture of some scenarios. Scenarios are never averaged
// together: a swept parameter that is neither X nor Group makes panels.
type Figure struct {
	Name string `json:"name"`
	// Kind is one of FigureKinds; by default lines if X is a number, else bars.
	Kind string `json:"kind,omitempty"`
	// Metrics stand side by side.
	Metrics []string `json:"metrics,omitempty"`
	X       string   `json:"x,omitempty"`
	Group   string   `json:"group,omitempty"`
	Where   Selector `json:"where,omitempty"`
	// Baseline turns each mean into its ratio, paired by replication, to the scenario that differs only in having these levels.
	Baseline Selector `json:"baseline,omitempty"`
	// Geometric takes the geometric mean of each replication's ratio, in place of the ratio of the means.
	Geometric bool `json:"geometric,omitempty"`
	// Query draws the rows of SQL in place of Metrics. X and Group then name its columns.
	Query Query `json:"query,omitzero"`
	// OnlyWith names a metric. Unless some scenario has a value of it, the figure is left out, with no warning.
	OnlyWith string `json:"only_with,omitempty"`
	// Scale and XScale are linear, log, or empty to choose by the data.
	Scale  string `json:"scale,omitempty"`
	XScale string `json:"x_scale,omitempty"`
	// FreeY gives each panel its own y axis.
	FreeY   bool    `json:"free_y,omitempty"`
	Title   string  `json:"title,omitempty"`
	Note    string  `json:"note,omitempty"`
	Columns int     `json:"columns,omitempty"`
	Width   float64 `json:"width,omitempty"` // inches
	// From and Until bound the time of a Gantt chart, in seconds; 0 leaves an end to the figure.
	From  float64 `json:"from,omitempty"`
	Until float64 `json:"until,omitempty"`
	// NoReference leaves out the crosses of a metric's reference, such as the log in its recorded order.
	NoReference bool `json:"no_reference,omitempty"`
	// EqualAxes makes a unit as long on both axes of a query's figure.
	EqualAxes bool `json:"equal_axes,omitempty"`
}

// A Query is the SQL of a figure, and which of its columns play which part.
// In a spec, {experiment} in the SQL stands for the experiment's name.
type Query struct {
	SQL string `json:"sql"`
	// Y is by default the column mean, with ci_low and ci_high as Low and High, or else the first number with no other part.
	Y    string `json:"y,omitempty"`
	Low  string `json:"low,omitempty"`
	High string `json:"high,omitempty"`
	// Value colours the cells of a heat map.
	Value string `json:"value,omitempty"`
	// XEnd and YEnd are the far corners of rectangles.
	XEnd string `json:"x_end,omitempty"`
	YEnd string `json:"y_end,omitempty"`
	// Neutral is where a forest plot draws its line of no effect; by default 1 on a log scale, else 0.
	Neutral *float64 `json:"neutral,omitempty"`
	// Facet makes a panel for each of its values.
	Facet  string `json:"facet,omitempty"`
	XLabel string `json:"x_label,omitempty"`
	YLabel string `json:"y_label,omitempty"`
	// Band, if it is set, names the range from the column band_low to band_high, which is shaded in each panel that has one.
	Band string `json:"band,omitempty"`
}

// The kinds of figure that have no parameter along their x axis.
const (
	// KindSeries is a metric's course over simulated time.
	KindSeries = "series"
	// KindCDF is the cumulative distribution of a metric over the replications, or of one of JobMeasures over the jobs.
	KindCDF = figure.KindCDF
	// KindGantt is a schedule, and KindClasses a heat map of one of JobMeasures by runtime and size.
	KindGantt   = figure.KindGantt
	KindClasses = figure.KindClasses
)

// JobMeasures lists what a figure can show of each row of the record jobs, in place of a metric.
func JobMeasures() []string { return figure.JobMeasures() }

// FigureKinds lists the values of Figure.Kind.
func FigureKinds() []string {
	return []string{
		figure.KindBars, figure.KindLines, figure.KindDistribution, KindSeries, figure.KindScatter,
		KindCDF, KindGantt, KindClasses,
	}
}

// QueryKinds lists the values of Figure.Kind for a query.
func QueryKinds() []string {
	return []string{
		figure.KindBars, figure.KindLines, figure.KindDistribution, KindSeries, figure.KindScatter,
		figure.KindHeatmap, figure.KindRectangles, figure.KindForest, KindCDF,
	}
}

// applies reports whether the figure has the metric that it is only to be drawn with.
func (f Figure) applies(plan *results.Plan, summary *results.Summary) bool {
	m := plan.MetricIndex(f.OnlyWith)
	hasValue := func(s results.ScenarioSummary) bool { return s.Estimates[m].N > 0 }
	return f.OnlyWith == "" || m >= 0 && slices.ContainsFunc(summary.Scenarios, hasValue)
}

// spec returns the figure in the terms of the package that lays it out.
func (f Figure) spec() figure.Spec {
	return figure.Spec{
		Kind: f.Kind, Metrics: f.Metrics, X: f.X, Group: f.Group, Where: design.Selector(f.Where),
		Baseline: design.Selector(f.Baseline), Geometric: f.Geometric, Query: figure.Query(f.Query),
		Scale: f.Scale, XScale: f.XScale, FreeY: f.FreeY, Title: f.Title, Note: f.Note, Columns: f.Columns, Width: f.Width,
		From: f.From, Until: f.Until, EqualAxes: f.EqualAxes, NoReference: f.NoReference,
	}
}

// SpreadsheetText puts an apostrophe before text that a spreadsheet would run as a formula.
func SpreadsheetText(text string) string { return figure.SpreadsheetText(text) }
