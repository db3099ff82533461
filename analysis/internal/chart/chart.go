// Package chart draws numbers that are already computed, as PNG, SVG and PDF.
// The same chart always gives the same bytes.
//
// Drawing has two steps. page.go first lays the chart out: it measures every text, gives it a box
// of its own (text.go), and leaves each panel a frame for its data. Nothing is drawn until all has
// its place, so no text overlaps another or leaves the page, and the page grows until the data have
// most of it. traces.go and heat.go then draw into the frames, once for each format.
package chart

import (
	"iter"

	"gonum.org/v1/plot/vg"
)

// Kind is how a chart shows its traces.
type Kind int

// The kinds of chart.
const (
	// Bars and Boxes lie on their side if the categories' names do not fit under them.
	Bars Kind = iota
	Lines
	Boxes
	Series
	Scatter
	// Heat is a grid of coloured cells: X and Y are positions among Categories and YCategories.
	Heat
	Rectangles
	// Forest lays intervals on their side: X is a position among Categories, from the top.
	Forest
)

// A Style is how groups are told apart. The zero Style is Colour.
type Style string

// The styles. Patterned adds dashes to lines and hatching to bars, and Greyscale has those in place of colour.
const (
	Colour    Style = "colour"
	Patterned Style = "patterned"
	Greyscale Style = "greyscale"
)

// A LegendPlace is the side of the panels that the legend is on. The zero LegendPlace is Top.
type LegendPlace string

// The places.
const (
	Top      LegendPlace = "top"
	Bottom   LegendPlace = "bottom"
	Right    LegendPlace = "right"
	NoLegend LegendPlace = "none"
)

// A Chart is a grid of panels with one legend.
type Chart struct {
	Kind  Kind
	Title string
	// Note goes under the panels, unless NoNote leaves it out.
	Note   string
	NoNote bool
	// Groups name the colours, under GroupTitle. A single unnamed group needs no legend.
	GroupTitle string
	Groups     []string
	// Colours has each group's place in a palette of Palette colours. Without it the groups are numbered in order.
	Colours []int
	Palette int
	// ReferenceLabel and BandLabel say in the legend what Point.Reference and Panel.Band are.
	ReferenceLabel, BandLabel string
	XLabel                    string
	// Categories, if there are any, label the positions 0, 1, ... of the x axis.
	Categories []string
	// YCategories and ValueLabel belong to a heat map.
	YCategories []string
	ValueLabel  string
	// XScale is linear, log, or empty to choose by the data.
	XScale string
	// EqualAxes makes a unit as long on the y axis as on the x axis.
	EqualAxes bool
	Panels    []Panel
	// Columns is the most panels in a row. There are fewer if the width leaves them too narrow.
	Columns int
	// Width and Height are in inches; 0 chooses one.
	Width, Height float64
	Style         Style
	Legend        LegendPlace

	// whole, if it is set, is the chart that this one has some panels of. It decides the ranges of the axes.
	whole *Chart
	// numberWidth is that of the widest number in a heat map, once it has been measured.
	numberWidth vg.Length
}

// A Panel is one pair of axes.
type Panel struct {
	Title  string
	YLabel string
	Log    bool
	// Neutral, if there is one, is where a line of no effect is drawn.
	Neutral *float64
	// Band is a range of y to shade. It is nil, or has the two ends.
	Band []float64
	// Panels with the same nonzero Scale share the range of their y axes.
	Scale  int
	Traces []Trace
}

// A Trace is the points of one group, in order of X.
type Trace struct {
	Group  int
	Points []Point
	// Cut is where the warm-up of a series ends, or 0.
	Cut float64
}

// A Point is one bar, marker, box or bin. A number that is NaN is not drawn.
type Point struct {
	X, Y       float64
	Low, High  float64 // an interval, or a box's whiskers
	Q1, Q3     float64 // a box's ends
	XEnd, YEnd float64 // a rectangle's far corner
	Value      float64 // a cell's
	Reference  float64
	Unsettled  bool
}

// Points yields the points of all the panel's traces.
func (p *Panel) Points() iter.Seq[Point] {
	return func(yield func(Point) bool) {
		for _, trace := range p.Traces {
			for _, point := range trace.Points {
				if !yield(point) {
					return
				}
			}
		}
	}
}

func (c *Chart) hasPoint(test func(Trace, Point) bool) bool {
	for _, panel := range c.Panels {
		for _, trace := range panel.Traces {
			for _, point := range trace.Points {
				if test(trace, point) {
					return true
				}
			}
		}
	}
	return false
}
