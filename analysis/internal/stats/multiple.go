package stats

import (
	"cmp"
	"math"
	"slices"
)

// Holm corrects p-values for their number: it multiplies the i-th smallest of m by
// m - i + 1, and keeps them from falling (Holm 1979). NaN is no test, and stays NaN.
func Holm(p []float64) []float64 {
	var tested []int
	for i := range p {
		if !math.IsNaN(p[i]) {
			tested = append(tested, i)
		}
	}
	slices.SortStableFunc(tested, func(a, b int) int { return cmp.Compare(p[a], p[b]) })
	corrected := slices.Clone(p)
	highest := 0.0
	for rank, i := range tested {
		highest = max(highest, min(1, p[i]*float64(len(tested)-rank)))
		corrected[i] = highest
	}
	return corrected
}
