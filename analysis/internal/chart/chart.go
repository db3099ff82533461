// Package chart draws numbers that are already computed, as PNG, SVG and PDF.
// The same chart always gives the same bytes.
package chart

// Kind is how a chart shows its traces.
type Kind int

// The kinds of chart.
const (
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

// A Chart is a grid of panels under one legend.
type Chart struct {
	Kind  Kind
	Title string
	Note  string // under the panels
	// GroupTitle and Groups name the colours. A single unnamed group needs no legend.
	GroupTitle string
	Groups     []string
	// ReferenceLabel says in the legend what Point.Reference is.
	ReferenceLabel string
	XLabel         string
	// Categories, if there are any, label the positions 0, 1, ... of the x axis.
	Categories []string
	// YCategories and ValueLabel belong to a heat map.
	YCategories []string
	ValueLabel  string
	// XScale is linear, log, or empty to choose by the data.
	XScale  string
	Panels  []Panel
	Columns int
	// Width is in inches; 0 chooses one.
	Width float64
}

// A Panel is one pair of axes.
type Panel struct {
	Title  string
	YLabel string
	Log    bool
	// Neutral is where a forest plot draws its line of no effect.
	Neutral float64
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
