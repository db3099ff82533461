package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Equal values in random runs do not show that no run differs: an event of one
// run in ten is missing from a third of all samples of ten. This file allows for
// the runs that were not seen.

const (
	// EnoughEqualRuns is how many runs must be equal before that says anything,
	// where nothing varies. An event of one run in twenty shows in 95% of such samples.
	EnoughEqualRuns = 60
	// enoughForIdentity is how many pairs must keep one offset or factor, while both
	// sides vary, before that is taken as the work of their common random numbers.
	enoughForIdentity = 20
)

// unseenShare bounds the share of runs that differ, when none of n did (Clopper and Pearson's interval).
func unseenShare(n int, confidence float64) float64 {
	return 1 - math.Pow((1-confidence)/2, 1/float64(n))
}

// CautiousInterval is Interval, widened for each random side that shows no spread. An unseen run is
// taken to differ by the greatest magnitude on any side, or by 1 if that is more.
// There is no interval if nothing varies at all in fewer than EnoughEqualRuns.
func (e Effect) CautiousInterval(confidence float64) Interval {
	doubted := e.doubtedSides()
	if len(doubted) == 0 || math.IsNaN(e.Mean) {
		return e.Interval(confidence)
	}
	nothingVaries := !slices.ContainsFunc(e.sides, func(side Side) bool { return !IsFlat(side.Values) })
	if nothingVaries && e.N < EnoughEqualRuns {
		return NoInterval()
	}
	shift := unseenShare(e.N, confidence) * max(1, largest(e.sides))
	plain := e.Interval(confidence)
	widened := plain
	for _, direction := range []float64{-1, 1} {
		moved := e.measure(e.shifted(doubted, direction*shift)).Interval(confidence)
		if math.IsNaN(moved.Low) {
			// A side of a ratio has reached 0.
			moved = Interval{plain.Low, math.Inf(1)}
			if direction < 0 {
				moved = Interval{possibleRatios(e.sides).Low, plain.High}
			}
		}
		widened = Interval{min(widened.Low, moved.Low), max(widened.High, moved.High)}
	}
	return widened
}

// SidesVary reports whether every random side shows some spread.
func (e Effect) SidesVary() bool {
	return e.N > 1 && !slices.ContainsFunc(e.sides, func(side Side) bool { return !side.Fixed && IsFlat(side.Values) })
}

// Doubted reports whether CautiousInterval differs from Interval.
func (e Effect) Doubted() bool { return len(e.doubtedSides()) > 0 }

// doubtedSides lists the random sides that never vary. If all vary but the effect does not, the first random one stands for them.
func (e Effect) doubtedSides() []int {
	// An effect that varies has an interval of its own, and a side that stayed level through so many runs adds no doubt to it.
	if e.N < 2 || !e.Flat && e.N >= EnoughEqualRuns {
		return nil
	}
	var random, flat []int
	for s, side := range e.sides {
		if side.Fixed {
			continue
		}
		random = append(random, s)
		if IsFlat(side.Values) {
			flat = append(flat, s)
		}
	}
	if len(flat) > 0 || len(random) == 0 || !e.Flat {
		return flat
	}
	// Sides that are the very same may only be waiting for the rare event that parts them.
	identical := len(e.sides) > 1 && slices.Equal(e.sides[0].Values, e.sides[1].Values)
	if e.N >= enoughForIdentity && !identical {
		return nil
	}
	return random[:1]
}

// shifted moves some sides so that the effect moves the way of by. No side of a ratio changes its sign.
func (e Effect) shifted(which []int, by float64) []Side {
	sides := slices.Clone(e.sides)
	for _, s := range which {
		values := slices.Clone(sides[s].Values)
		floats.AddConst(by*sides[s].Sign, values)
		for r, before := range sides[s].Values {
			if e.isRatio && (before < 0) != (values[r] < 0) {
				values[r] = 0
			}
		}
		sides[s].Values = values
	}
	return sides
}
