package stats

import (
	"math"
	"slices"
)

// A Side is one part of a comparison, with a value for each replication.
type Side struct {
	Values []float64
	// Sign is 1 for a side that is added or multiplies, and -1 for one that is subtracted or divides.
	Sign float64
	// Fixed says that the side has no randomness, so that equal values are no accident.
	Fixed bool
}

// An Effect is what paired sides estimate. The sides must be equally long and hold no NaN.
type Effect struct {
	N    int
	Mean float64
	// P is two-sided, for no effect: a difference of 0 or a ratio of 1.
	P float64
	// Flat says that every replication shows the same effect, so that the interval has no width.
	Flat bool

	interval func(confidence float64) Interval
	sides    []Side
	// measure made the effect, and can make it again from other sides.
	measure func([]Side) Effect
	isRatio bool
}

// Interval holds the true effect with that confidence.
func (e Effect) Interval(confidence float64) Interval {
	if e.N < 2 || math.IsNaN(e.Mean) {
		return NoInterval()
	}
	if e.Flat {
		return Interval{e.Mean, e.Mean}
	}
	return e.interval(confidence)
}

// Difference is the mean of the sides' signed sum, with the paired t interval stretched for skew. Of one side it is that side's mean.
func Difference(sides []Side) Effect {
	sums := signedSums(sides, func(_ int, x float64) float64 { return x })
	sample := Describe(sums)
	e := Effect{N: sample.N, Mean: sample.Mean, sides: sides, measure: Difference}
	e.interval = func(confidence float64) Interval { return MeanInterval(sums, Shape{}, confidence) }
	e.Flat = e.N > 1 && spread(sums) <= Rounding*largest(sides)
	e.P = pValue(sums, largest(sides))
	return e
}

// GeometricRatio is the geometric mean of each replication's ratio. Every value must be above 0.
// It describes the typical replication, and can lie on the other side of 1 from the ratio of the means.
func GeometricRatio(sides []Side) Effect {
	logs := signedSums(sides, func(_ int, x float64) float64 { return math.Log(x) })
	sample := Describe(logs)
	e := Effect{N: sample.N, Mean: math.Exp(sample.Mean), sides: sides, measure: GeometricRatio, isRatio: true}
	e.Flat = e.N > 1 && spread(logs) <= Rounding
	e.P = pValue(logs, 1)
	e.interval = func(confidence float64) Interval {
		i := sample.Interval(confidence)
		return Interval{math.Exp(i.Low), math.Exp(i.High)}
	}
	return e
}

// signedSums adds the sides up for each replication, after changing each value.
func signedSums(sides []Side, change func(side int, x float64) float64) []float64 {
	sums := make([]float64, len(sides[0].Values))
	for s, side := range sides {
		for r, x := range side.Values {
			sums[r] += side.Sign * change(s, x)
		}
	}
	return sums
}

// largest is the greatest magnitude on any side.
func largest(sides []Side) float64 {
	var most float64
	for _, side := range sides {
		if len(side.Values) > 0 {
			most = max(most, magnitude(side.Values))
		}
	}
	return most
}

// pValue tests whether differences of values of that magnitude have a mean of 0.
// Equal differences would give the t test certainty, so they get the sign test.
func pValue(differences []float64, size float64) float64 {
	switch {
	case len(differences) < 2 || slices.ContainsFunc(differences, math.IsNaN):
		return math.NaN()
	case magnitude(differences) <= Rounding*size:
		return 1
	case spread(differences) <= Rounding*size:
		return math.Pow(0.5, float64(len(differences)-1))
	}
	return Describe(differences).P()
}
