package sorting

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestQuantilesAreThoseOfTheSortedValues(t *testing.T) {
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 0))
		values, spread := make([]float64, 1+rng.IntN(3*grades)), 30*rng.Float64()
		for i := range values {
			values[i] = math.Exp(spread*rng.NormFloat64()) - float64(seed%3)
			if seed%2 == 0 {
				values[i] = math.Round(values[i])
			}
		}
		const least = -2
		sorted := slices.Concat(slices.Repeat([]float64{least}, rng.IntN(2)*len(values)), slices.Sorted(slices.Values(values)))
		probabilities := []float64{0, 0.5, 0.5 + rng.Float64()/4, 0.99, 1}
		for i, got := range Quantiles(values, len(sorted), least, probabilities...) {
			rank, fraction := math.Modf(probabilities[i] * float64(len(sorted)-1))
			below, above := sorted[int(rank)], sorted[min(int(rank)+1, len(sorted)-1)]
			if want := below + fraction*(above-below); got != want {
				t.Fatalf("seed %d: the quantile at %v is %v, want %v", seed, probabilities[i], got, want)
			}
		}
	}
}
