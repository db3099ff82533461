package chart

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A pen draws one trace into a frame.
type pen struct {
	draw.Canvas
	*frame
	groupStyle
	// weight thickens a line and its markers, so that they show from under the same line of a later group.
	weight vg.Length
}

func (f *frame) drawTrace(c draw.Canvas, index int) {
	trace := f.panel.Traces[index]
	p := pen{Canvas: c, frame: f, groupStyle: f.chart.styleOf(trace.Group), weight: 1}
	for _, later := range f.panel.Traces[index+1:] {
		if (f.chart.Kind == Lines || f.chart.Kind == Series) && f.coincide(trace, later) {
			p.weight = min(p.weight+0.5, 2)
		}
	}
	switch f.chart.Kind {
	case Bars, Boxes:
		p.blocks(trace)
	case Lines:
		p.line(trace.Points, p.groupStyle.line(1.2+3.2*(p.weight-1)))
		p.markers(trace)
	case Scatter:
		p.scatter(trace)
	case Forest:
		p.markers(trace)
	case Rectangles:
		p.rectangles(trace)
	case Series:
		p.series(trace)
	case Heat:
	}
}

// coincide reports whether two traces would be drawn within a point of each other all along.
func (f *frame) coincide(a, b Trace) bool {
	return slices.EqualFunc(a.Points, b.Points, func(p, q Point) bool {
		gap := f.at(p.X, p.Y).Sub(f.at(q.X, q.Y))
		return gap.Dot(gap) < 1
	})
}

// slot is the share of a category that each group has, and offset the middle of one group's, from that of the category.
func (p pen) slot(group int) (slot, offset float64) {
	groups := float64(len(p.chart.Groups))
	slot = min(0.8/groups, 0.55)
	return slot, slot * (float64(group) - (groups-1)/2)
}

// blocks draws bars or boxes, side by side with those of the other groups.
func (p pen) blocks(trace Trace) {
	slot, offset := p.slot(trace.Group)
	for _, point := range trace.Points {
		x := p.inCategory(point.X, offset)
		from, to := p.inCategory(point.X, offset-0.44*slot), p.inCategory(point.X, offset+0.44*slot)
		breadth := p.at(to, p.y.low).Sub(p.at(from, p.y.low))
		halfCap := min(3, vg.Length(math.Hypot(float64(breadth.X), float64(breadth.Y)))/4)
		switch {
		case !drawable(point.Y, false):
		case p.chart.Kind == Bars:
			drawBlock(p.Canvas, between(p.at(from, 0), p.at(to, point.Y)), p.groupStyle, point.Unsettled)
			p.interval(x, point, halfCap, ink)
		default:
			p.interval(x, point, halfCap, p.colour)
			drawBlock(p.Canvas, between(p.at(from, point.Q1), p.at(to, point.Q3)), p.groupStyle, point.Unsettled)
			p.StrokeLines(stroke(ink, 1), []vg.Point{p.at(from, point.Y), p.at(to, point.Y)})
		}
		p.reference(x, point)
	}
}

// interval ends in a cap, or in an arrow where it goes on past the axis.
func (p pen) interval(x float64, point Point, halfCap vg.Length, colour color.RGBA) {
	if math.IsNaN(point.Low) || math.IsNaN(point.High) {
		return
	}
	along, across := vg.Point{Y: 1}, vg.Point{X: 1}
	if p.sideways {
		along, across = across, along
	}
	line := stroke(colour, 0.8)
	end := func(at, inwards vg.Point, open bool) {
		if open {
			base := at.Add(inwards.Scale(5))
			p.FillPolygon(colour, []vg.Point{at, base.Add(across.Scale(2.4)), base.Sub(across.Scale(2.4))})
		} else {
			p.StrokeLines(line, []vg.Point{at.Sub(across.Scale(halfCap)), at.Add(across.Scale(halfCap))})
		}
	}
	low, high := p.at(x, point.Low), p.at(x, point.High)
	p.StrokeLines(line, []vg.Point{low, high})
	end(low, along, p.passesBelow(point))
	end(high, along.Scale(-1), point.High > p.y.high)
}

func (p pen) reference(x float64, point Point) {
	if drawable(point.Reference, p.y.log) {
		drawCross(p.Canvas, p.at(x, point.Reference), p.colour)
	}
}

// line joins the points, with a gap wherever one cannot be drawn.
func (p pen) line(points []Point, style draw.LineStyle) {
	var stretch []vg.Point
	for i, point := range points {
		visible := drawable(point.Y, p.y.log)
		if visible {
			stretch = append(stretch, p.at(point.X, point.Y))
		}
		if len(stretch) > 0 && (!visible || i == len(points)-1) {
			if len(stretch) == 1 {
				stretch = []vg.Point{stretch[0].Sub(vg.Point{X: 0.5}), stretch[0].Add(vg.Point{X: 0.5})}
			}
			p.StrokeLines(style, stretch)
			stretch = nil
		}
	}
}

func (p pen) rectangles(trace Trace) {
	for _, point := range trace.Points {
		if drawable(point.Y, p.y.log) && drawable(point.YEnd, p.y.log) {
			drawRectangle(p.Canvas, between(p.at(point.X, point.Y), p.at(point.XEnd, point.YEnd)), p.colour)
		}
	}
}

// scatter draws dots where markers would cover each other.
func (p pen) scatter(trace Trace) {
	if len(trace.Points) <= 200 {
		p.markers(trace)
		return
	}
	half := vg.Point{X: 0.7, Y: 0.7}
	for _, point := range trace.Points {
		if drawable(point.Y, p.y.log) {
			middle := p.at(point.X, point.Y)
			p.FillPolygon(p.colour, corners(between(middle.Sub(half), middle.Add(half))))
		}
	}
}

func (p pen) markers(trace Trace) {
	_, offset := p.slot(trace.Group)
	for _, point := range trace.Points {
		x := point.X
		if p.chart.Kind == Forest {
			x = p.inCategory(x, offset)
		}
		p.reference(x, point)
		if drawable(point.Y, p.y.log) {
			p.interval(x, point, 2.5, p.colour)
			drawMarker(p.Canvas, p.at(x, point.Y), p.groupStyle, p.weight, point.Unsettled)
		}
	}
}

func (p pen) series(trace Trace) {
	kept := 0
	for kept < len(trace.Points) && trace.Points[kept].X < trace.Cut {
		kept++
	}
	p.line(trace.Points[:min(kept+1, len(trace.Points))], stroke(pale(p.colour), 1))
	if kept == len(trace.Points) {
		return
	}
	p.line(trace.Points[kept:], seriesLine(p.groupStyle, 1.1+3*(p.weight-1), trace.Points[kept].Unsettled))
	if last := trace.Points[len(trace.Points)-1]; drawable(last.Y, p.y.log) {
		drawSeriesEnd(p.Canvas, p.at(last.X, last.Y), p.groupStyle, last.Unsettled)
	}
	if kept > 0 {
		p.StrokeLines(cutLine(p.colour), []vg.Point{p.at(trace.Cut, p.y.low), p.at(trace.Cut, p.y.high)})
	}
}
