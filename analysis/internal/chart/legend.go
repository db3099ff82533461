package chart

import (
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	legendGap vg.Length = 9
	// legendShare is the most that a legend on the right gets of the width, and wordShare the most if it would otherwise split a word.
	legendShare, wordShare = 0.3, 0.42
)

// keyWidth leaves room to see a line's dashes on both sides of its marker.
func (c *Chart) keyWidth() vg.Length {
	if c.hasPatterns() && (c.Kind == Lines || c.Kind == Series) {
		return 28
	}
	return 16
}

// A legendEntry is a text, and a key drawn around a point unless it is a heading.
type legendEntry struct {
	text string
	key  func(c draw.Canvas, at vg.Point)
}

// legendPlace keeps a heat map's colour bar, which lies level, above the panels where the right is asked for.
func (c *Chart) legendPlace() LegendPlace {
	if c.Legend == "" || c.Legend == Right && c.Kind == Heat {
		return Top
	}
	return c.Legend
}

// indent is the room before an entry's text.
func (c *Chart) indent(entry legendEntry) vg.Length {
	if entry.key == nil {
		return 0
	}
	return c.keyWidth() + 3
}

// legendColumn is the width of the legend as one column, on a page that has that much inside its margins.
func (c *Chart) legendColumn(inner vg.Length) (width vg.Length) {
	most := max(legendShare*inner, c.keyWidth()+3*labelSize)
	for _, entry := range c.legendEntries() {
		text := wrap(entry.text, labelSize, most-c.indent(entry))
		if text.split {
			text = wrap(entry.text, labelSize, max(most, wordShare*inner)-c.indent(entry))
		}
		width = max(width, c.indent(entry)+text.width+0.01)
	}
	return width
}

// placeLegend lays the entries out in rows from a top left corner, and returns their height.
func (p *Page) placeLegend(origin vg.Point, width vg.Length) (height vg.Length) {
	c := p.chart
	if c.Kind == Heat {
		height = p.placeColourBar(origin.Y, width)
	}
	var x, row vg.Length
	for _, entry := range c.legendEntries() {
		indent := c.indent(entry)
		text := wrap(entry.text, labelSize, width-indent)
		if x > 0 && (x+indent+text.width > width || c.legendPlace() == Right) {
			height += row
			x, row = 0, 0
		}
		corner := origin.Add(vg.Point{X: x, Y: -height})
		p.add(text.at(corner.Add(vg.Point{X: indent}), flushLeft))
		if entry.key != nil {
			middle := corner.Add(vg.Point{X: c.keyWidth() / 2, Y: -leading * labelSize / 2})
			p.keys = append(p.keys, func(dc draw.Canvas) { entry.key(dc, middle) })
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
		neutral := groupStyle{colour: grey, shape: markerShapes[0]}
		if c.hasPatterns() {
			neutral.pattern = &pattern{}
		}
		add("never settles", func(dc draw.Canvas, at vg.Point) { c.drawKey(dc, at, neutral, true) })
	}
	if c.hasPoint(func(t Trace, p Point) bool { return c.Kind == Series && p.X < t.Cut }) {
		add("warm-up cut", func(dc draw.Canvas, at vg.Point) {
			dc.StrokeLine2(stroke(pale(grey), 1), at.X-c.keyWidth()/2, at.Y, at.X+5, at.Y)
			dc.StrokeLine2(cutLine(grey), at.X+5, at.Y-5, at.X+5, at.Y+5)
		})
	}
	if c.hasPoint(func(_ Trace, p Point) bool { return !math.IsNaN(p.Reference) }) {
		add(c.ReferenceLabel, func(dc draw.Canvas, at vg.Point) { drawCross(dc, at.Add(vg.Point{X: 4}), grey) })
	}
	if c.BandLabel != "" {
		add(c.BandLabel, func(dc draw.Canvas, at vg.Point) { drawBlock(dc, swatch(at), groupStyle{colour: sand}, false) })
	}
	return entries
}

func swatch(at vg.Point) vg.Rectangle {
	return between(at.Sub(vg.Point{X: 5, Y: 4}), at.Add(vg.Point{X: 8, Y: 4}))
}

func (c *Chart) drawKey(dc draw.Canvas, at vg.Point, l groupStyle, unsettled bool) {
	half := c.keyWidth() / 2
	switch c.Kind {
	case Bars, Boxes, Heat:
		drawBlock(dc, swatch(at), l, unsettled)
	case Rectangles:
		drawRectangle(dc, swatch(at), l.colour)
	case Lines:
		dc.StrokeLine2(l.line(1.2), at.X-half, at.Y, at.X+half, at.Y)
		drawMarker(dc, at, l, 1, unsettled)
	case Scatter, Forest:
		drawMarker(dc, at.Add(vg.Point{X: 4}), l, 1, unsettled)
	case Series:
		dc.StrokeLine2(seriesLine(l, 1.3, unsettled), at.X-half, at.Y, at.X+half, at.Y)
		drawSeriesEnd(dc, at.Add(vg.Point{X: half - 3}), l, unsettled)
	}
}
