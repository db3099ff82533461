package search

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// A proposer is the distribution from which candidates are drawn: a normal one over the ranges,
// and apart from it one over each list of choices.
type proposer struct {
	batch int
	// weights are those of the better half of a generation, best first.
	weights []float64
	// ranges lists the dimensions that normal covers. odds is nil at those.
	ranges []int
	normal *cma
	odds   []odds
}

// newProposer starts around the best of some ranked points, and favours the choices of the better ones.
func newProposer(choices []int, batch int, ranked [][]float64) *proposer {
	p := &proposer{batch: batch, weights: make([]float64, batch/2), odds: make([]odds, len(choices))}
	for i := range p.weights {
		p.weights[i] = math.Log(float64(batch+1)/2) - math.Log(float64(i+1))
	}
	floats.Scale(1/floats.Sum(p.weights), p.weights)
	for d, n := range choices {
		if n == 0 {
			p.ranges = append(p.ranges, d)
		} else {
			p.odds[d] = evenOdds(n)
		}
	}
	if len(p.ranges) > 0 {
		p.normal = newCMA(p.rangesOf(ranked[0]), p.weights)
	}
	p.learnChoices(ranked)
	return p
}

func (p *proposer) rangesOf(point []float64) []float64 {
	x := make([]float64, len(p.ranges))
	for i, d := range p.ranges {
		x[i] = point[d]
	}
	return x
}

// pointAt returns a point with these values of the ranges, and no choices yet.
func (p *proposer) pointAt(x []float64) []float64 {
	point := make([]float64, len(p.odds))
	for i, d := range p.ranges {
		point[d] = x[i]
	}
	return point
}

func (p *proposer) draw(rng *rand.Rand) [][]float64 {
	points := make([][]float64, p.batch)
	for i := range points {
		var x []float64
		if p.normal != nil {
			x = p.normal.draw(rng)
		}
		points[i] = p.pointAt(x)
	}
	for d, o := range p.odds {
		for i, choice := range o.deal(p.batch, rng) {
			points[i][d] = placeOf(choice, len(o))
		}
	}
	return points
}

// centre is the mean of the ranges, with the likeliest choices.
func (p *proposer) centre() []float64 {
	var x []float64
	if p.normal != nil {
		x = p.normal.mean.RawVector().Data
	}
	point := p.pointAt(x)
	for d, o := range p.odds {
		if o != nil {
			point[d] = placeOf(floats.MaxIdx(o), len(o))
		}
	}
	return point
}

// learn moves towards the better of the points that draw gave, which come best first.
func (p *proposer) learn(ranked [][]float64) {
	p.learnChoices(ranked)
	if p.normal == nil {
		return
	}
	better := make([][]float64, len(p.weights))
	for i := range better {
		better[i] = p.rangesOf(ranked[i])
	}
	p.normal.learn(better)
}

func (p *proposer) learnChoices(ranked [][]float64) {
	for d, o := range p.odds {
		if o == nil {
			continue
		}
		shares := make([]float64, len(o))
		for i, weight := range p.weights {
			shares[choiceAt(ranked[i][d], len(o))] += weight
		}
		o.learn(shares, p.batch)
	}
}

func (p *proposer) converged() bool { return p.normal != nil && p.normal.converged() }
