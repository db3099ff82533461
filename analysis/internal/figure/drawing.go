package figure

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/analysis/internal/chart"
	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/stats"
	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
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
	summary   *summaries.Summary
	// rows are the CSV behind the figure: a header, and a row for each mark.
	rows [][]string
}

var chartKinds = map[string]chart.Kind{
	KindBars: chart.Bars, KindLines: chart.Lines, KindDistribution: chart.Boxes, KindSeries: chart.Series,
	KindScatter: chart.Scatter, KindHeatmap: chart.Heat, KindRectangles: chart.Rectangles, KindForest: chart.Forest,
	KindCDF: chart.Series,
}

// ofMetrics lays out an experiment's estimates, whose intervals have that confidence.
func ofMetrics(e *window.Experiment, figure Spec, confidence float64) (_ *Rendering, err error) {
	d := &drawing{figure: figure, experiment: e, plan: e.Plan(), summary: e.Summary, confidence: confidence}
	for _, name := range figure.Metrics {
		if d.plan.MetricIndex(name) < 0 {
			return nil, fmt.Errorf("%w: the stored runs have no metric %s", ErrNothingToDraw, name)
		}
	}
	scenarios := figure.Where.Pick(d.plan)
	if len(figure.Baseline) > 0 {
		scenarios, err = d.toBaseline(scenarios)
		if err != nil {
			return nil, err
		}
	}
	if len(scenarios) == 0 {
		return nil, fmt.Errorf("%w: the plan has none of its scenarios", ErrNothingToDraw)
	}
	if !slices.ContainsFunc(scenarios, d.hasValue) {
		return nil, fmt.Errorf("%w: none of its scenarios has a value", ErrNothingToDraw)
	}
	d.arrangement = arrange(d.plan, figure, scenarios)
	c, err := d.chart()
	return &Rendering{chart: c, rows: d.rows, Warnings: d.leftOut()}, err
}

// hasValue reports whether a scenario has a value of any metric that is drawn.
func (d *drawing) hasValue(scenario int) bool {
	return slices.ContainsFunc(d.figure.Metrics, func(name string) bool {
		return d.summary.Scenarios[scenario].Estimates[d.plan.MetricIndex(name)].N > 0
	})
}

func (d *drawing) chart() (*chart.Chart, error) {
	texts := d.texts(d.plan)
	c := &chart.Chart{
		Kind: chartKinds[d.kind], Title: d.figure.Title, Width: d.figure.Width, Columns: d.columns(),
		GroupTitle: d.group.Title(), Groups: texts.groups, XLabel: d.x.Title(), XScale: d.figure.XScale,
	}
	c.Colours, c.Palette = d.palette()
	if hasX(d.kind) && !d.numbers {
		c.Categories = texts.x
		if !d.x.Exists() {
			c.Categories = []string{d.plan.Experiment}
		}
	}
	d.rows = [][]string{d.header()}
	for i, scenarios := range d.panels {
		for _, name := range d.figure.Metrics {
			m := d.plan.MetricIndex(name)
			panel, err := d.panel(scenarios, m)
			if err != nil {
				return nil, err
			}
			panel.Title = texts.panels[i]
			c.Panels = append(c.Panels, panel)
			if r := d.plan.MetricIndex(d.plan.Metrics[m].Reference); r >= 0 {
				c.ReferenceLabel = design.MetricWords(d.plan, r)
			}
		}
	}
	if d.kind == KindSeries {
		convertTime(c)
	}
	if d.kind == KindCDF {
		c.XLabel = c.Panels[0].YLabel
		for i := range c.Panels {
			c.Panels[i].YLabel = "share of replications"
			c.Panels[i].Scale = 1
		}
	} else {
		d.chooseScales(c)
	}
	c.Note = d.note(c, texts.sentences)
	return c, nil
}

func (d *drawing) columns() int {
	switch {
	case d.figure.Columns > 0:
		return d.figure.Columns
	case len(d.figure.Metrics) > 1:
		return min(len(d.figure.Metrics), 4)
	}
	return d.arrangement.columns()
}

// squarish is the number of columns for that many panels.
func squarish(panels int) int {
	if panels <= 3 {
		return panels
	}
	return int(math.Ceil(math.Sqrt(float64(panels))))
}

