package steady

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gridsweep/gridsweep/analysis/internal/stats"
)

const (
	// smallDrift is the share of its level by which a series may surely still change, and count as settled.
	smallDrift = 0.05
	// smallScatter bounds the coefficient of variation of the runs' own means. Without it a queue near saturation would pass:
	// with enough runs its mean creeps up by little in each quarter, while still far below its steady state.
	smallScatter = 0.1
	// sureOfDrift is the confidence of the interval that must lie within smallDrift: 95% on the side that matters.
	sureOfDrift = 0.9
)

// negligibleDrift judges what is kept of the runs by how much it changes, where the other checks ask whether it changes at all.
// It returns the change from the first half to the second, and whether that and the departure of the very end are both surely small.
func negligibleDrift(runs [][]float64) (drift float64, negligible bool) {
	if len(runs) == 0 {
		return 0, false
	}
	var levels, drifts, ends []float64
	for _, run := range runs {
		levels = append(levels, stat.Mean(run, nil))
		drifts = append(drifts, step(run, len(run)/2))
		ends = append(ends, step(run, len(run)-len(run)/10))
	}
	level := math.Abs(stat.Mean(levels, nil))
	drift = stat.Mean(drifts, nil)
	if len(runs) < enoughToCompare {
		// So few runs give no interval for a change, so every batch must be near every other.
		all := slices.Concat(runs...)
		return drift, slices.Max(all)-slices.Min(all) < smallDrift*level
	}
	surelyWithin := func(changes []float64, share float64) bool {
		interval := stats.Describe(changes).Interval(sureOfDrift)
		return max(-interval.Low, interval.High) < share*level
	}
	// Of a steady drift, the end departs from the rest by as much as one half does from the other; but it is noisier.
	return drift, stat.StdDev(levels, nil) < smallScatter*level && surelyWithin(drifts, smallDrift) && surelyWithin(ends, 2*smallDrift)
}
