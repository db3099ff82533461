package steady

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gridsweep/gridsweep/analysis/internal/stats"
)

const (
	// lateErrors is how many standard errors the end may stray. It is generous,
	// since several ends are tried and the batch means of a queue are far from normal.
	lateErrors = 5
	// lateFloor is the share of one run's own scatter below which a change is ignored,
	// so that thousands of runs do not make a finding of a trifle.
	lateFloor = 0.25
)

// lateChange looks for an end that leaves the level of the batches before it. It tries the last batch, the last
// two, four and so on, up to two fifths of all. Of three runs or more, the one that strays most is left out:
// a queue now and then ends in the middle of a long busy spell.
func lateChange(runs [][]float64) Trouble {
	if len(runs) == 0 {
		return ""
	}
	length := len(runs[0])
	for tail := 1; 5*tail <= 2*length; tail *= 2 {
		change, sure := departure(runs, length-tail)
		if sure && len(runs) >= enoughToCompare {
			_, sure = departure(withoutFarthest(runs, length-tail, change), length-tail)
		}
		switch {
		case sure && change > 0:
			return LateClimb
		case sure:
			return LateFall
		}
	}
	return ""
}

// step is the mean from a batch on, less the mean before it.
func step(run []float64, split int) float64 {
	return stat.Mean(run[split:], nil) - stat.Mean(run[:split], nil)
}

// departure measures the step in the mean over runs, against the scatter of the batches before it.
func departure(runs [][]float64, split int) (change float64, sure bool) {
	mean := meanOver(runs)
	if stats.IsFlat(mean) {
		return 0, false
	}
	body := mean[:split]
	correlation := max(0, stats.LagOne(body))
	factor := varianceOfMean(len(mean)-split, correlation) + varianceOfMean(split, correlation)
	standardError := math.Sqrt(stat.Variance(body, nil) * factor)

	var ownVariance float64
	for _, run := range runs {
		ownVariance += stat.Variance(run[:split], nil) / float64(len(runs))
	}
	change = step(mean, split)
	return change, math.Abs(change) > max(lateErrors*standardError, lateFloor*math.Sqrt(ownVariance))
}

// varianceOfMean is that of n neighbours of variance 1, whose correlation falls by that factor with each step.
func varianceOfMean(n int, correlation float64) float64 {
	sum := float64(n)
	for lag := 1; lag < n; lag++ {
		sum += 2 * float64(n-lag) * math.Pow(correlation, float64(lag))
	}
	return sum / float64(n*n)
}

func meanOver(runs [][]float64) []float64 {
	mean := make([]float64, len(runs[0]))
	for _, run := range runs {
		floats.AddScaled(mean, 1/float64(len(runs)), run)
	}
	return mean
}

// withoutFarthest leaves out the run whose step goes farthest in the direction of change.
func withoutFarthest(runs [][]float64, split int, change float64) [][]float64 {
	steps := make([]float64, len(runs))
	for r, run := range runs {
		steps[r] = step(run, split) * change
	}
	farthest := floats.MaxIdx(steps)
	return slices.Concat(runs[:farthest], runs[farthest+1:])
}
