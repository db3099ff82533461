package steady

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gridsweep/gridsweep/analysis/internal/stats"
)

const (
	batches  = 40
	shuffles = 999
	// p = (1 + count) / 1000 passes 0.05 when this many shuffles are as extreme as the series.
	enoughShuffles = 50
	// The test rejects early if none of the first so many shuffles is as extreme. Were there enough among
	// them all, the chance of that would be below (1 - 300/999)^50, which is 2e-8.
	decisiveShuffles = 300
)

// A shuffleTest is the randomization test of one cut. Its statistic is the largest |S(k)| · weights[k-1],
// where S(k) sums the first k of the centred batch means that are tested.
type shuffleTest struct {
	// from is the first batch that is tested.
	from    int
	weights []float64
	// orders has for each shuffle the batches that come first, one for each weight. The others do not count.
	orders [][]uint8
}

// The tests of each method, by the number of batches cut. The shuffles do not depend on the series, so they are drawn once.
var (
	droppingTests = sync.OnceValue(func() []shuffleTest { return drawTests(afterDropping) })
	splitTests    = sync.OnceValue(func() []shuffleTest { return drawTests(atSplit) })
)

// afterDropping asks whether any leading part of the L remaining means differs from the rest:
// T = max over k <= L/2 of |S(k)| / sqrt(k(L-k)).
func afterDropping(cut int) shuffleTest {
	left := batches - cut
	weights := make([]float64, left/2)
	for k := 1; k <= left/2; k++ {
		weights[k-1] = 1 / math.Sqrt(float64(k*(left-k)))
	}
	return shuffleTest{from: cut, weights: weights}
}

// atSplit asks whether the batches up to and including the first one kept differ from the rest.
// The difference of the two groups' means is a fixed multiple of the first group's centred sum.
func atSplit(cut int) shuffleTest {
	weights := make([]float64, cut+1)
	weights[cut] = 1
	return shuffleTest{weights: weights}
}

// drawTests makes the test of each cut up to half the batches. The shuffles have a stream of their own with a fixed seed.
func drawTests(testOf func(cut int) shuffleTest) []shuffleTest {
	rng := rand.New(rand.NewPCG(1993, batches))
	tests := make([]shuffleTest, batches/2+1)
	for cut := range tests {
		test := testOf(cut)
		var order []uint8
		for batch := test.from; batch < batches; batch++ {
			order = append(order, uint8(batch))
		}
		for range shuffles {
			for i := range test.weights {
				j := i + rng.IntN(len(order)-i)
				order[i], order[j] = order[j], order[i]
			}
			test.orders = append(test.orders, slices.Clone(order[:len(test.weights)]))
		}
		tests[cut] = test
	}
	return tests
}

// firstAccepted cuts at the first number of leading batches whose test accepts.
func firstAccepted(series []float64, tests []shuffleTest) (cut int, accepted bool) {
	edge := func(batch int) int { return batch * len(series) / batches }
	means := make([]float64, batches)
	for i := range means {
		means[i] = stat.Mean(series[edge(i):edge(i+1)], nil)
	}
	for dropped, test := range tests {
		if test.accepts(means) {
			return edge(dropped), true
		}
	}
	return 0, false
}

// accepts reports whether p > 0.05.
func (t shuffleTest) accepts(means []float64) bool {
	if stats.IsFlat(means[t.from:]) {
		return true
	}
	// With room for any uint8, the loop over the shuffles needs no test of bounds.
	var centred [math.MaxUint8 + 1]float64
	copy(centred[:], means)
	floats.AddConst(-stat.Mean(means[t.from:], nil), centred[:batches])

	var sum, observed float64
	for i, weight := range t.weights {
		sum += centred[t.from+i]
		observed = max(observed, math.Abs(sum)*weight)
	}
	// A shuffle is as extreme if some S(k) reaches its limit. The slack keeps rounding from deciding between equal statistics.
	limits := make([]float64, len(t.weights))
	for i, weight := range t.weights {
		limits[i] = observed * (1 - 1e-9) / weight
	}
	extreme := 0
	for tried, order := range t.orders {
		if extreme == enoughShuffles || extreme == 0 && tried == decisiveShuffles {
			break
		}
		if reaches(&centred, order, limits) {
			extreme++
		}
	}
	return extreme == enoughShuffles
}

// reaches reports whether a running sum of the values, taken in that order, reaches its limit on either side of 0.
func reaches(values *[math.MaxUint8 + 1]float64, order []uint8, limits []float64) bool {
	var sum float64
	for i, batch := range order[:len(limits)] {
		sum += values[batch]
		if sum >= limits[i] || -sum >= limits[i] {
			return true
		}
	}
	return false
}
