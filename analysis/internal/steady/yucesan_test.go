package steady

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/gridsweep/gridsweep/analysis/internal/stats"
)

// plainCut shuffles the batch means themselves, and computes the whole statistic of every shuffle.
func plainCut(means []float64, method Method) (cut int, accepted bool) {
	rng := rand.New(rand.NewPCG(1993, batches))
	for cut := 0; cut <= batches/2; cut++ {
		tested, leading := slices.Clone(means[cut:]), (batches-cut)/2
		if method == YucesanClassic {
			tested, leading = slices.Clone(means), cut+1
		}
		if stats.IsFlat(tested) {
			return cut, true
		}
		floats.AddConst(-stat.Mean(tested, nil), tested)
		statistic := func() (t float64) {
			if method == YucesanClassic {
				return math.Abs(stat.Mean(tested[:leading], nil))
			}
			for i, sum := range floats.CumSum(make([]float64, leading), tested[:leading]) {
				t = max(t, math.Abs(sum)/math.Sqrt(float64((i+1)*(len(tested)-i-1))))
			}
			return t
		}
		observed, extreme := statistic(), 0
		for range shuffles {
			for i := range leading {
				j := i + rng.IntN(len(tested)-i)
				tested[i], tested[j] = tested[j], tested[i]
			}
			if statistic() >= observed*(1-1e-9) {
				extreme++
			}
		}
		if p := float64(1+extreme) / (1 + shuffles); p > 0.05 {
			return cut, true
		}
	}
	return 0, false
}

func TestShufflesDrawnOnceDecideAsFreshOnesDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		height, decay := rapid.Float64Range(-8, 8).Draw(t, "height"), rapid.Float64Range(1, 40).Draw(t, "decay")
		hasTies := rapid.Bool().Draw(t, "ties")
		means := make([]float64, batches)
		for i := range means {
			means[i] = height*math.Exp(-float64(i)/decay) + rng.NormFloat64()
			if hasTies {
				means[i] = math.Round(means[i] / 2)
			}
		}
		for _, method := range []Method{Yucesan, YucesanClassic} {
			cut, accepted, _ := propose(means, method)
			if wantCut, wantAccepted := plainCut(means, method); cut != wantCut || accepted != wantAccepted {
				t.Fatalf("%s gives %d, %v; want %d, %v", method, cut, accepted, wantCut, wantAccepted)
			}
		}
	})
}
