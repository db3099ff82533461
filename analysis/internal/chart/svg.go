package chart

import (
	"bytes"
	"fmt"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// An svgCanvas states each text's width, so that the layout holds in a viewer that has to use another font.
type svgCanvas struct {
	*vgsvg.Canvas
	widths []vg.Length
}

// FillString implements vg.Canvas.
func (c *svgCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.widths = append(c.widths, widthOf(text, face.Font.Size))
	c.Canvas.FillString(face, at, text)
}

func (c *svgCanvas) bytes() ([]byte, error) {
	var plain bytes.Buffer
	if _, err := c.WriteTo(&plain); err != nil {
		return nil, err
	}
	// These fonts have the same widths as Liberation Sans. The library escapes text, so only its own tags match below.
	portable := bytes.ReplaceAll(plain.Bytes(), []byte(`"font-family:Liberation Sans;`),
		[]byte(`"font-family:Liberation Sans,Arial,Helvetica,sans-serif;`))
	parts := bytes.Split(portable, []byte("<text "))
	svg := parts[0]
	for i, part := range parts[1:] {
		svg = fmt.Appendf(svg, `<text textLength="%.2f" lengthAdjust="spacingAndGlyphs" %s`, c.widths[i], part)
	}
	return svg, nil
}
