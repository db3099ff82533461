package chart

import (
	"bytes"

	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Render returns the chart's files, by extension. The chart must have a panel.
func (c *Chart) Render() (map[string][]byte, error) {
	page := c.layOut()
	var png, pdf bytes.Buffer

	raster := vgimg.NewWith(vgimg.UseWH(page.size.X, page.size.Y), vgimg.UseDPI(200))
	page.draw(raster)
	if _, err := (vgimg.PngCanvas{Canvas: raster}).WriteTo(&png); err != nil {
		return nil, err
	}

	vector := &svgCanvas{Canvas: vgsvg.New(page.size.X, page.size.Y)}
	page.draw(vector)
	svg, err := vector.bytes()
	if err != nil {
		return nil, err
	}

	document := newPDFCanvas(page.size)
	page.draw(document)
	if err := document.doc.Output(&pdf); err != nil {
		return nil, err
	}
	return map[string][]byte{"png": png.Bytes(), "svg": svg, "pdf": pdf.Bytes()}, nil
}
