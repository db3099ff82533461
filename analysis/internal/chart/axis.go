package chart

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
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

// apply sets the axis to the extent, with that share of it as a margin at each end that is not zero.
func (e extent) apply(axis *plot.Axis, margin float64) {
	if e.low > e.high {
		e.low, e.high = 1, 1
	}
	if e.log {
		pad := math.Pow(max(e.high/e.low, 4), margin)
		// The axis is linear in the logarithm: on its own log scale the library misplaces the label and leaves a gap for it.
		ticks := logTicks(e.low/pad, e.high*pad)
		for i := range ticks {
			ticks[i].Value = math.Log(ticks[i].Value)
		}
		axis.Min, axis.Max, axis.Tick.Marker = math.Log(e.low/pad), math.Log(e.high*pad), ticks
		return
	}
	pad := (e.high - e.low) * margin
	if size := math.Abs(e.high); e.high-e.low <= 1e-9*size {
		pad = max(size/10, math.SmallestNonzeroFloat32)
		if size == 0 {
			pad = 1
		}
	}
	axis.Min, axis.Max = e.low-pad, e.high+pad
	if e.low >= 0 {
		axis.Min = max(0, axis.Min)
	}
	axis.Tick.Marker = linearTicks(axis.Min, axis.Max)
}

// placer turns a value into a place along an axis. An interval that reaches past its end stops there.
func placer(axis *plot.Axis, log bool, transform func(float64) vg.Length) func(float64) vg.Length {
	return func(value float64) vg.Length {
		if log {
			value = math.Log(max(value, math.SmallestNonzeroFloat64))
		}
		return transform(min(max(value, axis.Min), axis.Max))
	}
}

// linearTicks are three to seven multiples of 1, 2 or 5 times a power of ten.
func linearTicks(low, high float64) plot.ConstantTicks {
	rough := (high - low) / 6.5
	unit := math.Pow(10, math.Floor(math.Log10(rough)))
	step := 10 * unit
	for _, multiple := range []float64{5, 2, 1} {
		if multiple*unit >= rough {
			step = multiple * unit
		}
	}
	var ticks plot.ConstantTicks
	for i := math.Ceil(low / step); i*step <= high; i++ {
		ticks = append(ticks, plot.Tick{Value: i * step, Label: tickLabel(i*step, step)})
	}
	return ticks
}

func logTicks(low, high float64) plot.ConstantTicks {
	decades := math.Log10(high / low)
	if decades < 0.8 {
		return linearTicks(low, high)
	}
	var ticks plot.ConstantTicks
	stride := math.Ceil(decades / 8)
	for power := math.Floor(math.Log10(low)); power <= math.Log10(high); power += stride {
		unit := math.Pow(10, power)
		for multiple := 1.0; multiple < 10 && (multiple == 1 || stride == 1); multiple++ {
			tick := plot.Tick{Value: multiple * unit}
			if multiple == 1 || decades < 2.2 && (multiple == 2 || multiple == 5) {
				tick.Label = tickLabel(tick.Value, unit)
			}
			if tick.Value >= low && tick.Value <= high {
				ticks = append(ticks, tick)
			}
		}
	}
	return ticks
}

// tickLabel writes as many decimals as the step needs, and groups thousands.
func tickLabel(value, step float64) string {
	if value == 0 {
		return "0"
	}
	if size := math.Abs(value); size >= 1e10 || size < 1e-5 {
		return strconv.FormatFloat(value, 'g', 6, 64)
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
