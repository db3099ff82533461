package chart

import (
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	margin   vg.Length = 8
	panelGap vg.Length = 12
	// maxRows is how many labelled rows a panel grows to hold.
	maxRows = 80
)

// A page is a chart laid out: from the top its title, legend, panels and note.
type page struct {
	size        vg.Point
	title, note string
	legend      []legendEntry
	plots       [][]*plot.Plot

	titleHeight, legendHeight, noteHeight vg.Length
}

func joinLines(lines []string) string { return strings.Join(lines, "\n") }

func (c *Chart) layOut() *page {
	columns := min(max(c.Columns, 1), len(c.Panels))
	rows := (len(c.Panels) + columns - 1) / columns
	width := vg.Length(c.Width) * vg.Inch
	if c.Width == 0 {
		width = vg.Length(max(5, 3.5*float64(columns))) * vg.Inch
	}
	inner := width - 2*margin
	panelWidth := max(100, inner/vg.Length(columns))

	p := &page{plots: make([][]*plot.Plot, rows)}
	block := func(s string, size vg.Length) (string, vg.Length) {
		if s = joinLines(wrap(s, textStyle(size, ink), inner)); s == "" {
			return "", 0
		}
		return s, textStyle(size, ink).Height(s) + 6
	}
	p.title, p.titleHeight = block(c.Title, titleSize)
	p.note, p.noteHeight = block(c.Note, smallSize)
	p.legend, p.legendHeight = c.legend(inner)
	for row := range p.plots {
		p.plots[row] = make([]*plot.Plot, columns)
	}
	for i := range c.Panels {
		p.plots[i/columns][i%columns] = c.newPlot(&c.Panels[i], panelWidth)
	}
	panelHeight := min(max(170, panelWidth*0.66), 260)
	if labelled := len(c.YCategories); c.Kind == Heat {
		panelHeight = max(panelHeight, 50+11*vg.Length(min(labelled, maxRows)))
	} else if c.Kind == Forest {
		panelHeight = 60 + vg.Length(max(14, 6*len(c.Groups))*min(len(c.Categories), maxRows))
	}
	p.size = vg.Point{X: width, Y: 2*margin + p.titleHeight + p.legendHeight + vg.Length(rows)*(panelHeight+panelGap) + p.noteHeight}
	return p
}

func (p *page) draw(canvas vg.CanvasSizer) {
	c := draw.New(canvas)
	c.FillPolygon(white, corners(c.Rectangle))
	c = draw.Crop(c, margin, -margin, margin, -margin)
	c.FillText(textStyle(titleSize, ink), vg.Point{X: c.Min.X, Y: c.Max.Y}, p.title)
	drawLegend(c, vg.Point{X: c.Min.X, Y: c.Max.Y - p.titleHeight}, p.legend)
	c.FillText(textStyle(smallSize, grey), vg.Point{X: c.Min.X, Y: c.Min.Y + p.noteHeight - 6}, p.note)

	tiles := draw.Tiles{Rows: len(p.plots), Cols: len(p.plots[0]), PadX: panelGap, PadY: panelGap, PadTop: 8, PadRight: 4}
	cells := plot.Align(p.plots, tiles, draw.Crop(c, 0, 0, p.noteHeight, -p.titleHeight-p.legendHeight))
	for row := range p.plots {
		for column, panel := range p.plots[row] {
			if panel != nil {
				panel.Draw(cells[row][column])
			}
		}
	}
}
