package chart

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Warnings say which characters the font lacks, and that the page is taller than was asked.
func (p *Page) Warnings() (warnings []string) {
	if p.chart.Height > 0 && p.size.Y > vg.Length(p.chart.Height)*vg.Inch {
		const form = "it does not fit a height of %g in, and has %.2f; a greater width, fewer panels or no footer would help"
		warnings = append(warnings, fmt.Sprintf(form, p.chart.Height, float64(p.size.Y/vg.Inch)))
	}
	var missing []rune
	for _, l := range p.labels {
		for _, line := range l.lines {
			for _, r := range line {
				if !hasGlyph(r) && !slices.Contains(missing, r) {
					missing = append(missing, r)
				}
			}
		}
	}
	if missing == nil {
		return warnings
	}
	const form = "the font has no glyph for %.40s, so the PNG and PDF show %c; the SVG has the text, in its viewer's fonts"
	return append(warnings, fmt.Sprintf(form, string(missing), standIn))
}

// rasterCanvas shows where the font lacks a character.
type rasterCanvas struct{ *vgimg.Canvas }

// FillString implements vg.Canvas.
func (c rasterCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.Canvas.FillString(face, at, withStandIns(text))
}

// PNG has 200 dots an inch, or fewer for a page so large that it would fill memory.
func (p *Page) PNG() ([]byte, error) {
	const maxPixels = 40e6
	size := p.size
	dpi := min(200, math.Sqrt(maxPixels/float64(size.X/vg.Inch*size.Y/vg.Inch)))
	raster := vgimg.NewWith(vgimg.UseWH(size.X, size.Y), vgimg.UseDPI(max(1, int(dpi))))
	p.draw(rasterCanvas{raster})
	var png bytes.Buffer
	_, err := vgimg.PngCanvas{Canvas: raster}.WriteTo(&png)
	return png.Bytes(), err
}

// SVG keeps its text as text.
func (p *Page) SVG() ([]byte, error) {
	vector := &svgCanvas{Canvas: vgsvg.New(p.size.X, p.size.Y)}
	p.draw(vector)
	return vector.bytes()
}

// PDF has one page, and embeds its font.
func (p *Page) PDF() ([]byte, error) {
	document := newPDFCanvas(p.size)
	p.draw(document)
	var pdf bytes.Buffer
	err := document.doc.Output(&pdf)
	return pdf.Bytes(), err
}
