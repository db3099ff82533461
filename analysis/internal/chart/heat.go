package chart

import (
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// heatRamp falls steadily in lightness, so that it also reads in greyscale.
var heatRamp = []color.RGBA{
	{0xfb, 0xf3, 0xc4, 0xff}, {0x8f, 0xcf, 0xb4, 0xff}, {0x2f, 0x8a, 0xb8, 0xff}, {0x14, 0x2a, 0x68, 0xff},
}

func heatColour(share float64) color.RGBA {
	position := share * float64(len(heatRamp)-1)
	step := min(int(position), len(heatRamp)-2)
	return blend(heatRamp[step], heatRamp[step+1], position-float64(step))
}

// valueExtent is the range of the colours, which all panels share.
func (c *Chart) valueExtent() extent {
	if c.whole != nil {
		return c.whole.valueExtent()
	}
	e := newExtent(c.Panels[0].Log)
	for i := range c.Panels {
		for point := range c.Panels[i].Points() {
			e.include(point.Value)
		}
	}
	return e
}

// cellText has three digits, or all of a whole part, and a star if the metric never settles.
func cellText(point Point) string {
	text := shortExponent.Replace(strconv.FormatFloat(point.Value, 'g', 3, 64))
	if size := math.Abs(point.Value); size >= 100 && size < 1e7 {
		text = tickLabel(point.Value, 1)
	}
	if point.Unsettled {
		text += "*"
	}
	return text
}

// widthOfCells is what a heat map's panel needs to hold its numbers level, and 0 for another kind.
func (c *Chart) widthOfCells() vg.Length {
	if c.Kind != Heat {
		return 0
	}
	if c.numberWidth == 0 {
		for i := range c.Panels {
			for point := range c.Panels[i].Points() {
				c.numberWidth = max(c.numberWidth, widthOf(cellText(point), smallSize)+3)
			}
		}
	}
	return c.numberWidth * vg.Length(len(c.Categories))
}

func (c *Chart) numbersFitLevel(width vg.Length) bool { return c.widthOfCells() <= width }

// numbersFit reports whether the cells of a panel that wide can hold their numbers, level or upright.
func (c *Chart) numbersFit(width vg.Length) bool {
	return len(c.YCategories) <= maxRows && width/vg.Length(len(c.Categories)) > leading*smallSize
}

// cellHeight is what a cell of a panel that wide needs for its number.
func (c *Chart) cellHeight(width vg.Length) vg.Length {
	switch {
	case !c.numbersFit(width):
		return 0
	case c.numbersFitLevel(width):
		return 15
	}
	return c.numberWidth
}

func (f *frame) cellLabels() (labels []label) {
	width := f.area.Size().X
	if !f.chart.numbersFit(width) {
		return nil
	}
	values := f.chart.valueExtent()
	level := f.chart.numbersFitLevel(width)
	for point := range f.panel.Points() {
		if math.IsNaN(point.Value) {
			continue
		}
		text := wrap(cellText(point), smallSize, unbounded)
		l := text.standing(f.at(point.X, point.Y), centred)
		if level {
			l = text.beside(f.at(point.X, point.Y), centred)
		}
		if drawable(point.Value, values.log) && values.share(point.Value) > 0.58 {
			l.colour = white
		}
		labels = append(labels, l)
	}
	return labels
}

func (f *frame) drawCells(c draw.Canvas) {
	values := f.chart.valueExtent()
	bordered := f.chart.numbersFit(f.area.Size().X)
	for point := range f.panel.Points() {
		if !drawable(point.Value, values.log) {
			continue
		}
		cell := corners(between(f.at(point.X-0.5, point.Y-0.5), f.at(point.X+0.5, point.Y+0.5)))
		c.FillPolygon(heatColour(values.share(point.Value)), cell)
		if bordered {
			c.StrokeLines(stroke(white, 0.6), cell)
		}
	}
}

// placeColourBar puts a heat map's scale under top, and returns the height that it takes.
func (p *Page) placeColourBar(top, width vg.Length) vg.Length {
	values := p.chart.valueExtent()
	title := wrap(p.chart.ValueLabel, labelSize, width)
	p.add(title.at(vg.Point{X: margin, Y: top}, flushLeft))
	if values.low > values.high {
		return title.heightAnd(3)
	}
	const thickness, slices = 7, 64
	corner := vg.Point{X: margin + overhang, Y: top - title.heightAnd(2) - thickness}
	bar := frame{x: values, area: vg.Rectangle{Min: corner, Max: corner.Add(vg.Point{X: min(width-2*overhang, 200), Y: thickness})}}
	bar.bottomTicks = []tick{{values.low, cellText(Point{Value: values.low})}}
	if values.high-values.low > 1e-9*math.Abs(values.high) {
		bar.bottomTicks = fittingTicks(nil, values, bar.area.Size().X)
	}
	p.add(bar.bottomLabels(margin)...)
	p.keys = append(p.keys, func(c draw.Canvas) {
		for i := range slices {
			// Each slice runs to the end, so that no seam shows between two.
			from := vg.Point{X: bar.across(float64(i) / slices), Y: corner.Y}
			c.FillPolygon(heatColour((float64(i)+0.5)/slices), corners(between(from, bar.area.Max)))
		}
		bar.drawAxes(c)
	})
	return top - corner.Y + tickGap + leading*smallSize + 3
}
