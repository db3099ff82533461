package chart

import (
	"cmp"
	"slices"

	"gonum.org/v1/plot/vg"
)

const (
	columnGap vg.Length = 12
	rowGap    vg.Length = 8
	// overhang is beside and above the data, for the labels of ticks at the ends.
	overhang vg.Length = 5
	// leastWidth and leastHeight are those of a panel's data.
	leastWidth, leastHeight vg.Length = 80, 110
	// dataShare is the least that the data get of the figure without its title and note.
	dataShare = 0.52
	// namesShare is the most that rows' names get of the width.
	namesShare = 0.27
)

// A grid is the sizes of the panels' parts, for some number of columns. All panels' data have one size.
type grid struct {
	chart   *Chart
	columns int
	// dataHeight, unless it is 0, is the height that each panel's data are to have.
	dataHeight vg.Length
	// x and y are the axes' ranges, the second for each panel.
	x extent
	y []extent
	// sideways puts the categories down the left edge and the values along the bottom.
	sideways bool
	// rows and under are the names on the left edge and on the bottom. With namesInside, each row's stands above its marks.
	rows, under names
	namesInside bool

	// gutters is the room to the left of each column's data.
	gutters []vg.Length
	data    vg.Point
	texts   []panelTexts
}

// panelTexts are those around a panel, apart from its ticks and names.
type panelTexts struct {
	heading, side, foot block
	// caption is the left edge's title where that is too long to stand beside it.
	caption block
	// sharesEdge says that the panel to its left has the same left edge, so that it needs no texts there.
	sharesEdge bool
}

// newGrid takes as many of the columns as leave the data enough of the width.
func (c *Chart) newGrid(width vg.Length, columns int, dataHeight vg.Length) *grid {
	whole := cmp.Or(c.whole, c)
	g := &grid{chart: c, x: whole.xExtent(), dataHeight: dataHeight}
	for i := range c.Panels {
		g.y = append(g.y, whole.yExtent(&c.Panels[i]))
	}
	for g.columns = columns; ; g.columns-- {
		g.fit(width)
		wide := g.data.X >= leastWidth && g.data.X*vg.Length(g.columns) > 0.68*width
		roomy := wide && g.under.stride <= 1 && c.numbersFitLevel(g.data.X)
		if roomy || g.columns == 1 {
			return g
		}
	}
}

// fit sizes every part for the grid's number of columns. It turns bars on their side if their names do not fit under them.
func (g *grid) fit(width vg.Length) {
	c := g.chart
	g.sideways = c.Kind == Forest
	g.fitAcross(width)
	if (c.Kind == Bars || c.Kind == Boxes) && len(c.Categories) > 0 && len(c.Categories) <= maxRows {
		_, fit := levelNames(c.Categories, g.data.X/vg.Length(len(c.Categories)))
		if !fit {
			g.sideways = true
			g.fitAcross(width)
		}
	}
	g.under = names{}
	if !g.sideways && len(c.Categories) > 0 {
		g.under = columnNames(c.Categories, g.data.X)
	}
	if g.namesInside {
		g.rows = rowNames(c.Categories, g.data.X-2*labelGap)
	}
	g.data.Y = max(g.data.Y, g.heightOfRows())
	for i := range c.Panels {
		g.wrapLevelTexts(i)
	}
}

// fitAcross shares the width out between the gutters and the data.
func (g *grid) fitAcross(width vg.Length) {
	c := g.chart
	g.rows = names{}
	g.namesInside = false
	if c.Kind == Heat {
		g.rows = rowNames(c.YCategories, 0.2*width)
	} else if g.sideways {
		g.rows = rowNames(c.Categories, namesShare*width)
		g.namesInside = !g.rows.neat()
	}
	g.data.Y = g.usualHeight(width / vg.Length(g.columns))
	g.gutters = make([]vg.Length, g.columns)
	g.texts = make([]panelTexts, len(c.Panels))
	for i := range c.Panels {
		column := i % g.columns
		g.gutters[column] = max(g.gutters[column], g.fitLeftEdge(i))
	}
	free := width - vg.Length(g.columns-1)*columnGap - overhang
	for _, gutter := range g.gutters {
		free -= gutter
	}
	g.data.X = max(free/vg.Length(g.columns), 3*labelSize)
	if c.EqualAxes {
		g.data.Y = min(max(g.data.X*vg.Length((g.y[0].high-g.y[0].low)/(g.x.high-g.x.low)), 10), 10*g.data.X)
	}
}

