package estimate

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
)

// trust is a softmax over suggestions, linear in their traits, and fitted online by AdaGrad.
type trust struct {
	slopes  [kinds]traits
	squares [kinds]traits // of all gradients so far

	// These are buffers.
	weights, closenesses [mostSuggestions]float64
	gradient             traits
}

const (
	learningRate = 0.15
	// floor keeps a runtime that nothing foretold from moving the slopes.
	floor = 0.01
	// largestScore keeps weights, and their products and quotients with runtimes, within the range of a float64.
	largestScore = 300
)

// newTrust starts with the i-th latest job at 1/i, and an eighth of that for each difference.
func newTrust() (t trust) {
	eighth := -math.Log(8)
	for k := range t.slopes {
		t.slopes[k] = traits{rank: -1, otherRequest: eighth, otherSize: eighth, otherQueue: eighth, otherProgram: eighth}
	}
	t.slopes[scaled][always] = eighth / 2
	t.slopes[borrowed][always] = 2 * eighth
	t.slopes[claimed][always] = 2 * eighth
	return t
}

// multiply sets y to the product of some rows of traits, or of their transpose, and x.
func multiply(transpose blas.Transpose, rows, x, y []float64) {
	gonum.Implementation{}.Dgemv(transpose, len(rows)/traitCount, traitCount, 1, rows, traitCount, x, 1, 0, y, 1)
}

// weigh returns a weight for each suggestion, good until the next call, and their total.
func (t *trust) weigh(b *brief) (weights []float64, total float64) {
	weights = t.weights[:b.count]
	from := 0
	for k, to := range b.ends {
		multiply(blas.NoTrans, b.traits[from*traitCount:to*traitCount], t.slopes[k][:], weights[from:to])
		from = to
	}
	for i, score := range weights {
		if !(score > -largestScore && score < largestScore) {
			score = math.Copysign(largestScore, score)
		}
		weight := exp(score)
		weights[i] = weight
		total += weight
	}
	return weights, total
}

// closeness is how well a suggestion foretold a runtime: accuracy to the eighth power, which halves at a miss of 9%.
func closeness(suggested, actual float64) float64 {
	// The bits of positive numbers are in the same order as they are, and choosing between those takes no branch.
	x, y := math.Float64bits(suggested), math.Float64bits(actual)
	a := math.Float64frombits(min(x, y)) / math.Float64frombits(max(x, y))
	a *= a
	a *= a
	return a * a
}

// learn takes one step up the gradient of log(floor + the sum of weight · closeness).
func (t *trust) learn(b *brief, actual float64) {
	weights, total := t.weigh(b)
	closenesses := t.closenesses[:len(weights)]
	var expected float64
	for i, runtime := range b.runtimes[:len(weights)] {
		closenesses[i] = closeness(runtime, actual)
		expected += weights[i] * closenesses[i]
	}
	expected /= total
	// Each weight becomes its suggestion's pull on the slopes.
	scale := 1 / (total * (floor + expected))
	for i := range weights {
		weights[i] *= (closenesses[i] - expected) * scale
	}
	from := 0
	for k, to := range b.ends {
		if from < to {
			multiply(blas.Trans, b.traits[from*traitCount:to*traitCount], weights[from:to], t.gradient[:])
			t.step(kind(k))
		}
		from = to
	}
}

// step moves a kind's slopes along the gradient.
func (t *trust) step(k kind) {
	slopes, squares := &t.slopes[k], &t.squares[k]
	for j, g := range &t.gradient {
		if g != 0 {
			squares[j] += g * g
			slopes[j] += learningRate * g / math.Sqrt(1+squares[j])
		}
	}
}
