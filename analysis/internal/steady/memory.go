package steady

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gridsweep/gridsweep/analysis/internal/stats"
)

const (
	// maxMemory bounds the correlation between neighbouring batches. At that bound a run holds about
	// a dozen independent stretches, and with fewer the skew of its mean is more than its batches show.
	maxMemory = 0.5
	// longMemory is a correlation so near its ceiling that runs four times as long would still be too short.
	longMemory = 0.65
	// maxRHat is the customary limit. Beyond it half a run holds fewer than about four independent stretches.
	maxRHat = 1.1
	// enoughToCompare is the fewest runs that can be set against one another.
	enoughToCompare = 3
)

// tooShort reports whether the runs are short beside their own memory. Each then keeps to a
// level of its own, none has forgotten how it began, and their mean is biased however many there are.
func tooShort(runs [][]float64) bool {
	varies := func(run []float64) bool { return !stats.IsFlat(run) }
	if !slices.ContainsFunc(runs, varies) {
		return false
	}
	return memory(runs) > maxMemory || len(runs) >= enoughToCompare && stats.SplitRHat(runs) > maxRHat
}

// memory is the mean correlation between neighbouring batches of a run. A pattern that
// all runs share, such as a daily cycle, is no memory, so it is also measured with their mean taken off.
func memory(runs [][]float64) float64 {
	common := meanOver(runs)
	var plain, own float64
	for _, run := range runs {
		plain += stats.LagOne(run)
		own += stats.LagOne(floats.SubTo(make([]float64, len(run)), run, common))
	}
	if len(runs) < enoughToCompare {
		own = plain
	}
	return min(plain, own) / float64(len(runs))
}

// stretchFor is how many times as long to make runs that have not settled.
func stretchFor(runs [][]float64) int {
	if len(runs) > 0 && memory(runs) > longMemory {
		return 16
	}
	return 4
}
