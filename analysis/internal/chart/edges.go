package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

// This file fits the texts along a panel's two edges into the room that they have.

const (
	tickLength vg.Length = 3
	// tickGap is from an axis to its labels, and labelGap the least between two labels.
	tickGap  vg.Length = 5.5
	labelGap vg.Length = 4
	// maxRows is how many labelled rows a panel grows to hold. Of more, every second or third has a label.
	maxRows = 120
)

// names are the categories' labels along one edge.
type names struct {
	// blocks has every stride-th category's.
	blocks []block
	stride int
	// upright names stand under their columns.
	upright bool
	// widest and tallest are the most of any block.
	widest, tallest vg.Length
	split           bool
}

func wrapNames(categories []string, stride int, width vg.Length) names {
	n := names{stride: stride}
	for i := 0; i < len(categories); i += stride {
		b := wrap(categories[i], smallSize, width)
		n.blocks = append(n.blocks, b)
		n.widest = max(n.widest, b.width)
		n.tallest = max(n.tallest, b.height())
		n.split = n.split || b.split
	}
	return n
}

// neat reports whether the names keep their words whole and need at most three lines.
func (n names) neat() bool { return !n.split && n.tallest < 3.5*leading*smallSize }

// levelNames lays the categories' names level under columns of that width, if they fit.
func levelNames(categories []string, column vg.Length) (n names, fit bool) {
	if column < 2*labelGap {
		return n, false
	}
	n = wrapNames(categories, 1, column-labelGap)
	return n, n.neat()
}

// columnNames lays the names level if they fit. Otherwise they stand upright, and are thinned if they still would touch.
func columnNames(categories []string, width vg.Length) names {
	column := width / vg.Length(len(categories))
	n, fit := levelNames(categories, column)
	if fit {
		return n
	}
	stride := int(math.Ceil(float64((leading*smallSize + 1) / column)))
	for length := vg.Length(60); ; length *= 1.5 {
		n = wrapNames(categories, stride, length)
		if n.tallest < vg.Length(stride)*column && (!n.split || length > 150) {
			n.upright = true
			return n
		}
	}
}

// depth is how far the names of columns reach down.
func (n names) depth() vg.Length {
	if n.upright {
		return n.widest
	}
	return n.tallest
}

func rowNames(categories []string, width vg.Length) names {
	return wrapNames(categories, 1+(len(categories)-1)/maxRows, width)
}

// widestLabel is that of some ticks.
func widestLabel(ticks []tick) (width vg.Length) {
	for _, t := range ticks {
		width = max(width, widthOf(t.label, smallSize))
	}
	return width
}

// levelTicksFit reports whether the labels of a level axis of that length keep apart.
func levelTicksFit(ticks []tick, e extent, length vg.Length) bool {
	end := -unbounded
	for _, t := range ticks {
		if t.label == "" {
			continue
		}
		middle, half := vg.Length(e.share(t.value))*length, widthOf(t.label, smallSize)/2
		if middle-half < end+2*labelGap {
			return false
		}
		end = middle + half
	}
	return true
}

// fittingTicks returns the preferred ticks of a level axis if they fit, and else as many round ones as do.
func fittingTicks(preferred []tick, e extent, length vg.Length) []tick {
	if preferred != nil && levelTicksFit(preferred, e, length) {
		return preferred
	}
	var ticks []tick
	for _, steps := range []float64{mostSteps, 4.5, 3.2, 2.2} {
		ticks = e.ticks(steps)
		if levelTicksFit(ticks, e, length) {
			break
		}
	}
	return ticks
}

// apart drops each label that would touch an earlier one.
func apart(labels []label) (kept []label) {
	for _, l := range labels {
		padded := vg.Rectangle{Min: l.box.Min.Sub(vg.Point{X: labelGap / 2}), Max: l.box.Max.Add(vg.Point{X: labelGap / 2})}
		if !slices.ContainsFunc(kept, func(earlier label) bool { return overlap(padded, earlier.box) }) {
			kept = append(kept, l)
		}
	}
	return kept
}

func overlap(a, b vg.Rectangle) bool {
	return a.Min.X < b.Max.X && b.Min.X < a.Max.X && a.Min.Y < b.Max.Y && b.Min.Y < a.Max.Y
}

// within moves a label sideways until it lies between two limits.
func (l label) within(left, right vg.Length) label {
	shift := vg.Point{X: max(0, left-l.box.Min.X) - max(0, l.box.Max.X-right)}
	l.box = vg.Rectangle{Min: l.box.Min.Add(shift), Max: l.box.Max.Add(shift)}
	return l
}
