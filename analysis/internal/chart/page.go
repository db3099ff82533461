package chart

import (
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const margin vg.Length = 6

// A Page is a chart laid out, ready to be written in any format: from the top its title, legend, panels and note.
// Its top left corner is at (0, 0), so heights on it are negative.
type Page struct {
	chart  *Chart
	size   vg.Point
	labels []label
	keys   []func(draw.Canvas)
	frames []frame
	// prose is the height that the title and note take.
	prose vg.Length
}

// width is the chart's own, or one that suits its columns.
func (c *Chart) width(columns int) vg.Length {
	if c.Width > 0 {
		return vg.Length(c.Width) * vg.Inch
	}
	column := max(3.2*vg.Inch, 1.5*c.widthOfCells())
	return min(max(5.5*vg.Inch, column*vg.Length(columns)), 20*vg.Inch)
}

// LayOut places all of the chart, which must have a panel.
func (c *Chart) LayOut() *Page {
	columns := min(max(c.Columns, 1), len(c.Panels))
	p := &Page{chart: c, size: vg.Point{X: c.width(columns)}}
	inner := p.size.X - 2*margin

	title := balanced(c.Title, titleSize, inner)
	p.add(title.at(vg.Point{X: margin, Y: -margin}, flushLeft))
	top := -margin - title.heightAnd(5)

	legend := p.placeLegend(top, inner)
	g := c.newGrid(inner, columns)
	g.grow(p.size.X, legend+2*margin)
	top = p.placePanels(g, top-legend)

	note := wrapProse(c.Note+p.remarks(), smallSize, inner).at(vg.Point{X: margin, Y: top}, flushLeft)
	note.colour = grey
	p.add(note)
	p.prose = title.heightAnd(5) + note.height()
	p.size.Y = vg.Length(math.Ceil(float64(margin - top + note.height())))
	return p
}

func (p *Page) add(labels ...label) {
	for _, l := range labels {
		if len(l.lines) > 0 {
			p.labels = append(p.labels, l)
		}
	}
}

// remarks are sentences for the note on what the layout could not show in the usual way.
func (p *Page) remarks() (text string) {
	open, blank := false, false
	for _, f := range p.frames {
		open = open || f.hasOpenInterval()
		blank = blank || p.chart.Kind == Heat && !p.chart.numbersFit(f.area.Size().X)
	}
	if open {
		text += " An arrow marks an interval that goes on past the axis."
	}
	if blank {
		text += " The cells are too small for their numbers, which are in the figure's CSV file."
	}
	return text
}

// placePanels returns the height at which they end.
func (p *Page) placePanels(g *grid, top vg.Length) vg.Length {
	for row, b := range g.bands() {
		left := margin
		for column := 0; column < g.columns && row*g.columns+column < len(g.texts); column++ {
			corner := vg.Point{X: left + g.gutters[column], Y: top - b.above() - g.data.Y}
			p.placePanel(g, row*g.columns+column, vg.Rectangle{Min: corner, Max: corner.Add(g.data)}, b)
			left = corner.X + g.data.X + columnGap
		}
		top -= b.above() + g.data.Y + b.below
	}
	return top
}

func (p *Page) placePanel(g *grid, panel int, area vg.Rectangle, b band) {
	c := p.chart
	texts := g.texts[panel]
	f := frame{chart: c, panel: &c.Panels[panel], area: area, x: g.x, y: g.y[panel], sideways: g.sideways, nameHeight: g.nameHeight()}
	if c.Kind == Heat {
		f.y = extent{low: -0.5, high: float64(len(c.YCategories)) - 0.5}
	}
	left := area.Min.X - g.gutters[panel%g.columns]
	middle := area.Min.Add(area.Size().Scale(0.5))
	above := area.Max.Y + overhang
	p.add(
		texts.heading.at(vg.Point{X: middle.X, Y: above + b.captions + texts.heading.height()}, centred),
		texts.caption.at(vg.Point{X: left, Y: above + texts.caption.height()}, flushLeft),
		texts.side.standing(vg.Point{X: left + texts.side.height()/2, Y: middle.Y}, centred),
		texts.foot.at(vg.Point{X: middle.X, Y: area.Min.Y - g.labelsDepth()}, centred),
	)
	if !texts.sharesEdge || g.namesInside {
		p.add(f.rowLabels(g.rows)...)
	}
	if !g.hasRows() {
		f.leftTicks = f.y.ticks(min(mostSteps, max(2, float64(area.Size().Y/16))))
	}
	if !texts.sharesEdge {
		p.add(f.leftLabels()...)
	}
	switch {
	case g.sideways:
		f.bottomTicks = fittingTicks(nil, f.y, area.Size().X)
	case len(c.Categories) == 0:
		f.bottomTicks = fittingTicks(c.levelTicks(f.x), f.x, area.Size().X)
	}
	p.add(f.bottomLabels(left)...)
	p.add(f.columnLabels(g.under)...)
	if c.Kind == Heat {
		p.add(f.cellLabels()...)
	}
	p.frames = append(p.frames, f)
}

func (p *Page) draw(canvas vg.CanvasSizer) {
	c := draw.New(canvas)
	c.FillPolygon(white, corners(c.Rectangle))
	c.Push()
	defer c.Pop()
	c.Translate(vg.Point{Y: p.size.Y})
	for _, key := range p.keys {
		key(c)
	}
	for i := range p.frames {
		p.frames[i].draw(c)
	}
	for _, l := range p.labels {
		l.draw(canvas)
	}
}
