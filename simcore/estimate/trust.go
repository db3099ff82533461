package estimate

import "math"

// trust is a softmax over suggestions, linear in their traits, and fitted online by AdaGrad.
type trust struct {
	slopes  [kinds]traits
	squares [kinds]traits // of all gradients so far
}

const (
	learningRate = 0.15
	// floor keeps a runtime that nothing foretold from moving the slopes.
	floor = 0.01
)

// newTrust starts with the i-th latest job at 1/i, and an eighth of that for each difference.
func newTrust() (t trust) {
	eighth := -math.Log(8)
	for k := range t.slopes {
		t.slopes[k] = traits{rank: -1, otherRequest: eighth, otherSize: eighth, otherQueue: eighth, otherProgram: eighth}
	}
	t.slopes[scaled][always], t.slopes[borrowed][always], t.slopes[claimed][always] = eighth/2, 2*eighth, 2*eighth
	return t
}

// weigh gives the suggestions weights that add up to 1.
func (t *trust) weigh(suggestions []suggestion) {
	highest, total := math.Inf(-1), 0.0
	for i := range suggestions {
		s := &suggestions[i]
		var score float64
		for j, slope := range &t.slopes[s.kind] {
			score += slope * s.traits[j]
		}
		s.weight, highest = score, max(highest, score)
	}
	for i := range suggestions {
		suggestions[i].weight = math.Exp(suggestions[i].weight - highest)
		total += suggestions[i].weight
	}
	for i := range suggestions {
		suggestions[i].weight /= total
	}
}

// closeness is how well a suggestion foretold a runtime: accuracy to the eighth power, which halves at a miss of 9%.
func closeness(suggested, actual float64) float64 {
	a := Accuracy(suggested, actual)
	a *= a
	a *= a
	return a * a
}

// learn takes one step up the gradient of log(floor + the sum of weight · closeness).
func (t *trust) learn(suggestions []suggestion, actual float64) {
	t.weigh(suggestions)
	var expected float64
	for i := range suggestions {
		expected += suggestions[i].weight * closeness(suggestions[i].runtime, actual)
	}
	var gradient [kinds]traits
	for i := range suggestions {
		s := &suggestions[i]
		pull := s.weight * (closeness(s.runtime, actual) - expected) / (floor + expected)
		for j, trait := range &s.traits {
			gradient[s.kind][j] += pull * trait
		}
	}
	for k := range gradient {
		for j, g := range &gradient[k] {
			t.squares[k][j] += g * g
			t.slopes[k][j] += learningRate * g / math.Sqrt(1+t.squares[k][j])
		}
	}
}
