package chart

import (
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	keyWidth     vg.Length = 18
	legendGap    vg.Length = 10
	legendHeight vg.Length = 13 // of one row
)

// A legendEntry is a label, and a key drawn around a point unless it is a heading.
type legendEntry struct {
	label  string
	key    func(c draw.Canvas, at vg.Point)
	offset vg.Point // from the legend's top left corner
}

// legend lays the entries out in rows of that width. It stands above the panels, so it never covers data.
func (c *Chart) legend(width vg.Length) (entries []legendEntry, height vg.Length) {
	entries = c.legendEntries()
	var x vg.Length
	for i := range entries {
		needed := textStyle(labelSize, ink).Width(entries[i].label)
		if entries[i].key != nil {
			needed += keyWidth + 3
		}
		if i == 0 || x+needed > width {
			x, height = 0, height+legendHeight
		}
		entries[i].offset = vg.Point{X: x, Y: legendHeight/2 - height}
		x += needed + legendGap
	}
	return entries, height
}

func (c *Chart) legendEntries() []legendEntry {
	var entries []legendEntry
	add := func(label string, key func(draw.Canvas, vg.Point)) {
		entries = append(entries, legendEntry{label: printable(label, 50), key: key})
	}
	if c.Kind == Heat {
		return c.heatLegend()
	}
	if c.GroupTitle != "" {
		add(c.GroupTitle+":", nil)
		for group, name := range c.Groups {
			add(name, func(dc draw.Canvas, at vg.Point) { c.drawKey(dc, at, group, false) })
		}
	}
	if c.hasPoint(func(_ Trace, p Point) bool { return p.Unsettled }) {
		add("never settles", func(dc draw.Canvas, at vg.Point) { c.drawKey(dc, at, 0, true) })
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
	return entries
}

// drawKey draws a group's key, or in grey the key for scenarios that never settle.
func (c *Chart) drawKey(dc draw.Canvas, at vg.Point, group int, unsettled bool) {
	colour := groupColour(group, len(c.Groups))
	if unsettled {
		colour = grey
	}
	switch c.Kind {
	case Bars, Boxes, Rectangles, Heat:
		drawBlock(dc, vg.Rectangle{Min: at.Sub(vg.Point{X: 5, Y: 4}), Max: at.Add(vg.Point{X: 8, Y: 4})}, colour, unsettled)
	case Lines:
		dc.StrokeLine2(stroke(colour, 1.2), at.X-keyWidth/2, at.Y, at.X+keyWidth/2, at.Y)
		drawMarker(dc, at, group, colour, unsettled)
	case Scatter, Forest:
		drawMarker(dc, at.Add(vg.Point{X: 4}), group, colour, unsettled)
	case Series:
		dc.StrokeLine2(seriesLine(colour, unsettled), at.X-keyWidth/2, at.Y, at.X+keyWidth/2, at.Y)
	}
}

func drawLegend(c draw.Canvas, corner vg.Point, entries []legendEntry) {
	style := textStyle(labelSize, ink)
	style.YAlign = draw.YCenter
	for _, entry := range entries {
		at := corner.Add(entry.offset)
		if entry.key != nil {
			entry.key(c, at.Add(vg.Point{X: keyWidth / 2}))
			at.X += keyWidth + 3
		}
		c.FillText(style, at, entry.label)
	}
}
