package stats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// SplitRHat is the rank-normalised split R-hat of Markov chain practice. It is near 1 when the
// halves of all runs agree, and grows as each half keeps to a level of its own. With h the length of a
// half, W the mean variance within halves and B the variance of their means, it is sqrt(((h-1)/h·W + B) / W),
// taken on the normal scores of the pooled ranks. The runs must be equally long, with four values or more.
func SplitRHat(runs [][]float64) float64 {
	h := len(runs[0]) / 2
	var pooled []float64
	for _, run := range runs {
		pooled = append(pooled, run[:h]...)
		pooled = append(pooled, run[len(run)-h:]...)
	}
	var means []float64
	var within float64
	for half := range slices.Chunk(NormalScores(pooled), h) {
		mean, variance := stat.MeanVariance(half, nil)
		means = append(means, mean)
		within += variance / float64(2*len(runs))
	}
	between := stat.Variance(means, nil)
	return math.Sqrt(float64(h-1)/float64(h) + between/within)
}

// NormalScores replaces each value by the normal quantile of its rank, with Blom's offset. Ties share their mean rank.
func NormalScores(values []float64) []float64 {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	scores := make([]float64, len(values))
	for from := 0; from < len(order); {
		to := from + 1
		for to < len(order) && values[order[to]] == values[order[from]] {
			to++
		}
		rank := float64(from+1+to) / 2
		score := distuv.UnitNormal.Quantile((rank - 0.375) / (float64(len(values)) + 0.25))
		for _, i := range order[from:to] {
			scores[i] = score
		}
		from = to
	}
	return scores
}

// LagOne is the correlation of each value with the next, and 0 for values that do not vary.
func LagOne(values []float64) float64 {
	if IsFlat(values) {
		return 0
	}
	mean := stat.Mean(values, nil)
	var products, squares float64
	for i, x := range values {
		squares += (x - mean) * (x - mean)
		if i > 0 {
			products += (x - mean) * (values[i-1] - mean)
		}
	}
	return products / squares
}
