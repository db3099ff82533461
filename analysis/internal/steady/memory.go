package steady

import (
	"slices"

	"github.com/gridsweep/gridsweep/analysis/internal/stats"
)

const (
	// maxRHat is the customary limit. Beyond it half a run holds fewer than about four independent stretches.
	maxRHat = 1.1
	// maxLagOne asks about as much of the correlation between neighbouring batches, for runs too few to compare.
	maxLagOne = 0.7
	// enoughForRHat is the fewest runs whose halves can be compared.
	enoughForRHat = 3
)

// tooShort reports whether the runs are short beside their own memory. Each then keeps to a
// level of its own, none has forgotten how it began, and their mean is biased however many there are.
func tooShort(runs [][]float64) bool {
	varies := func(run []float64) bool { return !stats.IsFlat(run) }
	if !slices.ContainsFunc(runs, varies) {
		return false
	}
	if len(runs) >= enoughForRHat {
		return stats.SplitRHat(runs) > maxRHat
	}
	var correlation float64
	for _, run := range runs {
		correlation += stats.LagOne(run) / float64(len(runs))
	}
	return correlation > maxLagOne
}
