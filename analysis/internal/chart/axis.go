package chart

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// An extent is the range of the values that an axis must show.
type extent struct {
	low, high float64
	log       bool
}

func newExtent(log bool) extent { return extent{math.Inf(1), math.Inf(-1), log} }

// drawable reports whether the axis has a place for the value.
func drawable(value float64, log bool) bool {
	return math.Abs(value) < 1e300 && (!log || value > 1e-300)
}

func (e *extent) include(values ...float64) {
	for _, value := range values {
		if drawable(value, e.log) {
			e.low, e.high = min(e.low, value), max(e.high, value)
		}
	}
}

// padded adds that share of the extent as a margin at each end that is not zero. The result is never a single value.
func (e extent) padded(margin float64) extent {
	if e.low > e.high {
		e.low, e.high = 1, 1
	}
	size := math.Abs(e.high)
	single := e.high-e.low <= 1e-9*size
	if e.log {
		if single {
			margin = 0.25
		}
		pad := math.Exp(min(10, margin*max(math.Log(e.high)-math.Log(e.low), math.Log(4))))
		return extent{e.low / pad, e.high * pad, true}
	}
	pad := (e.high - e.low) * margin
	if single {
		pad = max(size/10, math.SmallestNonzeroFloat32)
	}
	if single && size == 0 {
		pad = 1
	}
	if e.low >= 0 {
		return extent{max(0, e.low-pad), e.high + pad, false}
	}
	return extent{e.low - pad, e.high + pad, false}
}

// share is how far along the extent a value lies, from 0 to 1. A value beyond an end is at that end.
func (e extent) share(value float64) float64 {
	value = min(max(value, e.low), e.high)
	switch {
	case e.high <= e.low:
		return 0.5
	case e.log:
		return (math.Log(value) - math.Log(e.low)) / (math.Log(e.high) - math.Log(e.low))
	}
	return (value - e.low) / (e.high - e.low)
}

// A tick without a label is a minor one.
type tick struct {
	value float64
	label string
}

// mostSteps is the most intervals between labelled ticks.
const mostSteps = 6.5

// ticks has labels at about that many intervals, or fewer.
func (e extent) ticks(steps float64) []tick {
	if !e.log || e.high < 6*e.low {
		return linearTicks(e.low, e.high, steps)
	}
	decades := math.Log10(e.high) - math.Log10(e.low)
	stride := math.Ceil(decades / (steps + 1))
	// Powers of ten are shorter than long rows of zeros.
	powers := decades >= steps/3 && (e.high >= 1e5 || e.low <= 1e-4)
	var ticks []tick
	for power := stride * math.Floor(math.Log10(e.low)/stride); power <= math.Log10(e.high); power += stride {
		unit := math.Pow(10, power)
		for multiple := 1.0; multiple < 10 && (multiple == 1 || stride == 1); multiple++ {
			t := tick{value: multiple * unit}
			if multiple == 1 || decades < steps/3 && (multiple == 2 || multiple == 5) {
				t.label = tickLabel(t.value, unit)
			}
			if t.label != "" && powers && power != 0 {
				t.label = shortExponent.Replace("1e" + strconv.Itoa(int(power)))
			}
			if t.value >= e.low && t.value <= e.high {
				ticks = append(ticks, t)
			}
		}
	}
	return ticks
}

// linearTicks are multiples of 1, 2 or 5 times a power of ten.
func linearTicks(low, high, steps float64) (ticks []tick) {
	rough := (high - low) / steps
	if rough < 1e-305 {
		return []tick{{low, tickLabel(low, low)}}
	}
	unit := math.Pow(10, math.Floor(math.Log10(rough)))
	step := 10 * unit
	for _, multiple := range []float64{5, 2, 1} {
		if multiple*unit >= rough {
			step = multiple * unit
		}
	}
	for i := math.Ceil(low / step); i*step <= high; i++ {
		ticks = append(ticks, tick{i * step, tickLabel(i*step, step)})
	}
	return ticks
}

var shortExponent = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e−", "-", "−")

