package chart

import (
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A frame is the place of one panel's data on the page, with its axes.
type frame struct {
	chart *Chart
	panel *Panel
	area  vg.Rectangle
	x, y  extent
	// sideways has x run down the left edge and y along the bottom. The top nameHeight of each row is then its name's.
	sideways   bool
	nameHeight vg.Length

	leftTicks, bottomTicks []tick
}

// across and up are the places on the page that lie at a share of the frame's width and height.
func (f *frame) across(share float64) vg.Length {
	return f.area.Min.X + vg.Length(share)*f.area.Size().X
}

func (f *frame) up(share float64) vg.Length { return f.area.Min.Y + vg.Length(share)*f.area.Size().Y }

// at is the place of a point. One beyond an axis is at its end.
func (f *frame) at(x, y float64) vg.Point {
	if f.sideways {
		return vg.Point{X: f.across(f.y.share(y)), Y: f.up(1 - f.x.share(x))}
	}
	return vg.Point{X: f.across(f.x.share(x)), Y: f.up(f.y.share(y))}
}

// inCategory is the x of a place in a category, given from -0.5 to 0.5. It leaves out the room that the name takes.
func (f *frame) inCategory(category, place float64) float64 {
	taken := float64(f.nameHeight/f.area.Size().Y) * (f.x.high - f.x.low)
	taken = min(taken, 0.9) // The name of one row in several is higher than a row.
	return category + taken/2 + place*(1-taken)
}

// between is the rectangle that has two points as its corners.
func between(a, b vg.Point) vg.Rectangle {
	return vg.Rectangle{Min: vg.Point{X: min(a.X, b.X), Y: min(a.Y, b.Y)}, Max: vg.Point{X: max(a.X, b.X), Y: max(a.Y, b.Y)}}
}

func (f *frame) bottomExtent() extent {
	if f.sideways {
		return f.y
	}
	return f.x
}

func (f *frame) leftLabels() (labels []label) {
	for _, t := range f.leftTicks {
		if t.label != "" {
			point := vg.Point{X: f.area.Min.X - tickGap, Y: f.up(f.y.share(t.value))}
			labels = append(labels, wrap(t.label, smallSize, unbounded).beside(point, flushRight))
		}
	}
	return apart(labels)
}

// bottomLabels may reach as far as left, and a little past the right edge.
func (f *frame) bottomLabels(left vg.Length) (labels []label) {
	for _, t := range f.bottomTicks {
		if t.label != "" {
			point := vg.Point{X: f.across(f.bottomExtent().share(t.value)), Y: f.area.Min.Y - tickGap}
			labels = append(labels, wrap(t.label, smallSize, unbounded).at(point, centred).within(left, f.area.Max.X+2*overhang))
		}
	}
	return apart(labels)
}

func (f *frame) columnLabels(n names) (labels []label) {
	for i, b := range n.blocks {
		point := vg.Point{X: f.across(f.x.share(float64(i * n.stride))), Y: f.area.Min.Y - tickGap}
		if n.upright {
			labels = append(labels, b.standing(point, flushRight))
		} else {
			labels = append(labels, b.at(point, centred))
		}
	}
	return labels
}

// rowLabels leaves out a name at either end that would reach past the frame, as one of thinned rows can.
func (f *frame) rowLabels(n names) (labels []label) {
	for i, b := range n.blocks {
		row := float64(i * n.stride)
		var l label
		switch {
		case f.nameHeight > 0:
			l = b.at(vg.Point{X: f.area.Min.X + labelGap, Y: f.at(row-0.5, f.y.low).Y - 2}, flushLeft)
		case f.sideways:
			l = b.beside(vg.Point{X: f.area.Min.X - tickGap, Y: f.at(row, f.y.low).Y}, flushRight)
		default:
			l = b.beside(vg.Point{X: f.area.Min.X - tickGap, Y: f.at(0, row).Y}, flushRight)
		}
		if l.box.Max.Y <= f.area.Max.Y+overhang && l.box.Min.Y >= f.area.Min.Y-overhang {
			labels = append(labels, l)
		}
	}
	return labels
}

// passesBelow reports whether a point's interval goes on past the axis by more than a line's width.
func (f *frame) passesBelow(point Point) bool {
	if f.y.log {
		return point.Low < f.y.low
	}
	return point.Low < f.y.low-(f.y.high-f.y.low)/200
}

func (f *frame) hasOpenInterval() bool {
	for point := range f.panel.Points() {
		if f.chart.Kind != Heat && (f.passesBelow(point) || point.High > f.y.high) && drawable(point.Y, f.y.log) {
			return true
		}
	}
	return false
}

func (f *frame) draw(c draw.Canvas) {
	if f.chart.Kind == Heat {
		f.drawCells(c)
		return
	}
	f.drawBackground(c)
	for t := range f.panel.Traces {
		f.drawTrace(c, t)
	}
	f.drawAxes(c)
}

// rule draws a line across the frame at a value of y. It breaks for the names inside rows.
func (f *frame) rule(c draw.Canvas, y float64, style draw.LineStyle) {
	if f.nameHeight == 0 {
		c.StrokeLines(style, []vg.Point{f.at(f.x.low, y), f.at(f.x.high, y)})
		return
	}
	for i := range f.chart.Categories {
		c.StrokeLines(style, []vg.Point{f.at(f.inCategory(float64(i), -0.5), y), f.at(f.inCategory(float64(i), 0.5), y)})
	}
}

func (f *frame) drawBackground(c draw.Canvas) {
	valueTicks := f.leftTicks
	if f.sideways {
		valueTicks = f.bottomTicks
		for row := 0.0; row < f.x.high; row += 2 {
			c.FillPolygon(stripe, corners(between(f.at(row-0.5, f.y.low), f.at(row+0.5, f.y.high))))
		}
	}
	if band := f.panel.Band; band != nil {
		c.FillPolygon(sand, corners(between(f.at(f.x.low, band[0]), f.at(f.x.high, band[1]))))
	}
	for _, t := range valueTicks {
		if t.label != "" && f.chart.Kind != Rectangles {
			f.rule(c, t.value, stroke(faint, 0.5))
		}
	}
	if neutral := f.panel.Neutral; neutral != nil && drawable(*neutral, f.y.log) {
		f.rule(c, *neutral, stroke(grey, 0.8, 3, 2))
	}
}

func (f *frame) drawAxes(c draw.Canvas) {
	line := stroke(grey, 0.6)
	corner := f.area.Min
	c.StrokeLines(line, []vg.Point{{X: corner.X, Y: f.area.Max.Y}, corner, {X: f.area.Max.X, Y: corner.Y}})
	length := func(t tick) vg.Length {
		if t.label == "" {
			return tickLength / 2
		}
		return tickLength
	}
	for _, t := range f.leftTicks {
		y := f.up(f.y.share(t.value))
		c.StrokeLine2(line, corner.X-length(t), y, corner.X, y)
	}
	for _, t := range f.bottomTicks {
		x := f.across(f.bottomExtent().share(t.value))
		c.StrokeLine2(line, x, corner.Y-length(t), x, corner.Y)
	}
}
