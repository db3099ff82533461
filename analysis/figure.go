package analysis

import (
	"cmp"
	"slices"
	"strings"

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
	// Baseline turns each value into its ratio, paired by replication, to the scenario that differs only in having these levels.
	Baseline Selector `json:"baseline,omitempty"`
	// Query draws the rows of SQL in place of Metrics. X and Group then name its columns.
	Query Query `json:"query,omitzero"`
	// Scale and XScale are linear, log, or empty to choose by the data.
	Scale  string `json:"scale,omitempty"`
	XScale string `json:"x_scale,omitempty"`
	// FreeY gives each panel its own y axis.
	FreeY   bool    `json:"free_y,omitempty"`
	Title   string  `json:"title,omitempty"`
	Note    string  `json:"note,omitempty"`
	Columns int     `json:"columns,omitempty"`
	Width   float64 `json:"width,omitempty"` // inches
}

const (
	kindBars         = "bars"
	kindLines        = "lines"
	kindDistribution = "distribution"
	kindScatter      = "scatter"
	kindHeatmap      = "heatmap"
	kindRectangles   = "rectangles"
	kindForest       = "forest"
	// KindSeries is a metric's course over simulated time.
	KindSeries = "series"
)

// FigureKinds lists the values of Figure.Kind.
func FigureKinds() []string {
	return []string{kindBars, kindLines, kindDistribution, KindSeries, kindScatter}
}

// QueryKinds lists the values of Figure.Kind for a query.
func QueryKinds() []string { return append(FigureKinds(), kindHeatmap, kindRectangles, kindForest) }

// Headlines returns the indexes of the metrics to show by default: those that the study marks, or else its first three.
func Headlines(plan *results.Plan) []int {
	marked := slices.ContainsFunc(plan.Metrics, func(m results.PlanMetric) bool { return m.Headline })
	var headlines []int
	for i, metric := range plan.Metrics {
		if metric.Headline || !marked && i < 3 {
			headlines = append(headlines, i)
		}
	}
	return headlines
}

// defaultFigures shows each headline metric, and of the first also its spread and its course over time.
func defaultFigures(plan *results.Plan) []Figure {
	var figures []Figure
	for _, m := range Headlines(plan) {
		figures = append(figures, Figure{Name: plan.Metrics[m].Name, Metrics: []string{plan.Metrics[m].Name}})
	}
	if len(figures) == 0 {
		return nil
	}
	first := plan.Metrics[Headlines(plan)[0]]
	if plan.RunCount() > len(plan.Scenarios) && len(plan.Scenarios) <= 500 {
		figures = append(figures, Figure{Name: first.Name + "_distribution", Kind: kindDistribution, Metrics: []string{first.Name}})
	}
	if first.Weight != "" {
		figures = append(figures, Figure{Name: first.Name + "_series", Kind: KindSeries, Metrics: []string{first.Name}})
	}
	return figures
}

func label(name, label, unit string) string {
	label = cmp.Or(label, strings.ReplaceAll(name, "_", " "))
	if unit == "" {
		return label
	}
	return label + " (" + unit + ")"
}
