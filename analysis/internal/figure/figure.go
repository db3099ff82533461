// Package figure lays out a picture: it decides which scenario or row goes in which panel, colour
// and position, chooses the scales and writes the caption. Package chart then draws it.
//
// A picture comes either from an experiment's metrics (drawing.go), where the swept parameters
// are shared out among the axes, or from a [Table] of rows, whose columns are given roles (query_figure.go).
// A figure of jobs (jobs.go) shares out the parameters, asks for a table, and draws that.
package figure

import (
	"github.com/gridsweep/gridsweep/analysis/internal/chart"
	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/results/invalid"
)

// A Spec declares a picture of some scenarios. Scenarios are never averaged
// together: a swept parameter that is neither X nor Group makes panels.
type Spec struct {
	Name string `json:"name"`
	// Kind is one of Kinds; by default lines if X is a number, else bars.
	Kind string `json:"kind,omitempty"`
	// Metrics stand side by side.
	Metrics []string        `json:"metrics,omitempty"`
	X       string          `json:"x,omitempty"`
	Group   string          `json:"group,omitempty"`
	Where   design.Selector `json:"where,omitempty"`
	// By breaks the one metric down by user, account or the like, whose names take the x axis.
	By string `json:"by,omitempty"`
	// Baseline turns each mean into its ratio, paired by replication, to the scenario that differs only in having these levels.
	Baseline design.Selector `json:"baseline,omitempty"`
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
	FreeY   bool   `json:"free_y,omitempty"`
	Title   string `json:"title,omitempty"`
	Note    string `json:"note,omitempty"`
	Columns int    `json:"columns,omitempty"`
	// Width and Height are in inches; 0 chooses one.
	Width  float64 `json:"width,omitempty"`
	Height float64 `json:"height,omitempty"`
	// Style is one of Styles, and Legend one of LegendPlaces; by default the first.
	Style  string `json:"style,omitempty"`
	Legend string `json:"legend,omitempty"`
	// NoFooter leaves out the text under the panels, Note among it.
	NoFooter bool `json:"no_footer,omitempty"`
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

// The kinds of figure.
const (
	KindBars         = "bars"
	KindLines        = "lines"
	KindDistribution = "distribution"
	KindSeries       = "series"
	KindScatter      = "scatter"
	KindHeatmap      = "heatmap"
	KindRectangles   = "rectangles"
	KindForest       = "forest"
	KindCDF          = "cdf"
	KindGantt        = "gantt"
	KindClasses      = "classes"
)

// Kinds lists the values of Kind for a figure of metrics.
func (Spec) Kinds() []string {
	return []string{KindBars, KindLines, KindDistribution, KindSeries, KindScatter, KindCDF, KindGantt, KindClasses}
}

// Styles lists the values of Style.
func (Spec) Styles() []string {
	return []string{string(chart.Colour), string(chart.Patterned), string(chart.Greyscale)}
}

// LegendPlaces lists the values of Legend.
func (Spec) LegendPlaces() []string {
	return []string{string(chart.Top), string(chart.Bottom), string(chart.Right), string(chart.NoLegend)}
}

// Kinds lists the values of Kind for a figure with a query.
func (Query) Kinds() []string {
	return []string{KindBars, KindLines, KindDistribution, KindSeries, KindScatter, KindHeatmap, KindRectangles, KindForest, KindCDF}
}

// ErrNothingToDraw is wrapped by the reason why a figure has no data. To one who asked for that very figure, it is bad input.
var ErrNothingToDraw = invalid.Errorf("nothing to draw")
