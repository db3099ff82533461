package stats

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/stat/distuv"
)

// An Interval is a range of values. Its ends are NaN where there is none, and infinite where the data set no bound.
type Interval struct{ Low, High float64 }

// NoInterval is the interval of fewer than two values.
func NoInterval() Interval { return Interval{math.NaN(), math.NaN()} }

// Contains reports whether x is in the interval.
func (i Interval) Contains(x float64) bool { return i.Low <= x && x <= i.High }

// A Sample is the mean of independent values, with its standard error.
type Sample struct {
	N            int
	Mean, StdErr float64
}

// Describe summarises the values that are not NaN.
func Describe(values []float64) Sample {
	s := Sample{Mean: math.NaN(), StdErr: math.NaN()}
	// Summing distances from the first value makes the mean of equal values exact.
	var origin, sum float64
	for _, x := range values {
		if math.IsNaN(x) {
			continue
		}
		s.N++
		if s.N == 1 && !math.IsInf(x, 0) {
			origin = x
		}
		sum += x - origin
	}
	if s.N == 0 {
		return s
	}
	s.Mean = origin + sum/float64(s.N)
	if s.N == 1 {
		return s
	}
	var squares float64
	for _, x := range values {
		if !math.IsNaN(x) {
			squares += (x - s.Mean) * (x - s.Mean)
		}
	}
	s.StdErr = math.Sqrt(squares / float64(s.N-1) / float64(s.N))
	return s
}

// Interval is Student's t interval for the true mean.
func (s Sample) Interval(confidence float64) Interval {
	if s.N < 2 {
		return NoInterval()
	}
	halfWidth := tCritical(confidence, s.N-1) * s.StdErr
	return Interval{s.Mean - halfWidth, s.Mean + halfWidth}
}

// P is the two-sided p-value of the t test that the true mean is 0.
func (s Sample) P() float64 {
	switch {
	case s.N < 2 || math.IsNaN(s.StdErr):
		return math.NaN()
	case s.Mean == 0:
		return 1
	}
	return 2 * studentsT(s.N-1).CDF(-math.Abs(s.Mean)/s.StdErr)
}

func studentsT(freedom int) distuv.StudentsT {
	return distuv.StudentsT{Sigma: 1, Nu: float64(freedom)}
}

type criticalKey struct {
	confidence float64
	freedom    int
}

// criticals remembers t quantiles by criticalKey: each takes an iterative inversion.
var criticals sync.Map

// tCritical is the half-width of a two-sided t interval, in standard errors.
func tCritical(confidence float64, freedom int) float64 {
	key := criticalKey{confidence, freedom}
	critical, known := criticals.Load(key)
	if !known {
		critical = studentsT(freedom).Quantile((1 + confidence) / 2)
		criticals.Store(key, critical)
	}
	return critical.(float64)
}

// Rounding is the share of their magnitude within which values differ only by rounding.
const Rounding = 1e-12

// IsFlat reports whether the values are equal but for rounding. There must be one at least.
func IsFlat(values []float64) bool {
	return spread(values) <= Rounding*magnitude(values)
}

func spread(values []float64) float64 { return slices.Max(values) - slices.Min(values) }

func magnitude(values []float64) float64 {
	return max(math.Abs(slices.Min(values)), math.Abs(slices.Max(values)))
}

func withoutNaN(values []float64) []float64 {
	return slices.DeleteFunc(slices.Clone(values), math.IsNaN)
}

// Quartiles returns the least value, the three quartiles and the greatest, leaving out NaN.
// It interpolates as R and NumPy do by default.
func Quartiles(values []float64) [5]float64 {
	sorted := withoutNaN(values)
	slices.Sort(sorted)
	var five [5]float64
	for i := range five {
		if len(sorted) == 0 {
			five[i] = math.NaN()
			continue
		}
		rank, fraction := math.Modf(float64(i*(len(sorted)-1)) / 4)
		five[i] = sorted[int(rank)]
		if fraction > 0 && !math.IsInf(five[i], 0) {
			five[i] += fraction * (sorted[int(rank)+1] - five[i])
		}
	}
	return five
}
