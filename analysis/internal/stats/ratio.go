package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// RatioOfMeans is the product of the sides' means, each to the power of its sign. Two sides
// are a subject and its baseline; four are a ratio of two such ratios. It is NaN where it would divide by 0.
func RatioOfMeans(sides []Side) Effect {
	e := Effect{N: len(sides[0].Values), Mean: 1, P: math.NaN(), sides: sides, measure: RatioOfMeans, isRatio: true}
	samples := make([]Sample, len(sides))
	for s, side := range sides {
		samples[s] = Describe(side.Values)
		switch {
		case side.Sign > 0:
			e.Mean *= samples[s].Mean
		case samples[s].Mean == 0:
			e.Mean = math.NaN()
		default:
			e.Mean /= samples[s].Mean
		}
	}
	if e.N < 2 || math.IsNaN(e.Mean) {
		return e
	}
	if len(sides) == 2 {
		return withFieller(e, samples[1])
	}
	return withDelta(e, samples)
}

// withFieller gives the ratio x/y the interval of Fieller (1954): every θ for which the
// paired t test finds the mean of x - θy to be 0. So it leaves out 1 just when the t test of
// x - y rejects, and it has no bound where the mean of y may itself be 0.
func withFieller(e Effect, denominator Sample) Effect {
	x, y := e.sides[0].Values, e.sides[1].Values
	// Working from the residuals about the estimate loses no digits when the sides are closely paired.
	residuals := floats.AddScaledTo(make([]float64, e.N), x, -e.Mean, y)
	e.Flat = spread(residuals) <= Rounding*magnitude(x)
	e.P = Difference(e.sides).P

	residualVariance := stat.Variance(residuals, nil) / float64(e.N)
	covariance := stat.Covariance(residuals, y, nil) / float64(e.N)
	whole := possibleRatios(e.sides)
	e.interval = func(confidence float64) Interval {
		t := tCritical(confidence, e.N-1)
		// The distance d from the estimate must satisfy a·d² + 2b·d + c <= 0.
		a := denominator.Mean*denominator.Mean - t*t*denominator.StdErr*denominator.StdErr
		b := t * t * covariance
		c := -t * t * residualVariance
		root := math.Sqrt(b*b - a*c)
		first, second := e.Mean+(-b-root)/a, e.Mean+(-b+root)/a
		switch {
		case a > 0:
			return Interval{max(first, whole.Low), second}
		case second < whole.Low && first <= e.Mean:
			// The solutions are two rays, and the lower one is all negative.
			return Interval{max(first, whole.Low), whole.High}
		}
		return whole
	}
	return e
}

// withDelta gives a ratio of ratios a t interval for its logarithm, whose error is to first order
// the signed sum of the sides' relative errors. That fails for a side whose mean may be 0.
func withDelta(e Effect, samples []Sample) Effect {
	relative := signedSums(e.sides, func(s int, x float64) float64 { return x/samples[s].Mean - 1 })
	logarithm := Sample{N: e.N, Mean: math.Log(e.Mean), StdErr: Describe(relative).StdErr}
	e.Flat = spread(relative) <= Rounding
	floats.AddConst(logarithm.Mean, relative)
	e.P = pValue(relative, 1)
	e.interval = func(confidence float64) Interval {
		mayBeZero := slices.ContainsFunc(samples, func(s Sample) bool { return s.Interval(confidence).Contains(0) })
		if mayBeZero {
			return possibleRatios(e.sides)
		}
		factor := math.Exp(tCritical(confidence, e.N-1) * logarithm.StdErr)
		return Interval{min(e.Mean/factor, e.Mean*factor), max(e.Mean/factor, e.Mean*factor)}
	}
	return e
}

// possibleRatios is all that a ratio of these sides could be: no less than 0, if no value is.
func possibleRatios(sides []Side) Interval {
	if slices.ContainsFunc(sides, func(side Side) bool { return slices.Min(side.Values) < 0 }) {
		return Interval{math.Inf(-1), math.Inf(1)}
	}
	return Interval{0, math.Inf(1)}
}
