package chart

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// These draw one mark each, for the panels and the legend alike.

func corners(r vg.Rectangle) []vg.Point {
	return []vg.Point{r.Min, {X: r.Max.X, Y: r.Min.Y}, r.Max, {X: r.Min.X, Y: r.Max.Y}, r.Min}
}

// drawBlock fills a bar or box. If its metric never settles it gets thin white stripes, which leave most of the colour.
func drawBlock(c draw.Canvas, r vg.Rectangle, style groupStyle, unsettled bool) {
	c.FillPolygon(style.colour, corners(r))
	if style.pattern != nil {
		drawHatch(c, r, style.pattern.hatch)
	}
	size := r.Size()
	for offset := -size.X; unsettled && offset < size.Y; offset += 4.5 {
		from, to := max(0, -offset), min(size.X, size.Y-offset)
		c.StrokeLine2(stroke(white, 0.6), r.Min.X+from, r.Min.Y+offset+from, r.Min.X+to, r.Min.Y+offset+to)
	}
	if style.pattern != nil {
		c.StrokeLines(stroke(ink, 0.4), corners(r))
	} else if unsettled {
		c.StrokeLines(stroke(style.colour, 0.6), corners(r))
	}
}

func drawHatch(c draw.Canvas, r vg.Rectangle, space vg.Point) {
	line := stroke(white, 0.7)
	for x := r.Min.X + space.X/2; space.X > 0 && x < r.Max.X; x += space.X {
		c.StrokeLine2(line, x, r.Min.Y, x, r.Max.Y)
	}
	for y := r.Min.Y + space.Y/2; space.Y > 0 && y < r.Max.Y; y += space.Y {
		c.StrokeLine2(line, r.Min.X, y, r.Max.X, y)
	}
}

func drawRectangle(c draw.Canvas, r vg.Rectangle, colour color.RGBA) {
	c.FillPolygon(blend(colour, white, 0.4), corners(r))
	c.StrokeLines(stroke(blend(colour, ink, 0.3), 0.3), corners(r))
}

// A markerShape is a regular polygon, so that groups also differ in greyscale.
type markerShape struct {
	sides        int
	turn, radius float64
}

var markerShapes = []markerShape{
	{24, 0, 3}, {4, 0.125, 3.8}, {3, 0.25, 4.4}, {4, 0, 3.9}, {3, 0.75, 4.4}, {5, 0.25, 3.5}, {3, 0, 4.4}, {3, 0.5, 4.4},
}

func (s markerShape) outline(at vg.Point, scale vg.Length) []vg.Point {
	outline := make([]vg.Point, s.sides)
	for i := range outline {
		sin, cos := math.Sincos(2 * math.Pi * (s.turn + float64(i)/float64(s.sides)))
		outline[i] = at.Add(vg.Point{X: vg.Length(s.radius * cos), Y: vg.Length(s.radius * sin)}.Scale(scale))
	}
	return outline
}

// drawMarker gives the marker a white centre if its metric never settles.
func drawMarker(c draw.Canvas, at vg.Point, l groupStyle, scale vg.Length, unsettled bool) {
	c.FillPolygon(l.colour, l.shape.outline(at, scale))
	if unsettled {
		c.FillPolygon(white, l.shape.outline(at, 0.48*scale))
	}
}

func drawCross(c draw.Canvas, at vg.Point, colour color.RGBA) {
	const arm = 2.6
	for _, line := range []draw.LineStyle{stroke(white, 2), stroke(blend(colour, ink, 0.35), 1)} {
		c.StrokeLine2(line, at.X-arm, at.Y-arm, at.X+arm, at.Y+arm)
		c.StrokeLine2(line, at.X-arm, at.Y+arm, at.X+arm, at.Y-arm)
	}
}

// seriesLine is dashed if its metric never settles, unless dashes stand for groups.
func seriesLine(style groupStyle, width vg.Length, unsettled bool) draw.LineStyle {
	if unsettled && style.pattern == nil {
		return stroke(style.colour, width, 4, 1.2)
	}
	return style.line(width)
}

// drawSeriesEnd marks a series that never settles where dashes cannot.
func drawSeriesEnd(c draw.Canvas, at vg.Point, style groupStyle, unsettled bool) {
	if unsettled && style.pattern != nil {
		drawMarker(c, at, groupStyle{colour: style.colour, shape: markerShapes[0]}, 1, true)
	}
}

func cutLine(colour color.RGBA) draw.LineStyle { return stroke(colour, 0.9, 1, 1.8) }
