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
	t.slopes[scaled][always] = eighth / 2
	t.slopes[borrowed][always] = 2 * eighth
	t.slopes[claimed][always] = 2 * eighth
	return t
}

// weigh gives the suggestions weights that add up to 1.
func (t *trust) weigh(suggestions []suggestion) {
	highest, total := math.Inf(-1), 0.0
	for i := range suggestions {
		s := &suggestions[i]
		s.weight = t.slopes[s.kind].dot(&s.traits)
		if s.weight > highest {
			highest = s.weight
		}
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
	a := suggested / actual
	if suggested > actual {
		a = actual / suggested
	}
	a *= a
	a *= a
	return a * a
}

// learn takes one step up the gradient of log(floor + the sum of weight · closeness).
func (t *trust) learn(suggestions []suggestion, actual float64) {
	t.weigh(suggestions)
	var expected float64
	for i := range suggestions {
		s := &suggestions[i]
		s.closeness = closeness(s.runtime, actual)
		expected += s.weight * s.closeness
	}
	var gradient [kinds]traits
	for i := range suggestions {
		s := &suggestions[i]
		pull := s.weight * (s.closeness - expected) / (floor + expected)
		gradient[s.kind].addTimes(pull, &s.traits)
	}
	for k := range gradient {
		for j, g := range &gradient[k] {
			if g == 0 {
				continue
			}
			t.squares[k][j] += g * g
			t.slopes[k][j] += learningRate * g / math.Sqrt(1+t.squares[k][j])
		}
	}
}

// The two sums below are most of the estimator's cost, and are three times as fast written out.
// This fails to compile if the number of traits changes.
var _ [22]float64 = traits{}

// dot is the sum of the products, taken in order.
func (t *traits) dot(u *traits) float64 {
	return t[0]*u[0] + t[1]*u[1] + t[2]*u[2] + t[3]*u[3] + t[4]*u[4] + t[5]*u[5] + t[6]*u[6] + t[7]*u[7] +
		t[8]*u[8] + t[9]*u[9] + t[10]*u[10] + t[11]*u[11] + t[12]*u[12] + t[13]*u[13] + t[14]*u[14] +
		t[15]*u[15] + t[16]*u[16] + t[17]*u[17] + t[18]*u[18] + t[19]*u[19] + t[20]*u[20] + t[21]*u[21]
}

// addTimes adds x times u.
func (t *traits) addTimes(x float64, u *traits) {
	for _, j := range [...]int{0, 11} {
		t, u := (*[11]float64)(t[j:]), (*[11]float64)(u[j:])
		t[0] += x * u[0]
		t[1] += x * u[1]
		t[2] += x * u[2]
		t[3] += x * u[3]
		t[4] += x * u[4]
		t[5] += x * u[5]
		t[6] += x * u[6]
		t[7] += x * u[7]
		t[8] += x * u[8]
		t[9] += x * u[9]
		t[10] += x * u[10]
	}
}
