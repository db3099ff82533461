package chart

import (
	"errors"
	"image"
	"image/color"
	"math"
	"slices"
	"time"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// pdfCanvas draws straight lines and text in one font. It stands in for gonum's
// own, which garbles text outside ASCII and stamps each file with the time.
type pdfCanvas struct {
	doc   *fpdf.Fpdf
	size  vg.Point
	state pdfState
	saved []pdfState
}

// pdfState is applied mark by mark, since fpdf does not know what restoring a transform undoes.
type pdfState struct {
	colour color.RGBA
	width  vg.Length
	dashes []float64
}

func newPDFCanvas(size vg.Point) *pdfCanvas {
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: size.X.Points(), Ht: size.Y.Points()}})
	doc.SetCatalogSort(true)
	doc.SetCreationDate(time.Unix(0, 0).UTC())
	doc.SetModificationDate(time.Unix(0, 0).UTC())
	doc.SetAutoPageBreak(false, 0)
	// fpdf writes into the font's bytes as it subsets them.
	doc.AddUTF8FontFromBytes("sans", "", slices.Clone(liberationsansregular.TTF))
	doc.AddPage()
	doc.SetLineJoinStyle("round")
	return &pdfCanvas{doc: doc, size: size}
}

func (c *pdfCanvas) Size() (x, y vg.Length)       { return c.size.X, c.size.Y }
func (c *pdfCanvas) SetLineWidth(width vg.Length) { c.state.width = width }

func (c *pdfCanvas) SetColor(colour color.Color) {
	r, g, b, _ := colour.RGBA()
	c.state.colour = color.RGBA{R: uint8(r >> 8), G: uint8(g >> 8), B: uint8(b >> 8)}
}

func (c *pdfCanvas) SetLineDash(pattern []vg.Length, _ vg.Length) {
	c.state.dashes = make([]float64, len(pattern))
	for i, length := range pattern {
		c.state.dashes[i] = length.Points()
	}
}

func (c *pdfCanvas) Push() {
	c.saved = append(c.saved, c.state)
	c.doc.TransformBegin()
}

func (c *pdfCanvas) Pop() {
	last := len(c.saved) - 1
	c.state = c.saved[last]
	c.saved = c.saved[:last]
	c.doc.TransformEnd()
}

func (c *pdfCanvas) Rotate(radians float64) {
	sin, cos := math.Sincos(radians)
	c.doc.Transform(fpdf.TransformMatrix{A: cos, B: sin, C: -sin, D: cos})
}

func (c *pdfCanvas) Translate(by vg.Point) {
	c.doc.Transform(fpdf.TransformMatrix{A: 1, D: 1, E: by.X.Points(), F: by.Y.Points()})
}

func (c *pdfCanvas) Scale(x, y float64) { c.doc.Transform(fpdf.TransformMatrix{A: x, D: y}) }

// place converts to fpdf's coordinates, which run down from the top.
func (c *pdfCanvas) place(p vg.Point) (x, y float64) { return p.X.Points(), (c.size.Y - p.Y).Points() }

func (c *pdfCanvas) rgb() (r, g, b int) {
	return int(c.state.colour.R), int(c.state.colour.G), int(c.state.colour.B)
}

func (c *pdfCanvas) Stroke(path vg.Path) {
	if c.state.width > 0 {
		c.doc.SetDrawColor(c.rgb())
		c.doc.SetLineWidth(c.state.width.Points())
		c.doc.SetDashPattern(c.state.dashes, 0)
		c.trace(path, "D")
	}
}

func (c *pdfCanvas) Fill(path vg.Path) {
	c.doc.SetFillColor(c.rgb())
	c.trace(path, "F")
}

func (c *pdfCanvas) trace(path vg.Path, style string) {
	for _, step := range path {
		switch step.Type {
		case vg.MoveComp:
			c.doc.MoveTo(c.place(step.Pos))
		case vg.LineComp:
			c.doc.LineTo(c.place(step.Pos))
		case vg.CloseComp:
			c.doc.ClosePath()
		default:
			c.doc.SetError(errors.New("the PDF canvas draws no curves"))
		}
	}
	c.doc.DrawPath(style)
}

func (c *pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.doc.SetFont("sans", "", face.Font.Size.Points())
	c.doc.SetFillColor(c.rgb())
	c.doc.SetTextColor(c.rgb())
	x, y := c.place(at)
	c.doc.Text(x, y, withStandIns(text))
}

func (c *pdfCanvas) DrawImage(vg.Rectangle, image.Image) {
	c.doc.SetError(errors.New("the PDF canvas draws no images"))
}
