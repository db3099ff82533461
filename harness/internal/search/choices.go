package search

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// choiceRate is how far the odds move in one generation towards the shares that the choices had among the better candidates.
const choiceRate = 0.3

func choiceAt(u float64, choices int) int { return min(int(u*float64(choices)), choices-1) }

func placeOf(choice, choices int) float64 { return (float64(choice) + 0.5) / float64(choices) }

// odds is the probability of each choice of a dimension.
type odds []float64

func evenOdds(choices int) odds { return slices.Repeat(odds{1 / float64(choices)}, choices) }

// deal returns that many choices in random order, each as nearly in its proportion as can be. Nil odds deal none.
func (o odds) deal(count int, rng *rand.Rand) []int {
	if o == nil {
		return nil
	}
	cumulative := floats.CumSum(make([]float64, len(o)), o)
	offset := rng.Float64()
	dealt := make([]int, count)
	for i, part := range rng.Perm(count) {
		choice, _ := slices.BinarySearch(cumulative, (float64(part)+offset)/float64(count))
		dealt[i] = min(choice, len(o)-1)
	}
	return dealt
}

// learn keeps about one candidate of a batch for the choices that have lost, since they may win where the ranges are going.
func (o odds) learn(shares []float64, batch int) {
	least := 1 / float64(batch*len(o))
	for i := range o {
		o[i] = max(least, o[i]+choiceRate*(shares[i]-o[i]))
	}
	floats.Scale(1/floats.Sum(o), o)
}
