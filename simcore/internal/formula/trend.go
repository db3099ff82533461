package formula

import "math"

// A direction is how a value goes as a job is taken to be older: its wait longer and its submit time earlier.
// Neither rising nor falling need be strict, so rounding cannot break them.
type direction int

const (
	flat direction = iota
	rising
	falling
	unknown
)

func (d direction) reversed() direction {
	switch d {
	case rising:
		return falling
	case falling:
		return rising
	}
	return d
}

// with is the direction of something that follows both d and other, as their sum does.
func (d direction) with(other direction) direction {
	switch {
	case d == flat:
		return other
	case other == flat || other == d:
		return d
	}
	return unknown
}

// A trend is what can be proved of a node for every job.
//
// A node with a known direction may be NaN for all ages up to some age, as wait / 0 is at
// first. That does no harm: arithmetic passes NaN on, and it ranks last.
type trend struct {
	direction direction
	// low and high bound its values other than NaN.
	low, high float64
}

// huge and tiny bound the quantities of a job. They need only be true, not close.
const (
	huge = 1e30
	tiny = 1e-30
)

var variableTrends = [variableCount]trend{
	Submit: {falling, 0, huge}, LogSubmit: {flat, 0, huge}, Predicted: {flat, tiny, huge}, Requested: {flat, 0, huge},
	Processors: {flat, 1, huge}, Memory: {flat, 0, huge}, Queue: {flat, -huge, huge},
	Attained: {flat, 0, huge}, Remaining: {flat, 0, huge}, RequestedProcessors: {flat, 1, huge},
	Wait: {rising, 0, huge}, Usage: {flat, 0, huge}, RunningJobs: {flat, 0, huge},
	GPUs: {flat, 0, huge}, Nodes: {flat, 0, huge}, Partition: {flat, 0, huge}, Account: {flat, 0, huge},
	Hour: {flat, 0, huge}, Weekday: {flat, 0, huge}, CarbonIntensity: {flat, -huge, huge}, Price: {flat, -huge, huge},
	FreeProcessors: {flat, 0, huge}, FreeMemory: {flat, 0, huge}, FreeGPUs: {flat, 0, huge}, FreeNodes: {flat, 0, huge},
	SiteJobs: {flat, 0, huge}, SiteFree: {flat, 0, huge}, SiteBacklog: {flat, 0, huge}, SiteStart: {flat, 0, huge},
	SiteProcessors: {flat, 1, huge}, SiteSpeed: {flat, tiny, huge}, SitePrice: {flat, 0, huge},
}

// spanning returns the trend whose bounds hold the values, or any number if one of them is NaN.
func spanning(d direction, values ...float64) trend {
	t := trend{d, math.Inf(1), math.Inf(-1)}
	for _, value := range values {
		if math.IsNaN(value) {
			return unbounded(d)
		}
		t.low = min(t.low, value)
		t.high = max(t.high, value)
	}
	return t
}

// unbounded is the trend of a node that may be anything, NaN too, and so keeps a direction only if it is flat.
func unbounded(d direction) trend {
	if d != flat {
		d = unknown
	}
	return trend{d, math.Inf(-1), math.Inf(1)}
}

// isPositive allows +0 but not -0, which would turn a quotient's sign.
func (t trend) isPositive() bool { return !math.Signbit(t.low) }

func (t trend) isFinite() bool { return !math.IsInf(t.low, 0) && !math.IsInf(t.high, 0) }

func (t trend) negated() trend { return trend{t.direction.reversed(), -t.high, -t.low} }

func trendOf(n *node) trend {
	switch n.operation {
	case constant:
		return spanning(flat, n.number)
	case variable:
		return variableTrends[n.variable]
	}
	operands := make([]trend, len(n.operands))
	joint := flat
	for i, operand := range n.operands {
		operands[i] = trendOf(operand)
		joint = joint.with(operands[i].direction)
	}
	a, b := operands[0], operands[len(operands)-1]
	switch op := n.operation; op {
	case negate:
		return a.negated()
	case add:
		return sumTrend(a, b)
	case subtract:
		return sumTrend(a, b.negated())
	case multiply:
		return productTrend(a, b)
	case divide:
		return quotientTrend(a, b)
	case minimum, maximum:
		return spanning(joint, op.apply(a.low, b.low), op.apply(a.high, b.high))
	case power:
		return powerTrend(a, b)
	case cube, exponential:
		return spanning(joint, op.apply(a.low, 0), op.apply(a.high, 0))
	case square, squareRoot, logE, log2, log10:
		if a.isPositive() {
			return spanning(joint, op.apply(a.low, 0), op.apply(a.high, 0))
		}
	case choose:
		if a.direction == flat {
			return spanning(joint, operands[1].low, operands[1].high, b.low, b.high)
		}
	}
	return unbounded(joint)
}

func sumTrend(a, b trend) trend {
	joint := a.direction.with(b.direction)
	// Opposite infinities add up to NaN.
	if math.IsNaN(a.low+b.high) || math.IsNaN(a.high+b.low) {
		return unbounded(joint)
	}
	return spanning(joint, a.low+b.low, a.high+b.high)
}

func productTrend(a, b trend) trend {
	switch {
	case a.high < 0:
		return productTrend(a.negated(), b).negated()
	case b.high < 0:
		return productTrend(a, b.negated()).negated()
	}
	joint := a.direction.with(b.direction)
	corners := []float64{a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high}
	bothPositive := a.isPositive() && b.isPositive()
	if bothPositive || isScale(a) || isScale(b) {
		return spanning(joint, corners...)
	}
	return unbounded(joint)
}

// isScale reports whether multiplying by the node keeps the direction of any other.
func isScale(t trend) bool { return t.direction == flat && t.low > 0 && t.isFinite() }

func quotientTrend(a, b trend) trend {
	joint := a.direction.with(b.direction.reversed())
	bothPositive := a.isPositive() && b.isPositive()
	switch {
	case isScale(b), bothPositive && b.low > 0:
		return spanning(joint, a.low/b.low, a.low/b.high, a.high/b.low, a.high/b.high)
	case bothPositive && a.isFinite() && a.direction == rising && b.direction == flat:
		// The divisor may be 0, which gives NaN only until a rises above 0.
		return trend{rising, 0, math.Inf(1)}
	}
	return unbounded(joint)
}

func powerTrend(base, exponent trend) trend {
	if !base.isPositive() || exponent.low != exponent.high || exponent.direction != flat {
		return unbounded(base.direction.with(exponent.direction))
	}
	d := base.direction
	if exponent.low < 0 {
		d = d.reversed()
	}
	return spanning(d, raise(base.low, exponent.low), raise(base.high, exponent.low))
}
