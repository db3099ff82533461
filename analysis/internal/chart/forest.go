package chart

import (
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// forest is the plotter of intervals laid on their side.
type forest struct {
	chart *Chart
	panel *Panel
}

// Plot implements plot.Plotter.
func (f forest) Plot(c draw.Canvas, p *plot.Plot) {
	scale, toY := p.Transforms(&c)
	toX := placer(&p.X, f.panel.Log, scale)
	if drawable(f.panel.Neutral, f.panel.Log) {
		c.StrokeLine2(stroke(grey, 0.8, 3, 2), toX(f.panel.Neutral), c.Min.Y, toX(f.panel.Neutral), c.Max.Y)
	}
	groups := len(f.chart.Groups)
	for _, trace := range f.panel.Traces {
		colour, shift := groupColour(trace.Group, groups), (float64(trace.Group)-float64(groups-1)/2)*0.7/float64(groups)
		for _, point := range trace.Points {
			if !drawable(point.Y, f.panel.Log) {
				continue
			}
			y := toY(float64(len(f.chart.Categories)-1) - point.X - shift)
			if !math.IsNaN(point.Low) && !math.IsNaN(point.High) {
				c.StrokeLine2(stroke(colour, 1.2), toX(point.Low), y, toX(point.High), y)
			}
			drawMarker(c, vg.Point{X: toX(point.Y), Y: y}, trace.Group, colour, point.Unsettled)
		}
	}
}
