package chart

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// The type sizes are the same at every width, so a figure that is printed at its own size is readable.
const (
	titleSize vg.Length = 10.5
	labelSize vg.Length = 9
	smallSize vg.Length = 8
)

var (
	ink   = color.RGBA{0x22, 0x22, 0x22, 0xff}
	grey  = color.RGBA{0x66, 0x66, 0x66, 0xff}
	faint = color.RGBA{0xe2, 0xe2, 0xe2, 0xff}
	// stripe is behind every other row, and sand behind a band.
	stripe = color.RGBA{0xf2, 0xf2, 0xf2, 0xff}
	sand   = color.RGBA{0xf0, 0xe6, 0xc8, 0xff}
	white  = color.RGBA{0xff, 0xff, 0xff, 0xff}

	// The first eight of palette are Okabe and Ito's, which can be told apart under the common kinds of colour blindness.
	palette = []color.RGBA{
		{0x00, 0x72, 0xb2, 0xff}, {0xe6, 0x9f, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff}, {0xd5, 0x5e, 0x00, 0xff},
		{0xcc, 0x79, 0xa7, 0xff}, {0x56, 0xb4, 0xe9, 0xff}, {0x44, 0x44, 0x44, 0xff}, {0xd8, 0xcc, 0x28, 0xff},
		{0x33, 0x22, 0x88, 0xff}, {0x88, 0x22, 0x55, 0xff}, {0x6b, 0x6b, 0x10, 0xff}, {0x99, 0x99, 0x99, 0xff},
	}
)

// A groupStyle is how one group is drawn.
type groupStyle struct {
	colour color.RGBA
	shape  markerShape
	// pattern is nil in the style Colour.
	pattern *pattern
}

// A pattern tells a group from the others without colour.
type pattern struct {
	dashes []vg.Length
	// hatch is the space between a bar's upright white lines (X) and between its level ones (Y), or 0 for none.
	// Slanting lines are kept for what never settles.
	hatch vg.Point
}

// There are seven patterns, eight markers and three greys, so that their combinations are slow to repeat.
var (
	patterns = []pattern{
		{},
		{[]vg.Length{4.5, 2}, vg.Point{Y: 3}},
		{[]vg.Length{1.2, 1.6}, vg.Point{X: 3}},
		{[]vg.Length{5, 1.6, 1.2, 1.6}, vg.Point{X: 4, Y: 4}},
		{[]vg.Length{9, 2.5}, vg.Point{Y: 7}},
		{[]vg.Length{2.5, 3.5}, vg.Point{X: 1.8}},
		{[]vg.Length{5, 1.4, 1.2, 1.4, 1.2, 1.4}, vg.Point{X: 2.2, Y: 2.2}},
	}
	// The ink of an interval shows against each of blockGreys.
	lineGreys  = []uint8{0x11, 0x77, 0x44}
	blockGreys = []uint8{0x68, 0xb8, 0x90}
)

// line is the group's line at some width.
func (s groupStyle) line(width vg.Length) draw.LineStyle {
	if s.pattern == nil {
		return stroke(s.colour, width)
	}
	return stroke(s.colour, width, s.pattern.dashes...)
}

func (c *Chart) hasPatterns() bool { return c.Style == Patterned || c.Style == Greyscale }

func (c *Chart) styleOf(group int) groupStyle {
	place, places := group, len(c.Groups)
	if c.Colours != nil {
		place, places = c.Colours[group], c.Palette
	}
	style := groupStyle{colour: c.colourOf(place, places), shape: markerShapes[place%len(markerShapes)]}
	if c.hasPatterns() {
		style.pattern = &patterns[place%len(patterns)]
	}
	return style
}

// colourOf falls back, for many levels, on a ramp from dark blue to yellow that rises in lightness.
func (c *Chart) colourOf(place, places int) color.RGBA {
	if c.Style == Greyscale {
		greys := lineGreys
		if c.Kind == Bars || c.Kind == Boxes || c.Kind == Rectangles {
			greys = blockGreys
		}
		level := greys[place%len(greys)]
		return color.RGBA{level, level, level, 0xff}
	}
	if places <= len(palette) {
		return palette[place]
	}
	blue := color.RGBA{0x00, 0x22, 0x6e, 0xff}
	yellow := color.RGBA{0xe8, 0xc8, 0x30, 0xff}
	return blend(blue, yellow, float64(place)/float64(places-1))
}

// A greyCanvas draws every colour as the grey of its lightness.
type greyCanvas struct{ vg.CanvasSizer }

// SetColor implements vg.Canvas.
func (c greyCanvas) SetColor(colour color.Color) {
	c.CanvasSizer.SetColor(color.RGBAModel.Convert(color.GrayModel.Convert(colour)))
}

func blend(from, to color.RGBA, share float64) color.RGBA {
	mix := func(a, b uint8) uint8 { return uint8(math.Round(float64(a) + share*(float64(b)-float64(a)))) }
	return color.RGBA{mix(from.R, to.R), mix(from.G, to.G), mix(from.B, to.B), 0xff}
}

func pale(colour color.RGBA) color.RGBA { return blend(colour, white, 0.65) }

func stroke(colour color.Color, width vg.Length, dashes ...vg.Length) draw.LineStyle {
	return draw.LineStyle{Color: colour, Width: width, Dashes: dashes}
}
