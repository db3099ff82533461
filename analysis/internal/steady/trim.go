package steady

import (
	"math"

	"github.com/gridsweep/gridsweep/analysis/internal/stats"
)

const (
	// manyRuns is the number from which an interval is so narrow that one batch of start-up biases it.
	manyRuns = 30
	// maxTrims is how many more batches may go.
	maxTrims = 4
	// trimLevel is that of the test. It is lenient: a needless trim costs a fortieth of the data, and a missed one biases the mean.
	trimLevel = 0.2
)

// withMargin moves a cut further, up to the middle: by half and at least a batch, or by a quarter where one or two runs are all
// the data. A test stops cutting where the transient sinks into the noise of one batch, and what is left of it then
// still shows in the mean of them all. Without noise, the cut is exact.
func (p *Pool) withMargin(cut int, kept []float64) int {
	if cut == 0 || stats.IsFlat(kept) {
		return cut
	}
	margin := cut / 4
	if len(p.runs) >= enoughToCompare {
		margin = max(cut/2, len(p.weights)/batches)
	}
	return max(cut, min(cut+margin, len(p.weights)/2))
}

// trim moves a cut past the batches that the runs agree are off their later level. Shuffling forty
// batches can hardly single out one, however many runs are behind it; a t test over the runs can.
func (p *Pool) trim(cut int) int {
	step := len(p.weights) / batches
	for range maxTrims {
		if len(p.runs) < manyRuns || cut+step > len(p.weights)/2 || !p.standsOut(p.cellOf(cut), p.cellOf(cut+step)) {
			break
		}
		cut += step
	}
	return cut
}

// standsOut tests whether some cells differ from those after them.
// Each run gives the weighted sum of their departures from its own later mean.
func (p *Pool) standsOut(from, to int) bool {
	departures := make([]float64, len(p.runs))
	var size float64
	for r, run := range p.runs {
		sum, weight := run.total(from, to)
		laterSum, laterWeight := run.total(to, len(run.weights))
		departures[r] = sum - weight*laterSum/laterWeight
		size = max(size, math.Abs(sum))
	}
	sample := stats.Describe(departures)
	return math.Abs(sample.Mean) > stats.Rounding*size && sample.P() < trimLevel
}

// total is the sum of value·weight, and of weight, over some cells.
func (c cells) total(from, to int) (sum, weight float64) {
	for i := from; i < to; i++ {
		if c.weights[i] > 0 {
			sum += c.values[i] * c.weights[i]
			weight += c.weights[i]
		}
	}
	return sum, weight
}
