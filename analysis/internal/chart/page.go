package chart

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	margin vg.Length = 6
	// leastFixedHeight is as low as a panel's data get on a page whose height is given.
	leastFixedHeight vg.Length = 36
)

// A Page is a chart laid out, ready to be written in any format: from the top its title, its panels with their legend, and its note.
// Its top left corner is at (0, 0), so heights on it are negative.
type Page struct {
	chart  *Chart
	grid   *grid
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

// LayOut places all of the chart, which must have a panel. The page is taller than the chart's Height only if nothing else fits.
func (c *Chart) LayOut() *Page {
	p := c.layOut(0)
	wanted := vg.Length(c.Height) * vg.Inch
	// A new height can wrap the axes' titles anew, which changes what is left for the data. The later tries only shrink them.
	for try := 0; wanted > 0 && try < 6; try++ {
		spare := wanted - p.size.Y
		if spare >= 0 && (spare < 0.5 || try > 2) {
			break
		}
		rows := vg.Length(len(p.grid.bands()))
		p = c.layOut(max(p.grid.data.Y+(spare-0.01)/rows, leastFixedHeight))
	}
	if p.size.Y <= wanted {
		p.size.Y = wanted
	} else {
		p.size.Y = vg.Length(math.Ceil(float64(p.size.Y)))
	}
	return p
}

// layOut gives each panel's data that height, or with 0 one that suits the page.
func (c *Chart) layOut(dataHeight vg.Length) *Page {
	columns := min(max(c.Columns, 1), len(c.Panels))
	p := &Page{chart: c, size: vg.Point{X: c.width(columns)}}
	inner := p.size.X - 2*margin

	title := balanced(c.Title, titleSize, inner)
	p.add(title.at(vg.Point{X: margin, Y: -margin}, flushLeft))
	top := p.placePanelsAndLegend(-margin-title.heightAnd(5), columns, dataHeight)

	var text string
	if !c.NoNote {
		text = p.Note()
	}
	note := wrapProse(text, smallSize, inner).at(vg.Point{X: margin, Y: top}, flushLeft)
	note.colour = grey
	p.add(note)
	p.prose = title.heightAnd(5) + note.height()
	p.size.Y = margin - top + note.height()
	return p
}

// placePanelsAndLegend returns the height at which they end.
func (p *Page) placePanelsAndLegend(top vg.Length, columns int, dataHeight vg.Length) vg.Length {
	c := p.chart
	inner := p.size.X - 2*margin
	// above and below are the legend's height where it is there, and beside its width with its gap.
	var above, below, beside vg.Length
	end := top
	switch c.legendPlace() {
	case Top:
		above = p.placeLegend(vg.Point{X: margin, Y: top}, inner)
	case Bottom:
		scratch := &Page{chart: c}
		below = scratch.placeLegend(vg.Point{}, inner)
	case Right:
		if width := c.legendColumn(inner); width > 0 {
			beside = width + legendGap
			end = top - p.placeLegend(vg.Point{X: margin + inner - width, Y: top}, width)
		}
	case NoLegend:
	}
	p.grid = c.newGrid(inner-beside, columns, dataHeight)
	p.grid.grow(p.size.X-beside, above+below+2*margin)
	end = min(end, p.placePanels(p.grid, top-above))
	if below > 0 {
		p.placeLegend(vg.Point{X: margin, Y: end}, inner)
	}
	return end - below
}

// Note is the text that goes under the panels, even if the page leaves it out.
func (p *Page) Note() string { return strings.TrimSpace(p.chart.Note + p.remarks()) }

// Sheets lays the chart out for paper, which has that many inches inside its margins.
// If it is too large it is made narrower, and its rows of panels are shared among several pages.
func (p *Page) Sheets(width, height float64) []*Page {
	room := vg.Point{X: vg.Length(width) * vg.Inch, Y: vg.Length(height) * vg.Inch}
	if p.size.X <= room.X && p.size.Y <= room.Y {
		return []*Page{p}
	}
	whole := *p.chart
	whole.Width = min(width, float64(p.size.X/vg.Inch))
	whole.Height = 0
	tall := whole.LayOut()
	rowHeight := tall.grid.height() / vg.Length(len(tall.grid.bands()))
	// The last row of each sheet gains a title for its x axis.
	overhead := tall.size.Y - tall.grid.height() + 2*leading*labelSize
	rows := max(1, int((room.Y-overhead)/rowHeight))
	var sheets []*Page
	for panels := range slices.Chunk(whole.Panels, rows*tall.grid.columns) {
		part := whole
		part.whole = &whole
		part.Panels = panels
		part.Columns = tall.grid.columns
		isLast := (len(sheets)+1)*rows*tall.grid.columns >= len(whole.Panels)
		part.NoNote = whole.NoNote || !isLast
		sheets = append(sheets, part.layOut(tall.grid.data.Y))
	}
	return sheets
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
	if p.chart.Style == Greyscale {
		c = draw.New(greyCanvas{canvas})
	}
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
