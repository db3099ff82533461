package chart

import (
	"image/color"
	"math"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	titleSize vg.Length = 11
	labelSize vg.Length = 9
	smallSize vg.Length = 8
)

var (
	ink   = color.RGBA{0x22, 0x22, 0x22, 0xff}
	grey  = color.RGBA{0x66, 0x66, 0x66, 0xff}
	faint = color.RGBA{0xe6, 0xe6, 0xe6, 0xff}
	white = color.RGBA{0xff, 0xff, 0xff, 0xff}

	// okabeIto can be told apart under the common kinds of colour blindness.
	okabeIto = []color.RGBA{
		{0x00, 0x72, 0xb2, 0xff}, {0xe6, 0x9f, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff}, {0xd5, 0x5e, 0x00, 0xff},
		{0xcc, 0x79, 0xa7, 0xff}, {0x56, 0xb4, 0xe9, 0xff}, {0x00, 0x00, 0x00, 0xff}, {0xf0, 0xe4, 0x42, 0xff},
	}
)

// groupColour falls back, for many groups, on a ramp from dark blue to yellow that rises in lightness.
func groupColour(group, groups int) color.RGBA {
	if groups <= len(okabeIto) {
		return okabeIto[group]
	}
	return blend(color.RGBA{0x00, 0x22, 0x6e, 0xff}, color.RGBA{0xe8, 0xc8, 0x30, 0xff}, float64(group)/float64(groups-1))
}

func blend(from, to color.RGBA, share float64) color.RGBA {
	mix := func(a, b uint8) uint8 { return uint8(math.Round(float64(a) + share*(float64(b)-float64(a)))) }
	return color.RGBA{mix(from.R, to.R), mix(from.G, to.G), mix(from.B, to.B), 0xff}
}

func pale(colour color.RGBA) color.RGBA { return blend(colour, white, 0.65) }

func stroke(colour color.Color, width vg.Length, dashes ...vg.Length) draw.LineStyle {
	return draw.LineStyle{Color: colour, Width: width, Dashes: dashes}
}

func textStyle(size vg.Length, colour color.Color) text.Style {
	return text.Style{
		Color: colour, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		XAlign: draw.XLeft, YAlign: draw.YTop, Handler: plot.DefaultTextHandler,
	}
}

// printable replaces what a font cannot draw or SVG cannot hold, and shortens text to limit characters.
func printable(s string, limit int) string {
	runes := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || r > 0xfffd {
			return ' '
		}
		return r
	}, s))
	if len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return string(runes)
}

// wrap breaks text into lines no wider than width.
func wrap(s string, style text.Style, width vg.Length) []string {
	var lines []string
	for word := range strings.FieldsSeq(printable(s, 2000)) {
		if n := len(lines); n > 0 && style.Width(lines[n-1]+" "+word) <= width {
			lines[n-1] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
