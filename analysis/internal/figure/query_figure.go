package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/chart"
	"github.com/gridsweep/gridsweep/analysis/internal/stats"
	"github.com/gridsweep/gridsweep/results/invalid"
)

// maxCategories is far more than can be told apart; it only bounds the work.
const maxCategories = 2000

// ofTable lays out the rows of a table.
func ofTable(table Table, figure Spec) (*Rendering, error) {
	if table.Len() == 0 {
		return nil, fmt.Errorf("%w: the query gives no rows", ErrNothingToDraw)
	}
	r, err := assignRoles(table, figure)
	if err != nil {
		return nil, err
	}
	c := &chart.Chart{
		Kind: chartKinds[r.kind], Title: figure.Title, Note: figure.Note, Width: figure.Width, XScale: figure.XScale,
		GroupTitle: r.group.title(), XLabel: cmp.Or(figure.Query.XLabel, r.x.title()), ValueLabel: r.value.title(),
		BandLabel: figure.Query.Band, EqualAxes: figure.EqualAxes,
	}
	err = r.fill(c, table.Len())
	if err != nil {
		return nil, err
	}
	c.Columns = figure.Columns
	if c.Columns == 0 {
		c.Columns = squarish(len(c.Panels))
	}
	for i := range c.Panels {
		for t := range c.Panels[i].Traces {
			err := r.finish(&c.Panels[i].Traces[t])
			if err != nil {
				return nil, err
			}
		}
	}
	r.scale(c, figure)
	if hidden := hiddenByLog(c); hidden > 0 && r.kind != KindHeatmap {
		c.Note += " " + hiddenSentence(hidden)
	}
	return &Rendering{chart: c, rows: table.rows()}, nil
}

// scale sets each panel's y axis, which for a heat map is its colours'.
func (r *roles) scale(c *chart.Chart, figure Spec) {
	values := make([][]float64, len(c.Panels))
	for i := range c.Panels {
		for point := range c.Panels[i].Points() {
			if r.kind == KindHeatmap {
				point.Y = point.Value
			}
			values[i] = append(values[i], point.Y)
		}
	}
	mayChoose := figure.Scale == "" && !slices.Contains([]string{KindSeries, KindCDF, KindRectangles, KindForest}, r.kind)
	log := figure.Scale == "log" || mayChoose && needsLog(values, figure.FreeY && r.kind != KindHeatmap)
	label := cmp.Or(figure.Query.YLabel, r.y.title())
	neutral := 0.0
	switch {
	case r.kind == KindCDF:
		c.XLabel = cmp.Or(figure.Query.XLabel, r.y.title())
		label = cmp.Or(figure.Query.YLabel, "share of rows")
	case log && r.kind == KindHeatmap:
		c.ValueLabel += logScale
	case log:
		label = strings.TrimPrefix(strings.TrimSpace(label)+logScale, ", ")
		neutral = 1
	}
	for i := range c.Panels {
		panel := &c.Panels[i]
		panel.YLabel = label
		panel.Log = log
		panel.Neutral = figure.Query.Neutral
		if panel.Neutral == nil && r.kind == KindForest {
			panel.Neutral = &neutral
		}
		if !figure.FreeY {
			panel.Scale = 1
		}
	}
}

// fill gives each row its point, in its panel and group.
func (r *roles) fill(c *chart.Chart, rows int) error {
	facets, facetOf := r.facet.levels(rows)
	var groupOf, xOf, yOf []int
	c.Groups, groupOf = r.group.levels(rows)
	if r.categorical() {
		c.Categories, xOf = r.x.levels(rows)
	}
	if r.kind == KindHeatmap {
		c.YCategories, yOf = r.y.levels(rows)
	}
	if len(facets) > maxPanels || len(c.Groups) > maxGroups || max(len(c.Categories), len(c.YCategories)) > maxCategories {
		return invalid.Errorf("the query gives %d panels, %d groups and %d categories; a figure holds up to %d, %d and %d",
			len(facets), len(c.Groups), max(len(c.Categories), len(c.YCategories)), maxPanels, maxGroups, maxCategories)
	}
	c.Panels = make([]chart.Panel, len(facets))
	for i, facet := range facets {
		c.Panels[i].Title = facet
		if r.facet != nil && r.facet.numeric {
			c.Panels[i].Title = r.facet.title() + " = " + facet
		}
		for group := range c.Groups {
			c.Panels[i].Traces = append(c.Panels[i].Traces, chart.Trace{Group: group, Cut: math.Inf(-1)})
		}
	}
	for row := range rows {
		point := chart.Point{
			X: r.x.number(row), Y: r.y.number(row), Low: r.low.number(row), High: r.high.number(row), Value: r.value.number(row),
			XEnd: r.xEnd.number(row), YEnd: r.yEnd.number(row), Reference: math.NaN(),
			Unsettled: r.settled != nil && r.settled.texts[row] == "false",
		}
		if low, high := r.bandLow.number(row), r.bandHigh.number(row); low <= high {
			c.Panels[facetOf[row]].Band = []float64{low, high}
		}
		if xOf != nil {
			point.X = float64(xOf[row])
		}
		if yOf != nil {
			point.Y = float64(yOf[row])
		}
		if r.kind == KindCDF {
			point.X = point.Y
		}
		belowLogAxis := c.XScale == "log" && xOf == nil && point.X <= 0 && r.kind != KindCDF
		lacksCorner := r.kind == KindRectangles && math.IsNaN(point.XEnd)
		if math.IsNaN(point.X) || belowLogAxis || lacksCorner {
			continue
		}
		trace := &c.Panels[facetOf[row]].Traces[groupOf[row]]
		trace.Points = append(trace.Points, point)
	}
	return nil
}

// finish orders a trace, and makes boxes of its values or checks that no mark hides another.
func (r *roles) finish(trace *chart.Trace) error {
	if r.kind == KindRectangles || r.kind == KindScatter {
		return nil
	}
	if r.kind == KindCDF {
		var values []float64
		for _, point := range trace.Points {
			values = append(values, point.Y)
		}
		trace.Points = cumulative(values, false)
		return nil
	}
	order := func(a, b chart.Point) int {
		if r.kind == KindHeatmap {
			return cmp.Or(cmp.Compare(a.X, b.X), cmp.Compare(a.Y, b.Y))
		}
		return cmp.Compare(a.X, b.X)
	}
	slices.SortStableFunc(trace.Points, order)
	if r.kind == KindDistribution {
		trace.Points = boxes(trace.Points)
	}
	for i := 1; i < len(trace.Points) && r.kind != KindSeries; i++ {
		if order(trace.Points[i-1], trace.Points[i]) == 0 {
			const form = "two rows have the same %s; tell them apart with group or facet, or draw a scatter or distribution"
			return invalid.Errorf(form, r.x.name)
		}
	}
	return nil
}

// boxes makes one box of the points at each x.
func boxes(points []chart.Point) (made []chart.Point) {
	for len(points) > 0 {
		box := points[0]
		var values []float64
		for ; len(points) > 0 && points[0].X == box.X; points = points[1:] {
			values = append(values, points[0].Y)
			box.Unsettled = box.Unsettled || points[0].Unsettled
		}
		five := stats.Quartiles(values)
		box.Low, box.Q1, box.Y, box.Q3, box.High = five[0], five[1], five[2], five[3], five[4]
		made = append(made, box)
	}
	return made
}
