package chart

import (
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	keyWidth  vg.Length = 16
	legendGap vg.Length = 9
)

// A legendEntry is a text, and a key drawn around a point unless it is a heading.
type legendEntry struct {
	text string
	key  func(c draw.Canvas, at vg.Point)
}

// placeLegend lays the entries out in rows under top, where they cover no data, and returns their height.
func (p *Page) placeLegend(top, width vg.Length) (height vg.Length) {
	if p.chart.Kind == Heat {
		height = p.placeColourBar(top, width)
	}
	var x, row vg.Length
	for _, entry := range p.chart.legendEntries() {
		var indent vg.Length
		if entry.key != nil {
			indent = keyWidth + 3
		}
		text := wrap(entry.text, labelSize, width-indent)
		if x > 0 && x+indent+text.width > width {
			height += row
			x, row = 0, 0
		}
		corner := vg.Point{X: margin + x, Y: top - height}
		p.add(text.at(corner.Add(vg.Point{X: indent}), flushLeft))
		if entry.key != nil {
			middle := corner.Add(vg.Point{X: keyWidth / 2, Y: -leading * labelSize / 2})
			p.keys = append(p.keys, func(c draw.Canvas) { entry.key(c, middle) })
		}
		x += indent + text.width + legendGap
		row = max(row, text.height()+2, leading*labelSize+2)
	}
	if row > 0 {
		height += row + 2
	}
	return height
}

func (c *Chart) legendEntries() (entries []legendEntry) {
	add := func(text string, key func(draw.Canvas, vg.Point)) { entries = append(entries, legendEntry{text, key}) }
	unsettled := c.hasPoint(func(_ Trace, p Point) bool { return p.Unsettled })
	if c.Kind == Heat {
		if unsettled {
			add("* never settles", nil)
		}
		return entries
	}
	if c.GroupTitle != "" {
		add(c.GroupTitle+":", nil)
	}
	for group, name := range c.Groups {
		if c.GroupTitle != "" || name != "" {
			add(name, func(dc draw.Canvas, at vg.Point) { c.drawKey(dc, at, c.styleOf(group), false) })
		}
	}
	if unsettled {
		add("never settles", func(dc draw.Canvas, at vg.Point) { c.drawKey(dc, at, groupStyle{grey, markerShapes[0]}, true) })
	}
	if c.hasPoint(func(t Trace, p Point) bool { return c.Kind == Series && p.X < t.Cut }) {
		add("warm-up cut", func(dc draw.Canvas, at vg.Point) {
			dc.StrokeLine2(stroke(pale(grey), 1), at.X-keyWidth/2, at.Y, at.X+5, at.Y)
			dc.StrokeLine2(cutLine(grey), at.X+5, at.Y-5, at.X+5, at.Y+5)
		})
	}
	if c.hasPoint(func(_ Trace, p Point) bool { return !math.IsNaN(p.Reference) }) {
		add(c.ReferenceLabel, func(dc draw.Canvas, at vg.Point) { drawCross(dc, at.Add(vg.Point{X: 4}), grey) })
	}
	if c.BandLabel != "" {
		add(c.BandLabel, func(dc draw.Canvas, at vg.Point) { drawBlock(dc, swatch(at), sand, false) })
	}
	return entries
}

func swatch(at vg.Point) vg.Rectangle {
	return between(at.Sub(vg.Point{X: 5, Y: 4}), at.Add(vg.Point{X: 8, Y: 4}))
}

func (c *Chart) drawKey(dc draw.Canvas, at vg.Point, l groupStyle, unsettled bool) {
	switch c.Kind {
	case Bars, Boxes, Heat:
		drawBlock(dc, swatch(at), l.colour, unsettled)
	case Rectangles:
		drawRectangle(dc, swatch(at), l.colour)
	case Lines:
		dc.StrokeLine2(stroke(l.colour, 1.2), at.X-keyWidth/2, at.Y, at.X+keyWidth/2, at.Y)
		drawMarker(dc, at, l, 1, unsettled)
	case Scatter, Forest:
		drawMarker(dc, at.Add(vg.Point{X: 4}), l, 1, unsettled)
	case Series:
		dc.StrokeLine2(seriesLine(l.colour, 1.3, unsettled), at.X-keyWidth/2, at.Y, at.X+keyWidth/2, at.Y)
	}
}