func (g *grid) usualHeight(cell vg.Length) vg.Length {
	if g.dataHeight > 0 {
		return g.dataHeight
	}
	if g.sideways || g.chart.EqualAxes {
		return leastHeight / 2
	}
	return min(max(0.55*cell, leastHeight), 200)
}

// titles returns those of a panel's left and bottom edges.
func (g *grid) titles(panel int) (left, bottom string) {
	if g.sideways {
		return g.chart.XLabel, g.chart.Panels[panel].YLabel
	}
	return g.chart.Panels[panel].YLabel, g.chart.XLabel
}

func (g *grid) hasRows() bool { return g.sideways || g.chart.Kind == Heat }

// fitLeftEdge returns the gutter that a panel needs.
func (g *grid) fitLeftEdge(panel int) vg.Length {
	texts := &g.texts[panel]
	title, _ := g.titles(panel)
	if panel%g.columns > 0 {
		neighbours, _ := g.titles(panel - 1)
		texts.sharesEdge = title == neighbours && (g.hasRows() || g.y[panel] == g.y[panel-1])
	}
	if texts.sharesEdge || g.namesInside {
		return overhang
	}
	labels := g.rows.widest
	if !g.hasRows() {
		labels = widestLabel(g.y[panel].ticks(mostSteps))
	}
	side := balanced(printable(title, maxLabel), labelSize, g.data.Y)
	if len(side.lines) <= 2 && !side.split && !g.sideways {
		texts.side = side
	}
	return texts.side.heightAnd(labelGap) + labels + tickGap
}

// wrapLevelTexts wraps what stands above and below a panel.
func (g *grid) wrapLevelTexts(panel int) {
	texts := &g.texts[panel]
	left, bottom := g.titles(panel)
	texts.heading = balanced(printable(g.chart.Panels[panel].Title, maxLabel), labelSize, g.data.X)
	if !texts.sharesEdge && texts.side.lines == nil {
		texts.caption = wrap(left, smallSize, g.gutters[panel%g.columns]+g.data.X)
	}
	if below := panel + g.columns; below < len(g.texts) {
		if _, same := g.titles(below); same == bottom {
			return
		}
	}
	texts.foot = balanced(printable(bottom, maxLabel), labelSize, g.data.X)
}

// heightOfRows is what the rows need for their names and marks.
func (g *grid) heightOfRows() vg.Length {
	c := g.chart
	if c.Kind == Heat {
		row := max((g.rows.tallest+2)/vg.Length(g.rows.stride), c.cellHeight(g.data.X))
		return row * vg.Length(len(c.YCategories))
	}
	if !g.sideways {
		return 0
	}
	marks := vg.Length(6 + 7*min(len(c.Groups), 12))
	row := max(g.rows.tallest+labelGap, marks)
	if g.namesInside {
		row = g.nameHeight() + marks
	}
	return row * vg.Length(len(c.Categories)) / vg.Length(g.rows.stride)
}

// nameHeight is the part of a row that its name takes.
func (g *grid) nameHeight() vg.Length {
	if g.namesInside {
		return g.rows.tallest + 2
	}
	return 0
}

// A band is the room above and below the data in one row of panels.
type band struct{ headings, captions, below vg.Length }

func (b band) above() vg.Length { return b.headings + b.captions + overhang }

func (g *grid) labelsDepth() vg.Length { return tickGap + max(g.under.depth(), leading*smallSize) + 2 }

func (g *grid) bands() (bands []band) {
	for row := range slices.Chunk(g.texts, g.columns) {
		var b band
		for _, texts := range row {
			b.headings = max(b.headings, texts.heading.heightAnd(0))
			b.captions = max(b.captions, texts.caption.heightAnd(1))
			b.below = max(b.below, texts.foot.height())
		}
		b.below += g.labelsDepth() + rowGap
		bands = append(bands, b)
	}
	return bands
}

func (g *grid) height() (height vg.Length) {
	for _, b := range g.bands() {
		height += b.above() + g.data.Y + b.below
	}
	return height
}

// grow makes the panels taller until their data have their share of a page that wide, which has that much else in it.
// An empty place in the last row counts as a panel.
func (g *grid) grow(width, rest vg.Length) {
	across := g.data.X * vg.Length(g.columns) / width
	if g.chart.EqualAxes || g.dataHeight > 0 || across < dataShare+0.03 {
		return
	}
	rows := vg.Length(len(g.bands()))
	overhead := rest + g.height() - rows*g.data.Y
	g.data.Y = max(g.data.Y, dataShare*overhead/(across-dataShare)/rows)
}