// panel shows one metric of some scenarios, with a trace for each group.
func (d *drawing) panel(scenarios []int, m int) (chart.Panel, error) {
	panel := chart.Panel{YLabel: design.Titled("", design.MetricWords(d.plan, m), d.plan.Metrics[m].Unit)}
	if len(d.figure.Baseline) > 0 && d.kind != KindCDF {
		panel.Neutral = new(1.0)
	}
	for _, s := range scenarios {
		group := d.group.Place(s)
		i := slices.IndexFunc(panel.Traces, func(t chart.Trace) bool { return t.Group == group })
		if i < 0 {
			i = len(panel.Traces)
			panel.Traces = append(panel.Traces, chart.Trace{Group: group})
		}
		trace := &panel.Traces[i]
		switch d.kind {
		case KindSeries:
			err := d.addSeries(trace, s, m)
			if err != nil {
				return panel, err
			}
		case KindCDF:
			d.addDistribution(trace, s, m)
		default:
			trace.Points = append(trace.Points, d.point(s, m))
		}
	}
	for _, trace := range panel.Traces {
		slices.SortStableFunc(trace.Points, func(a, b chart.Point) int { return cmp.Compare(a.X, b.X) })
	}
	return panel, nil
}

func (d *drawing) addDistribution(trace *chart.Trace, scenario, metric int) {
	estimate := d.summary.Scenarios[scenario].Estimates[metric]
	trace.Points = cumulative(estimate.Values, estimate.Unsettled())
	trace.Cut = math.Inf(-1)
	for _, point := range trace.Points {
		d.addRow(scenario, metric, point.X, point.Y)
	}
}

// point is a scenario's bar, marker or box. It also adds its row to the figure's data.
func (d *drawing) point(scenario, metric int) chart.Point {
	summary := &d.summary.Scenarios[scenario]
	e := summary.Estimates[metric]
	point := chart.Point{Y: e.Mean, Low: e.Low, High: e.High, Reference: math.NaN(), Unsettled: e.Unsettled()}
	point.X = float64(d.x.Place(scenario))
	if d.numbers {
		point.X = d.plan.Scenarios[scenario].Values[d.x.Params[0]].Float()
	}
	if r := d.plan.MetricIndex(d.plan.Metrics[metric].Reference); r >= 0 && !d.figure.NoReference {
		point.Reference = summary.Estimates[r].Mean
	}
	numbers := []float64{e.Mean, e.Low, e.High}
	if d.kind == KindDistribution {
		five := stats.Quartiles(e.Values)
		numbers = five[:]
		point.Low, point.Q1, point.Y, point.Q3, point.High = numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]
	}
	d.addRow(scenario, metric, append(numbers, point.Reference)...)
	return point
}

func (d *drawing) addSeries(trace *chart.Trace, scenario, metric int) error {
	series, err := window.MeanSeries(d.experiment, scenario, metric)
	if errors.Is(err, window.ErrUnevenBins) {
		return fmt.Errorf("%w: %w", ErrNothingToDraw, err)
	}
	if err != nil {
		return err
	}
	summary := &d.summary.Scenarios[scenario]
	trace.Cut = summary.Estimates[metric].Cut.End
	for i, time := range series.Time {
		d.addRow(scenario, metric, time, series.Value[i], series.Weight[i])
		if series.Weight[i] > 0 {
			trace.Points = append(trace.Points, barePoint(time, series.Value[i], summary.Estimates[metric].Unsettled()))
		}
	}
	return nil
}

// barePoint has no interval and no reference.
func barePoint(x, y float64, unsettled bool) chart.Point {
	nan := math.NaN()
	return chart.Point{X: x, Y: y, Low: nan, High: nan, Reference: nan, Unsettled: unsettled}
}

// cumulative is the staircase of some values' distribution.
func cumulative(values []float64, unsettled bool) (points []chart.Point) {
	values = slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	slices.Sort(values)
	count := float64(len(values))
	// More steps than this cannot be seen.
	stride := 1 + len(values)/2000
	for i := 0; i < len(values); i += stride {
		last := min(i+stride, len(values))
		foot := barePoint(values[i], float64(i)/count, unsettled)
		top := barePoint(values[last-1], float64(last)/count, unsettled)
		points = append(points, foot, top)
	}
	return points
}
