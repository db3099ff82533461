package chart

import (
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// heatRamp falls steadily in lightness, so that it also reads in greyscale.
var heatRamp = []color.RGBA{{0xfb, 0xf3, 0xc4, 0xff}, {0x8f, 0xcf, 0xb4, 0xff}, {0x2f, 0x8a, 0xb8, 0xff}, {0x14, 0x2a, 0x68, 0xff}}

func heatColour(share float64) color.RGBA {
	position := share * float64(len(heatRamp)-1)
	step := min(int(position), len(heatRamp)-2)
	return blend(heatRamp[step], heatRamp[step+1], position-float64(step))
}

// valueExtent is the range of the colours, which all panels share.
func (c *Chart) valueExtent() extent {
	e := newExtent(c.Panels[0].Log)
	c.hasPoint(func(_ Trace, p Point) bool {
		e.include(p.Value)
		return false
	})
	return e
}

func (e extent) share(value float64) float64 {
	switch {
	case e.high <= e.low:
		return 0.5
	case e.log:
		return min(1, math.Log(value/e.low)/math.Log(e.high/e.low))
	}
	return (value - e.low) / (e.high - e.low)
}

func shortNumber(x float64) string {
	if size := math.Abs(x); size >= 100 && size < 1e10 {
		return tickLabel(x, 1)
	}
	return strconv.FormatFloat(x, 'g', 3, 64)
}

func (c *Chart) heatLegend() []legendEntry {
	entries, e := []legendEntry{{label: printable(c.ValueLabel, 60) + ":"}}, c.valueExtent()
	for i := 0; i <= 4 && e.low <= e.high; i++ {
		share := float64(i) / 4
		value := e.low + share*(e.high-e.low)
		if e.log {
			value = e.low * math.Pow(e.high/e.low, share)
		}
		if i == 0 || e.low < e.high {
			entries = append(entries, legendEntry{label: shortNumber(value), key: func(dc draw.Canvas, at vg.Point) {
				dc.FillPolygon(heatColour(e.share(value)), corners(vg.Rectangle{Min: at.Sub(vg.Point{X: 5, Y: 4}), Max: at.Add(vg.Point{X: 8, Y: 4})}))
			}})
		}
	}
	if c.hasPoint(func(_ Trace, p Point) bool { return p.Unsettled }) {
		entries = append(entries, legendEntry{label: "* never settles"})
	}
	return entries
}

// cells is the plotter of a heat map. It writes each value in its cell where there is room.
type cells struct {
	chart *Chart
	panel *Panel
}

// Plot implements plot.Plotter.
func (h cells) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	e := h.chart.valueExtent()
	for _, trace := range h.panel.Traces {
		for _, point := range trace.Points {
			if !drawable(point.Value, e.log) {
				continue
			}
			cell := vg.Rectangle{Min: vg.Point{X: toX(point.X - 0.5), Y: toY(point.Y - 0.5)}, Max: vg.Point{X: toX(point.X + 0.5), Y: toY(point.Y + 0.5)}}
			c.FillPolygon(heatColour(e.share(point.Value)), corners(cell))
			c.StrokeLines(stroke(white, 0.6), corners(cell))
			style, label := textStyle(smallSize, ink), shortNumber(point.Value)
			if style.XAlign, style.YAlign = draw.XCenter, draw.YCenter; e.share(point.Value) > 0.58 {
				style.Color = white
			}
			if style.Width(label)+6 > cell.Size().X || cell.Size().Y < smallSize {
				label = ""
			}
			if point.Unsettled {
				label += "*"
			}
			c.FillText(style, vg.Point{X: toX(point.X), Y: toY(point.Y)}, label)
		}
	}
}
