package search

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	// firstStep is the standard deviation with which a search begins, and lastStep the one at which it has closed in.
	firstStep, lastStep = 0.25, 1e-4
	// widestStep keeps draws from piling up on the cube's faces.
	widestStep = 0.4
)

// A cma is the normal distribution of CMA-ES, the evolution strategy with covariance matrix adaptation, in the unit cube.
// It draws from N(mean, step²·covariance). gonum's CmaEsChol does not serve here: it has no bounds, hides its mean,
// and leaves the step out of its draws.
type cma struct {
	mean       *mat.VecDense
	step       float64
	covariance *mat.SymDense
	// root is the lower Cholesky factor of the covariance.
	root mat.TriDense
	// The paths add up the mean's recent moves: one stretches the covariance along them, and the other's length sets the step.
	shapePath, stepPath *mat.VecDense
	weights             []float64
	// degenerate says that the covariance has lost a dimension to rounding.
	degenerate bool
}

func newCMA(start, weights []float64) *cma {
	n := len(start)
	c := &cma{
		mean: mat.NewVecDense(n, start), step: firstStep, covariance: mat.NewSymDense(n, nil),
		shapePath: mat.NewVecDense(n, nil), stepPath: mat.NewVecDense(n, nil), weights: weights,
	}
	for i := range n {
		c.covariance.SetSym(i, i, 1)
	}
	c.factorise()
	return c
}

func (c *cma) factorise() {
	var cholesky mat.Cholesky
	c.degenerate = !cholesky.Factorize(c.covariance)
	if !c.degenerate {
		cholesky.LTo(&c.root)
	}
}

// draw moves a point that falls outside the cube onto its face.
func (c *cma) draw(rng *rand.Rand) []float64 {
	x := make([]float64, c.mean.Len())
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	var shaped mat.VecDense
	shaped.MulVec(&c.root, mat.NewVecDense(len(x), x))
	for i := range x {
		x[i] = min(1, max(0, c.mean.AtVec(i)+c.step*shaped.AtVec(i)))
	}
	return x
}

// learn takes the better points, best first. The rates are the customary ones.
func (c *cma) learn(better [][]float64) {
	n := float64(c.mean.Len())
	selected := 1 / floats.Dot(c.weights, c.weights)
	shapePathRate := (4 + selected/n) / (n + 4 + 2*selected/n)
	stepPathRate := (selected + 2) / (n + selected + 5)
	rankOneRate := 2 / ((n+1.3)*(n+1.3) + selected)
	rankManyRate := min(1-rankOneRate, 2*(selected-1.75+1/selected)/((n+2)*(n+2)+selected))
	damping := 1 + 2*max(0, math.Sqrt((selected-1)/(n+1))-1) + stepPathRate
	// A path of moves at random would be this long.
	randomLength := math.Sqrt(n) * (1 - 1/(4*n) + 1/(21*n*n))

	c.covariance.ScaleSym(1-rankOneRate-rankManyRate, c.covariance)
	move := mat.NewVecDense(c.mean.Len(), nil)
	for i, x := range better {
		var offset mat.VecDense
		offset.SubVec(mat.NewVecDense(len(x), x), c.mean)
		offset.ScaleVec(1/c.step, &offset)
		move.AddScaledVec(move, c.weights[i], &offset)
		c.covariance.SymRankOne(c.covariance, rankManyRate*c.weights[i], &offset)
	}
	c.mean.AddScaledVec(c.mean, c.step, move)

	extend := func(path *mat.VecDense, rate float64, by mat.Vector) {
		path.ScaleVec(1-rate, path)
		path.AddScaledVec(path, math.Sqrt(rate*(2-rate)*selected), by)
	}
	extend(c.shapePath, shapePathRate, move)
	c.covariance.SymRankOne(c.covariance, rankOneRate, c.shapePath)
	var whitened mat.VecDense
	if whitened.SolveVec(&c.root, move) != nil {
		c.degenerate = true
		return
	}
	extend(c.stepPath, stepPathRate, &whitened)
	c.step *= math.Exp(min(1, stepPathRate/damping*(c.stepPath.Norm(2)/randomLength-1)))
	c.step *= min(1, widestStep/c.width())
	c.factorise()
}

// width is the greatest standard deviation along any dimension.
func (c *cma) width() (width float64) {
	for i := range c.mean.Len() {
		width = max(width, c.step*math.Sqrt(c.covariance.At(i, i)))
	}
	return width
}

func (c *cma) converged() bool { return c.degenerate || !(c.width() > lastStep) }
