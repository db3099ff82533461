package sorting

import (
	"math"
	"slices"
)

// Quantiles returns those of count values, at rising probabilities. The values that are not given are all
// equal to least, as the waits of most jobs are to 0. Those that are given are overwritten.
// A quantile lies between the two nearest ranks, as in DuckDB's quantile_cont. It is NaN for a count of 0.
func Quantiles(values []float64, count int, least float64, probabilities ...float64) []float64 {
	if count == 0 {
		return slices.Repeat([]float64{math.NaN()}, len(probabilities))
	}
	fractions, ranks := make([]float64, len(probabilities)), make([]int, len(probabilities))
	for i, probability := range probabilities {
		position := probability * float64(count-1)
		fractions[i] = position - math.Floor(position)
		ranks[i] = int(position) - (count - len(values))
	}
	values = narrow(values, ranks)
	quantiles := make([]float64, len(probabilities))
	done := 0 // Each quantile is sought only above the one before.
	for i, rank := range ranks {
		quantiles[i] = least
		if rank >= 0 {
			selectRank(values[done:], rank-done)
			done = rank
			quantiles[i] = values[rank]
		}
		if fractions[i] > 0 && rank >= -1 {
			quantiles[i] += fractions[i] * (minimum(values[rank+1:]) - quantiles[i])
		}
	}
	return quantiles
}

// grades is the size of a histogram with sixteen to each doubling.
const grades = 1024

// gradeOf never falls as the value rises. It tells apart those from 2^-16 to 2^48.
func gradeOf(value float64) int {
	const lowest = (1023 - 16) * 16
	return int(min(max(int64(math.Float64bits(value))>>48-lowest, 0), grades-1))
}

// narrow returns only the values that are of the same grade as one of those ranks or the next, and changes
// the ranks to those among them. Its two passes cost much less than selecting among all.
func narrow(values []float64, ranks []int) []float64 {
	if len(values) < grades {
		return values
	}
	var counts [grades]int32
	for _, value := range values {
		counts[gradeOf(value)]++
	}
	var keeps [grades]uint8 // 1 or 0
	original := slices.Clone(ranks)
	from := 0
	for grade, count := range counts {
		if count == 0 {
			continue
		}
		to := from + int(count)
		if slices.ContainsFunc(original, func(rank int) bool { return from <= rank+1 && rank < to }) {
			keeps[grade] = 1
		}
		for i := range ranks {
			if keeps[grade] == 0 && original[i] >= to {
				ranks[i] -= int(count)
			}
		}
		from = to
	}
	kept := 0
	for _, value := range values {
		values[kept] = value
		kept += int(keeps[gradeOf(value)])
	}
	return values[:kept]
}

// minimum is several times as fast as slices.Min, which allows for NaN.
func minimum(values []float64) float64 {
	least := values[0]
	for _, v := range values {
		if v < least {
			least = v
		}
	}
	return least
}

// selectRank moves the value of that rank into place, with none larger before it and none smaller after.
func selectRank(values []float64, rank int) {
	// Sorting what is left bounds the cost of a run of bad pivots.
	for tries := 0; len(values) > 16 && tries < 64; tries++ {
		a, b, c := values[0], values[len(values)/2], values[len(values)-1]
		pivot := max(min(a, b), min(max(a, b), c))
		below := partition(values, func(v float64) bool { return v < pivot })
		if rank < below {
			values = values[:below]
			continue
		}
		// Many slowdowns are 1: a least pivot sheds all its equals at once.
		if below == 0 {
			below = partition(values, func(v float64) bool { return v == pivot })
			if rank < below {
				return
			}
		}
		values = values[below:]
		rank -= below
	}
	slices.Sort(values)
}

// partition moves the values that pass to the front and counts them. It always
// swaps, because a branch on each comparison would be mispredicted half the time.
func partition(values []float64, passes func(float64) bool) int {
	count := 0
	for i, v := range values {
		values[i] = values[count]
		values[count] = v
		step := 0
		if passes(v) {
			step = 1
		}
		count += step
	}
	return count
}