// tickLabel writes as many decimals as the step needs, and groups thousands.
func tickLabel(value, step float64) string {
	if value == 0 {
		return "0"
	}
	if size := math.Abs(value); size >= 1e9 || size < 1e-5 {
		return shortExponent.Replace(strconv.FormatFloat(value, 'g', digitsFor(size, step), 64))
	}
	decimals := max(0, -int(math.Floor(math.Log10(step)+1e-9)))
	label := strconv.FormatFloat(math.Abs(value), 'f', decimals, 64)
	if decimals == 0 {
		for i := len(label) - 3; i > 0; i -= 3 {
			label = label[:i] + "," + label[i:]
		}
	}
	if value < 0 {
		return "−" + label
	}
	return label
}

// digitsFor is the significant digits that tell numbers of some size apart when they are a step apart.
func digitsFor(size, step float64) int {
	return max(1, 1+int(math.Floor(math.Log10(size)+1e-9)-math.Floor(math.Log10(math.Abs(step))+1e-9)))
}

// yExtent is the range of a panel's y axis, with its margins.
func (c *Chart) yExtent(panel *Panel) extent {
	e := newExtent(panel.Log)
	negative := false
	for i := range c.Panels {
		other := &c.Panels[i]
		if other != panel && (panel.Scale == 0 || other.Scale != panel.Scale) {
			continue
		}
		e.include(other.Band...)
		for point := range other.Points() {
			e.include(point.Y, point.Low, point.High, point.Reference)
			negative = negative || point.Y < 0 || point.Reference < 0
			if c.Kind == Rectangles {
				e.include(point.YEnd)
			}
		}
	}
	if panel.Neutral != nil {
		e.include(*panel.Neutral)
	}
	switch {
	case c.Kind == Rectangles:
		return e.padded(0)
	case c.Kind == Forest:
	case c.Kind == Bars && panel.Log:
		e.include(e.low / 2)
	case c.Kind == Bars && !negative:
		// The bars stand on the axis. An interval that goes below it is drawn open.
		e.include(0)
		e.low = 0
	case c.Kind == Bars, c.Kind == Series, e.low < e.high/3:
		// A bar's length must be its value; and an axis that nearly reaches zero may as well.
		e.include(0)
	}
	return e.padded(0.06)
}

// xExtent is by default logarithmic for levels that span two orders of magnitude.
func (c *Chart) xExtent() extent {
	if len(c.Categories) > 0 {
		return extent{low: -0.5, high: float64(len(c.Categories)) - 0.5}
	}
	e := newExtent(c.XScale == "log")
	for i := range c.Panels {
		for point := range c.Panels[i].Points() {
			e.include(point.X)
			if c.Kind == Rectangles {
				e.include(point.XEnd)
			}
		}
	}
	e.log = e.log || c.XScale == "" && (c.Kind == Lines || c.Kind == Scatter) && e.low > 0 && e.high >= 100*e.low
	if c.Kind == Rectangles {
		return e.padded(0)
	}
	if c.Kind == Series {
		return e.padded(0.01)
	}
	return e.padded(0.05)
}

// levelTicks returns ticks at the markers of a chart of lines, if they are few, evenly spread and short to write.
func (c *Chart) levelTicks(x extent) (ticks []tick) {
	if c.Kind != Lines {
		return nil
	}
	var levels []float64
	for i := range c.Panels {
		for point := range c.Panels[i].Points() {
			if !slices.Contains(levels, point.X) {
				levels = append(levels, point.X)
			}
			if len(levels) > 7 {
				return nil
			}
		}
	}
	if len(levels) < 2 {
		return nil
	}
	slices.Sort(levels)
	for i, level := range levels {
		label := strconv.FormatFloat(level, 'f', -1, 64)
		crowded := i > 0 && x.share(level)-x.share(levels[i-1]) < 0.5/float64(len(levels))
		if len(label) > 5 || crowded {
			return nil
		}
		ticks = append(ticks, tick{level, label})
	}
	return ticks
}
