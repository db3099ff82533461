package chart

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// traces is the plotter of a panel's data.
type traces struct {
	chart *Chart
	panel *Panel
}

// Plot implements plot.Plotter.
func (t traces) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	toX, toY = placer(&p.X, len(t.chart.Categories) == 0 && t.chart.xExtent().log, toX), placer(&p.Y, t.panel.Log, toY)
	for _, trace := range t.panel.Traces {
		pen := pen{Canvas: c, toX: toX, toY: toY, log: t.panel.Log, colour: groupColour(trace.Group, len(t.chart.Groups))}
		switch t.chart.Kind {
		case Bars, Boxes:
			pen.blocks(trace, len(t.chart.Groups), t.chart.Kind)
		case Lines:
			pen.line(trace.Points, stroke(pen.colour, 1.2))
			pen.markers(trace)
		case Scatter:
			pen.scatter(trace)
		case Rectangles:
			pen.rectangles(trace)
		case Series:
			pen.series(trace)
		case Heat, Forest:
		}
	}
}

// A pen draws one trace.
type pen struct {
	draw.Canvas
	toX, toY func(float64) vg.Length
	log      bool
	colour   color.RGBA
}

func (p pen) at(point Point) vg.Point { return vg.Point{X: p.toX(point.X), Y: p.toY(point.Y)} }

// blocks draws bars or boxes, side by side with those of the other groups.
func (p pen) blocks(trace Trace, groups int, kind Kind) {
	slot := min(0.8/float64(groups), 0.45)
	for _, point := range trace.Points {
		centre := point.X + slot*(float64(trace.Group)-float64(groups-1)/2)
		x, half := p.toX(centre), (p.toX(centre+slot/2)-p.toX(centre))*0.88
		block := func(from, to float64, colour color.RGBA) {
			r := vg.Rectangle{Min: vg.Point{X: x - half, Y: p.toY(min(from, to))}, Max: vg.Point{X: x + half, Y: p.toY(max(from, to))}}
			drawBlock(p.Canvas, r, colour, point.Unsettled)
		}
		switch {
		case !drawable(point.Y, false):
		case kind == Bars:
			block(0, point.Y, p.colour)
			p.interval(x, point, min(half/2, 3), ink)
		default:
			p.interval(x, point, min(half/2, 3), p.colour)
			block(point.Q1, point.Q3, p.colour)
			p.StrokeLine2(stroke(ink, 1), x-half, p.toY(point.Y), x+half, p.toY(point.Y))
		}
		p.reference(x, point)
	}
}

func (p pen) interval(x vg.Length, point Point, halfCap vg.Length, colour color.RGBA) {
	if !math.IsNaN(point.Low) && !math.IsNaN(point.High) {
		drawWhisker(p.Canvas, x, p.toY(point.Low), p.toY(point.High), halfCap, colour)
	}
}

func (p pen) reference(x vg.Length, point Point) {
	if drawable(point.Reference, p.log) {
		drawCross(p.Canvas, vg.Point{X: x, Y: p.toY(point.Reference)}, p.colour)
	}
}

// line joins the points, with a gap wherever one cannot be drawn.
func (p pen) line(points []Point, style draw.LineStyle) {
	var stretch []vg.Point
	for i, point := range points {
		visible := drawable(point.Y, p.log)
		if visible {
			stretch = append(stretch, p.at(point))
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
		if drawable(point.Y, p.log) && drawable(point.YEnd, p.log) {
			outline := corners(vg.Rectangle{Min: p.at(point), Max: p.at(Point{X: point.XEnd, Y: point.YEnd})})
			p.FillPolygon(blend(p.colour, white, 0.45), outline)
			p.StrokeLines(stroke(p.colour, 0.4), outline)
		}
	}
}

// scatter draws dots where markers would cover each other.
func (p pen) scatter(trace Trace) {
	if len(trace.Points) <= 200 {
		p.markers(trace)
		return
	}
	for _, point := range trace.Points {
		if half := (vg.Point{X: 0.7, Y: 0.7}); drawable(point.Y, p.log) {
			p.FillPolygon(p.colour, corners(vg.Rectangle{Min: p.at(point).Sub(half), Max: p.at(point).Add(half)}))
		}
	}
}

func (p pen) markers(trace Trace) {
	for _, point := range trace.Points {
		p.reference(p.toX(point.X), point)
		if drawable(point.Y, p.log) {
			p.interval(p.toX(point.X), point, 3.5, p.colour)
			drawMarker(p.Canvas, p.at(point), trace.Group, p.colour, point.Unsettled)
		}
	}
}

func (p pen) series(trace Trace) {
	kept := 0
	for kept < len(trace.Points) && trace.Points[kept].X < trace.Cut {
		kept++
	}
	p.line(trace.Points[:min(kept+1, len(trace.Points))], stroke(pale(p.colour), 1))
	if kept < len(trace.Points) {
		p.line(trace.Points[kept:], seriesLine(p.colour, trace.Points[kept].Unsettled))
		if kept > 0 {
			p.StrokeLine2(cutLine(p.colour), p.toX(trace.Cut), p.Min.Y, p.toX(trace.Cut), p.Max.Y)
		}
	}
}
