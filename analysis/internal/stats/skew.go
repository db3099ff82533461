package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// The t interval assumes a symmetric mean. A queue's waits are skewed, and a sample that lacks its rare large values has
// both too low a mean and too small a spread, so the t interval misses on one side. This file stretches that side.

const (
	// lightStretch is the stretch, as a share of the t interval's half-width, for each unit of the mean's skewness. The
	// Cornish-Fisher expansion gives about 0.8 for the true skewness, which the samples that miss understate by more than half.
	lightStretch = 2
	// heavyStretch takes its place for a tail so heavy that most samples have not seen the values that make up the mean.
	heavyStretch = 8
	// valuesStretch is for the skewness of the values themselves. They are few and understate it more, and it is taken net of chance.
	valuesStretch = 3
	// The stretch passes from light to heavy between these values of Shape.Tail. Above 1/2, a Pareto tail has no variance.
	lightTail, heavyTail = 0.5, 0.6
	// mostStretch bounds the stretch: a sample that is skewed by one huge value has a wide interval already.
	mostStretch = 2.5
)

// A Shape is what the parts of runs show of the distribution of a mean. They are many, where the runs themselves are few.
// The zero Shape shows nothing.
type Shape struct {
	// Skewness is that of the mean, not of one part.
	Skewness float64
	// Tail is the TailIndex on the side of the skew.
	Tail float64
}

// MeanInterval is the t interval for the mean of the values that are not NaN, stretched on the side to which they or their parts are skewed.
func MeanInterval(values []float64, parts Shape, confidence float64) Interval {
	values = withoutNaN(values)
	sample := Describe(values)
	interval := sample.Interval(confidence)
	if !(sample.StdErr > 0) {
		return interval
	}
	heaviness := min(max((parts.Tail-lightTail)/(heavyTail-lightTail), 0), 1)
	ofParts := parts.Skewness * (lightStretch + heaviness*(heavyStretch-lightStretch))
	ofValues := beyondChance(SkewnessOfMean(values), len(values)) * valuesStretch
	halfWidth := interval.High - sample.Mean
	interval.High += halfWidth * min(max(0, ofParts, ofValues), mostStretch)
	interval.Low -= halfWidth * min(max(0, -ofParts, -ofValues), mostStretch)
	return interval
}

// beyondChance shrinks the skewness of the mean of n values by the standard error that it has if they are normal.
// So two in three samples from a normal distribution keep their t interval.
func beyondChance(skewness float64, count int) float64 {
	n := float64(count)
	standardError := math.Sqrt(6 * (n - 2) / ((n + 1) * (n + 3)) / n)
	return math.Copysign(max(0, math.Abs(skewness)-standardError), skewness)
}

// SkewnessOfMean estimates the skewness of the mean of independent values: theirs, over the square root of their count.
func SkewnessOfMean(values []float64) float64 {
	if len(values) < 3 || IsFlat(values) {
		return 0
	}
	mean, deviation := stat.PopMeanStdDev(values, nil)
	var cubes float64
	for _, x := range values {
		score := (x - mean) / deviation
		cubes += score * score * score
	}
	return cubes / math.Pow(float64(len(values)), 1.5)
}

// TailIndex is Hill's estimator on the largest twentieth of the values, measured from their median. It is 1/α for a Pareto
// tail of shape α, and near 0.3 for an exponential one. It is 0 where too few values lie above the median to tell.
func TailIndex(values []float64) float64 {
	const fewest = 5
	top := len(values) / 20
	if top < fewest {
		return 0
	}
	values = slices.Clone(values)
	upper := largestOf(values, len(values)-len(values)/2)
	median := upper[0]
	tail := largestOf(upper, top+1)
	threshold := tail[0] - median
	if threshold <= Rounding*math.Abs(median) {
		return 0
	}
	var sum float64
	for _, x := range tail[1:] {
		sum += math.Log((x - median) / threshold)
	}
	return sum / float64(top)
}

// largestOf reorders values so that the largest count of them come last, and returns those with the least of them first.
// It is Hoare's selection, which takes a fraction of the time of a sort.
func largestOf(values []float64, count int) []float64 {
	place := len(values) - count
	for low, high := 0, len(values)-1; low < high; {
		pivot := values[place]
		i, j := low, high
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for values[j] > pivot {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i++
				j--
			}
		}
		if j < place {
			low = i
		}
		if i > place {
			high = j
		}
	}
	return values[place:]
}
