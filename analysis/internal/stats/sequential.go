package stats

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// A Lack is why a sample is not yet precise enough.
type Lack int

// The lacks, from the least to the gravest.
const (
	// LacksNothing means that no more values are needed.
	LacksNothing Lack = iota
	// LacksMargin means that the interval is narrow enough, but may be so by luck.
	LacksMargin
	// LacksSymmetry means that the values are too skewed for a t interval of so few.
	LacksSymmetry
	// LacksWidth means that the interval is too wide.
	LacksWidth
	// LacksSpread means that all values are equal, which so few cannot show to be the rule.
	LacksSpread
	// LacksValues means that there are not two.
	LacksValues
)

// A Need says how far a sample is from a precision.
type Need struct {
	Lack Lack
	// Growth is the count that the sample asks for, over the count that it has.
	Growth float64
	// Reached is the distance from the mean to the interval's farther end, over the mean.
	Reached float64
}

const (
	// soundCount is the fewest values at which to stop. A tail of one run in ten is missing from 1.5% of such samples.
	soundCount = 40
	// perSquaredSkew is twice Cochran's rule for a mean to be nearly normal, n > 25·skewness²,
	// since a sample understates the skew of a long tail.
	perSquaredSkew = 50
	// varianceMargin is how many of its own standard errors are added to the variance.
	varianceMargin = 2
)

// NeedOf judges whether both ends of the values' interval are within relative times their mean. To stop at the first
// narrow interval would favour samples that lack their rare large values, whose mean is off as well.
// So the variance is taken at the high end of what it may be, and a skewed sample must be larger.
func NeedOf(values []float64, interval Interval, relative, confidence float64) Need {
	values = withoutNaN(values)
	sample := Describe(values)
	n := float64(sample.N)
	if sample.N < 2 || math.IsNaN(sample.StdErr) {
		return Need{Lack: LacksValues, Growth: math.Inf(1), Reached: math.NaN()}
	}
	if IsFlat(values) {
		return needOfEqual(sample, relative, confidence)
	}
	need := Need{Reached: max(interval.High-sample.Mean, sample.Mean-interval.Low) / math.Abs(sample.Mean)}
	share := need.Reached / relative

	variance := stat.Moment(2, values, nil)
	skewness := stat.Moment(3, values, nil) / math.Pow(variance, 1.5)
	kurtosis := max(3, stat.Moment(4, values, nil)/(variance*variance))
	// The margin is put on the plain t interval. On the stretched one it would favour samples that understate their skew.
	plainShare := (sample.Interval(confidence).High - sample.Mean) / math.Abs(sample.Mean) / relative
	forWidth := max(share*share, plainShare*plainShare*(1+varianceMargin*math.Sqrt((kurtosis-1)/n)))
	// The skew is taken one standard error higher. Only what is there without that counts as a lack of symmetry.
	highSkew := math.Abs(skewness) + math.Sqrt(6/n)
	need.Growth = max(forWidth, soundCount/n, perSquaredSkew*highSkew*highSkew/n)
	switch {
	case share > 1:
		need.Lack = LacksWidth
	case n >= soundCount && perSquaredSkew*skewness*skewness > n:
		need.Lack = LacksSymmetry
	case need.Growth > 1:
		need.Lack = LacksMargin
	}
	return need
}

// needOfEqual is content once the runs that may differ are a smaller share than the precision. A mean of 0 has no relative precision.
func needOfEqual(sample Sample, relative, confidence float64) Need {
	if sample.Mean != 0 && sample.N >= EnoughEqualRuns && unseenShare(sample.N, confidence) <= relative {
		return Need{}
	}
	return Need{Lack: LacksSpread, Growth: math.Inf(1)}
}

// NextCount aims at the count that is asked for. It at most doubles, since an early variance
// is rough, and adds at least a fifth, since every look is a chance to stop by luck.
func NextCount(count int, growth float64) int {
	return int(math.Ceil(float64(count) * min(max(growth, 1.2), 2)))
}
