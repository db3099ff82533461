package replay

import (
	"math"
	"slices"
)

// tails are the quantiles reported of each per-job quantity, rising.
var tails = []struct {
	prefix, label string
	probability   float64
}{
	{"median_", "median", 0.5},
	{"p95_", "95th percentile", 0.95},
	{"p99_", "99th percentile", 0.99},
	{"max_", "maximum", 1},
}

// addTails takes count values: those given, which it reorders, and the rest at the least that any can be.
// A quantile lies between the two nearest ranks, as in DuckDB's quantile_cont. Each one is sought only above the one before.
func addTails(metrics map[string]float64, name string, values []float64, count int, least float64) {
	done := 0
	for _, tail := range tails {
		position := tail.probability * float64(count-1)
		fraction := position - math.Floor(position)
		rank := int(position) - (count - len(values))
		quantile := least
		if rank >= 0 {
			selectRank(values[done:], rank-done)
			done = rank
			quantile = values[rank]
		}
		if fraction > 0 && rank >= -1 {
			quantile += fraction * (slices.Min(values[rank+1:]) - quantile)
		}
		metrics[tail.prefix+name] = quantile
	}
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
		count += oneIf(passes(v))
	}
	return count
}
