package chart

import (
	"image/color"
	"math"
	"strings"
	"sync"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font/opentype"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

const (
	// maxLabel and maxProse are the most characters of a label, and of a title or note. They only bound the work.
	maxLabel = 300
	maxProse = 3000
	// leading is the height of a line over the type size, and ascent how far down in it the baseline lies.
	leading = 1.17
	ascent  = 0.92
)

var typeface = sync.OnceValue(func() *opentype.Font {
	parsed, _ := opentype.Parse(liberationsansregular.TTF) // The embedded font is well formed.
	return parsed
})

func faceOf(size vg.Length) font.Face {
	return font.Face{Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Face: typeface()}
}

func hasGlyph(r rune) bool {
	if r < unicode.MaxASCII {
		return true
	}
	index, err := typeface().GlyphIndex(nil, r)
	return err == nil && index != 0
}

// standIn takes the place of a character that the font lacks.
const standIn = '□'

func withStandIns(text string) string {
	return strings.Map(func(r rune) rune {
		if hasGlyph(r) {
			return r
		}
		return standIn
	}, text)
}

// widthOf gives a character that the font lacks a whole em, which a viewer of the SVG may need for it.
func widthOf(text string, size vg.Length) (width vg.Length) {
	known := strings.Map(func(r rune) rune {
		if hasGlyph(r) {
			return r
		}
		width += size
		return -1
	}, text)
	face := faceOf(size)
	return width + face.Width(known)
}

// printable replaces what SVG cannot hold, and shortens text to limit characters.
func printable(text string, limit int) string {
	runes := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || r == 0xfffe || r == 0xffff {
			return ' '
		}
		return r
	}, text))
	if len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return string(runes)
}

// A block is lines of text that have been measured.
type block struct {
	lines []string
	size  vg.Length
	width vg.Length
	// split says that a word had to be broken where it has no hyphen or the like.
	split bool
}

func (b block) height() vg.Length { return vg.Length(len(b.lines)) * leading * b.size }

// heightAnd is the block's height and a gap, or nothing if the block is empty.
func (b block) heightAnd(gap vg.Length) vg.Length {
	if len(b.lines) == 0 {
		return 0
	}
	return b.height() + gap
}

// unbounded is a width that no text reaches.
const unbounded vg.Length = 1e6

// wrap breaks a label into lines no wider than width.
func wrap(text string, size, width vg.Length) block {
	return wrapProse(printable(text, maxLabel), size, width)
}

// wrapProse is wrap for longer text. It breaks at spaces, then in too wide a word after a hyphen or the like, and else anywhere.
func wrapProse(text string, size, width vg.Length) block {
	b := block{size: size}
	add := func(joint, piece string) {
		last := len(b.lines) - 1
		if last >= 0 && widthOf(b.lines[last]+joint+piece, size) <= width {
			b.lines[last] += joint + piece
		} else {
			b.lines = append(b.lines, piece)
		}
	}
	for word := range strings.FieldsSeq(printable(text, maxProse)) {
		joint := " "
		for _, piece := range b.pieces(word, width) {
			add(joint, piece)
			joint = ""
		}
	}
	for _, line := range b.lines {
		b.width = max(b.width, widthOf(line, size))
	}
	return b
}

// pieces cuts a word into parts that each fit the width.
func (b *block) pieces(word string, width vg.Length) (pieces []string) {
	if widthOf(word, b.size) <= width {
		return []string{word}
	}
	for word != "" {
		end := strings.IndexAny(word, "-_/,") + 1
		if end == 0 {
			end = len(word)
		}
		if widthOf(word[:end], b.size) <= width {
			pieces = append(pieces, word[:end])
		} else {
			pieces = append(pieces, strings.Split(word[:end], "")...)
			b.split = true
		}
		word = word[end:]
	}
	return pieces
}

// balanced wraps a heading into as few lines as it can have, and makes them about equally long.
func balanced(text string, size, width vg.Length) block {
	best := wrapProse(text, size, width)
	for range 8 {
		if len(best.lines) < 2 {
			break
		}
		narrower := wrapProse(text, size, best.width-size)
		if len(narrower.lines) > len(best.lines) || narrower.split {
			break
		}
		best = narrower
	}
	return best
}

// An alignment is the share of a text's spare width, or of its whole width, that lies to its left.
type alignment = vg.Length

const (
	flushLeft  alignment = 0
	centred    alignment = 0.5
	flushRight alignment = 1
)

// A label is a block with its place on the page. All text is drawn as labels.
type label struct {
	block
	box    vg.Rectangle
	align  alignment
	colour color.RGBA
	// upright text reads from the bottom up.
	upright bool
}

// at places a block with its top at a point's height, and aligned to the point.
func (b block) at(point vg.Point, align alignment) label {
	corner := vg.Point{X: point.X - align*b.width, Y: point.Y - b.height()}
	box := vg.Rectangle{Min: corner, Max: vg.Point{X: corner.X + b.width, Y: point.Y}}
	return label{block: b, align: align, colour: ink, box: box}
}

// beside is at, with the block's middle at the point's height.
func (b block) beside(point vg.Point, align alignment) label {
	return b.at(point.Add(vg.Point{Y: b.height() / 2}), align)
}

// standing places a block upright, centred on the point across its lines and aligned to it along them.
func (b block) standing(point vg.Point, align alignment) label {
	corner := vg.Point{X: point.X - b.height()/2, Y: point.Y - align*b.width}
	box := vg.Rectangle{Min: corner, Max: corner.Add(vg.Point{X: b.height(), Y: b.width})}
	return label{block: b, align: align, colour: ink, box: box, upright: true}
}

func (l label) draw(canvas vg.Canvas) {
	canvas.SetColor(l.colour)
	corner := vg.Point{X: l.box.Min.X, Y: l.box.Max.Y}
	if l.upright {
		canvas.Push()
		defer canvas.Pop()
		canvas.Translate(l.box.Min)
		canvas.Rotate(math.Pi / 2)
		corner = vg.Point{}
	}
	for i, line := range l.lines {
		offset := vg.Point{X: l.align * (l.width - widthOf(line, l.size)), Y: -(vg.Length(i)*leading + ascent) * l.size}
		canvas.FillString(faceOf(l.size), corner.Add(offset), line)
	}
}
