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

// drawBlock fills a bar or box, or hatches it if its scenario never settles.
func drawBlock(c draw.Canvas, r vg.Rectangle, colour color.RGBA, unsettled bool) {
	if !unsettled {
		c.FillPolygon(colour, corners(r))
		return
	}
	c.FillPolygon(blend(colour, white, 0.8), corners(r))
	size := r.Size()
	for offset := -size.X; offset < size.Y; offset += 3.5 {
		from, to := max(0, -offset), min(size.X, size.Y-offset)
		c.StrokeLine2(stroke(colour, 0.8), r.Min.X+from, r.Min.Y+offset+from, r.Min.X+to, r.Min.Y+offset+to)
	}
	c.StrokeLines(stroke(colour, 0.6), corners(r))
}

// markerShapes are regular polygons, so that groups also differ in greyscale.
var markerShapes = []struct {
	sides        int
	turn, radius float64
}{{24, 0, 2.7}, {4, 0.125, 3.3}, {3, 0.25, 3.6}, {4, 0, 3.4}, {3, 0.75, 3.6}, {5, 0.25, 3.1}, {3, 0, 3.6}, {3, 0.5, 3.6}}

// drawMarker leaves the marker open if its scenario never settles.
func drawMarker(c draw.Canvas, at vg.Point, group int, colour color.RGBA, unsettled bool) {
	shape := markerShapes[group%len(markerShapes)]
	outline := make([]vg.Point, shape.sides+2)
	for i := range outline {
		sin, cos := math.Sincos(2 * math.Pi * (shape.turn + float64(i)/float64(shape.sides)))
		outline[i] = at.Add(vg.Point{X: vg.Length(shape.radius * cos), Y: vg.Length(shape.radius * sin)})
	}
	fill := colour
	if unsettled {
		fill = white
	}
	c.FillPolygon(fill, outline)
	c.StrokeLines(stroke(colour, 0.9), outline)
}

func drawCross(c draw.Canvas, at vg.Point, colour color.RGBA) {
	const arm = 2.6
	for _, line := range []draw.LineStyle{stroke(white, 2), stroke(blend(colour, ink, 0.35), 1)} {
		c.StrokeLine2(line, at.X-arm, at.Y-arm, at.X+arm, at.Y+arm)
		c.StrokeLine2(line, at.X-arm, at.Y+arm, at.X+arm, at.Y-arm)
	}
}

func drawWhisker(c draw.Canvas, x, low, high, halfCap vg.Length, colour color.RGBA) {
	line := stroke(colour, 0.7)
	c.StrokeLine2(line, x, low, x, high)
	c.StrokeLine2(line, x-halfCap, low, x+halfCap, low)
	c.StrokeLine2(line, x-halfCap, high, x+halfCap, high)
}

func seriesLine(colour color.RGBA, unsettled bool) draw.LineStyle {
	if unsettled {
		return stroke(colour, 1, 2.5, 1.2)
	}
	return stroke(colour, 1)
}

func cutLine(colour color.RGBA) draw.LineStyle { return stroke(colour, 0.9, 1, 1.8) }
