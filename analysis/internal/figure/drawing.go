package figure

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/chart"
	"github.com/gridsweep/gridsweep/analysis/internal/stats"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
	"github.com/gridsweep/gridsweep/results"
)

// A drawing is a figure on its way to becoming a chart and the table behind it.
type drawing struct {
	arrangement
	figure     Spec
	experiment *window.Experiment
	// confidence is that of the intervals.
	confidence float64
	// unmatched are the scenarios that a figure of ratios has no baseline for.
	unmatched []int
	// undefined counts its ratios that have no value.
	undefined int
	plan      *results.Plan
	summary   *results.Summary
	data      figureData
}

var chartKinds = map[string]chart.Kind{
	KindBars: chart.Bars, KindLines: chart.Lines, KindDistribution: chart.Boxes, KindSeries: chart.Series,
	KindScatter: chart.Scatter, KindHeatmap: chart.Heat, KindRectangles: chart.Rectangles, KindForest: chart.Forest,
}

func (d *drawing) chart() (*chart.Chart, error) {
	groups := d.group.labels()
	c := &chart.Chart{
		Kind: chartKinds[d.kind], Title: d.figure.Title, Width: d.figure.Width, Columns: d.columns(),
		GroupTitle: d.group.title(), Groups: groups[:min(len(groups), maxGroups)], XLabel: d.x.title(), XScale: d.figure.XScale,
	}
	if d.categorical() {
		if c.Categories = d.x.labels(); !d.x.exists() {
			c.Categories = []string{d.plan.Experiment}
		}
	}
	d.data.start(d.plan, d.kind)
	for _, scenarios := range d.panels {
		for _, name := range d.figure.Metrics {
			m := d.plan.MetricIndex(name)
			panel, err := d.panel(scenarios, m)
			if err != nil {
				return nil, err
			}
			c.Panels = append(c.Panels, panel)
			if r := d.plan.MetricIndex(d.plan.Metrics[m].Reference); r >= 0 {
				c.ReferenceLabel = label(d.plan.Metrics[r].Name, d.plan.Metrics[r].Label, "")
			}
		}
	}
	if d.kind == KindSeries {
		convertTime(c)
	}
	d.chooseScales(c)
	c.Note = d.note(c)
	return c, nil
}

func (d *drawing) categorical() bool {
	return d.kind != KindSeries && (d.kind != KindLines && d.kind != KindScatter || !d.x.numeric)
}

func (d *drawing) columns() int {
	switch {
	case d.figure.Columns > 0:
		return d.figure.Columns
	case len(d.figure.Metrics) > 1:
		return min(len(d.figure.Metrics), 4)
	case len(d.facets) > 1 && len(d.facets[len(d.facets)-1].levels) <= 5:
		return len(d.facets[len(d.facets)-1].levels)
	}
	return squarish(len(d.panels))
}

// squarish is the number of columns for that many panels.
func squarish(panels int) int {
	if panels <= 3 {
		return panels
	}
	return int(math.Ceil(math.Sqrt(float64(panels))))
}

func (d *drawing) panel(scenarios []int, m int) (chart.Panel, error) {
	metric := d.plan.Metrics[m]
	panel := chart.Panel{YLabel: label(metric.Name, metric.Label, metric.Unit)}
	var titles []string
	for _, facet := range d.facets {
		titles = append(titles, label(facet.param.Name, facet.param.Label, "")+" = "+facet.labels()[facet.place(d.plan, scenarios[0])])
	}
	panel.Title = strings.Join(titles, ", ")
	for _, s := range scenarios {
		group := d.group.place(d.plan, s)
		i := slices.IndexFunc(panel.Traces, func(t chart.Trace) bool { return t.Group == group })
		if i < 0 {
			i, panel.Traces = len(panel.Traces), append(panel.Traces, chart.Trace{Group: group})
		}
		if d.kind != KindSeries {
			panel.Traces[i].Points = append(panel.Traces[i].Points, d.point(s, m))
		} else if err := d.addSeries(&panel.Traces[i], s, m); err != nil {
			return panel, err
		}
	}
	for _, trace := range panel.Traces {
		slices.SortStableFunc(trace.Points, func(a, b chart.Point) int { return cmp.Compare(a.X, b.X) })
	}
	return panel, nil
}

func (d *drawing) point(scenario, metric int) chart.Point {
	summary := &d.summary.Scenarios[scenario]
	e := summary.Estimates[metric]
	point := chart.Point{Y: e.Mean, Low: e.Low, High: e.High, Reference: math.NaN(), Unsettled: summary.Warmup.Unsettled()}
	if point.X = float64(d.x.place(d.plan, scenario)); !d.categorical() {
		point.X = d.plan.Scenarios[scenario].Values[d.x.index].Float()
	}
	if r := d.plan.MetricIndex(d.plan.Metrics[metric].Reference); r >= 0 {
		point.Reference = summary.Estimates[r].Mean
	}
	numbers := []float64{e.Mean, e.Low, e.High}
	if d.kind == KindDistribution {
		five := stats.Quartiles(e.Values)
		numbers = five[:]
		point.Low, point.Q1, point.Y, point.Q3, point.High = numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]
	}
	d.data.add(scenario, metric, summary, append(numbers, point.Reference)...)
	return point
}

func (d *drawing) addSeries(trace *chart.Trace, scenario, metric int) error {
	series, err := window.MeanSeries(d.experiment, scenario, metric)
	if err != nil {
		return err
	}
	summary, nan := &d.summary.Scenarios[scenario], math.NaN()
	trace.Cut = summary.Cut(metric).End
	for i, time := range series.Time {
		d.data.add(scenario, metric, summary, time, series.Value[i], series.Weight[i])
		if series.Weight[i] > 0 {
			trace.Points = append(trace.Points, chart.Point{X: time, Y: series.Value[i], Low: nan, High: nan, Reference: nan, Unsettled: summary.Warmup.Unsettled()})
		}
	}
	return nil
}
