package steady

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"

	"github.com/gridsweep/gridsweep/analysis/internal/stats"
)

const (
	batches  = 40
	shuffles = 999
	// p = (1 + count) / 1000 passes 0.05 when this many shuffles are as extreme as the series.
	enoughShuffles = 50
)

// An acceptance says whether the batch means are steady once some leading ones are dropped.
type acceptance func(means []float64, dropped int, rng *rand.Rand) bool

// firstAccepted cuts at the first number of leading batches, up to half, that the test accepts.
func firstAccepted(series []float64, accepts acceptance) (cut int, accepted bool) {
	edge := func(batch int) int { return batch * len(series) / batches }
	means := make([]float64, batches)
	for i := range means {
		means[i] = stat.Mean(series[edge(i):edge(i+1)], nil)
	}
	// The shuffles have a stream of their own with a fixed seed.
	rng := rand.New(rand.NewPCG(1993, batches))
	for dropped := 0; dropped <= batches/2; dropped++ {
		if accepts(means, dropped, rng) {
			return edge(dropped), true
		}
	}
	return 0, false
}

// acceptsAfterDropping asks whether any leading part of the remaining means differs from the rest.
func acceptsAfterDropping(means []float64, dropped int, rng *rand.Rand) bool {
	left := len(means) - dropped
	scale := make([]float64, left/2)
	for i := range scale {
		scale[i] = 1 / math.Sqrt(float64((i+1)*(left-i-1)))
	}
	// T = max over k <= L/2 of |S(k)| / sqrt(k(L-k)), where S(k) sums the first k centred means.
	return isUnremarkable(means[dropped:], len(scale), rng, func(leading []float64) (t float64) {
		var sum float64
		for i, x := range leading {
			sum += x
			// The built-in max allows for NaN, and takes twice as long.
			if term := math.Abs(sum) * scale[i]; term > t {
				t = term
			}
		}
		return t
	})
}

// acceptsSplit asks whether the batches up to and including the first one kept differ from the rest.
// The difference of the two groups' means is a fixed multiple of the first group's centred mean.
func acceptsSplit(means []float64, dropped int, rng *rand.Rand) bool {
	return isUnremarkable(means, dropped+1, rng, func(leading []float64) float64 { return math.Abs(stat.Mean(leading, nil)) })
}

// isUnremarkable reports whether p > 0.05 for a statistic of the leading centred means.
func isUnremarkable(means []float64, leading int, rng *rand.Rand, statistic func([]float64) float64) bool {
	if stats.IsFlat(means) {
		return true
	}
	centre := stat.Mean(means, nil)
	centred := make([]float64, len(means))
	for i, x := range means {
		centred[i] = x - centre
	}
	// The slack keeps rounding from deciding between equal statistics.
	threshold := statistic(centred[:leading]) * (1 - 1e-9)
	extreme := 0
	for tried := 0; tried < shuffles && extreme < enoughShuffles; tried++ {
		// Only the leading places count, so the shuffle can stop after them.
		for i := range leading {
			j := i + rng.IntN(len(centred)-i)
			centred[i], centred[j] = centred[j], centred[i]
		}
		if statistic(centred[:leading]) >= threshold {
			extreme++
		}
	}
	return extreme == enoughShuffles
}
