package benchmarks

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
)

// A function is a test problem on the unit cube, less its known least value: so its value is a point's regret.
type function struct {
	name    string
	choices []int
	regret  func(u []float64) float64
	// noise is the standard deviation of a run. Half of its variance comes with the seed, and half with seed and setting together.
	noise float64
}

func key(point []float64) string { return fmt.Sprintf("%.4f", point) }

// run gives the noisy value of a point under a seed.
func (f function) run(point []float64, seed uint64) float64 {
	hash := fnv.New64a()
	fmt.Fprint(hash, key(point))
	shared := rand.New(rand.NewPCG(seed, 0)).NormFloat64()
	own := rand.New(rand.NewPCG(seed, hash.Sum64())).NormFloat64()
	return f.regret(point) + f.noise*(shared+own)/math.Sqrt2
}

func ranges(n int) []int { return make([]int, n) }

func choice(u float64, n int) int { return min(int(u*float64(n)), n-1) }

func square(x float64) float64 { return x * x }

// bowl has its least value off the centre, and rises the more steeply along later dimensions.
func bowl(u []float64, steepest float64) (sum float64) {
	for i, x := range u {
		weight := math.Pow(steepest, float64(i)/float64(max(1, len(u)-1)))
		sum += weight * square(x-[]float64{0.3, 0.8, 0.15, 0.6}[i%4])
	}
	return sum
}

func branin(u []float64) float64 {
	x, y := 15*u[0]-5, 15*u[1]
	valley := y - 5.1/(4*math.Pi*math.Pi)*x*x + 5/math.Pi*x - 6
	return square(valley) + 10*(1-1/(8*math.Pi))*math.Cos(x) + 10 - 5/(4*math.Pi)
}

func rosenbrock(u []float64) (sum float64) {
	for i := range len(u) - 1 {
		x, next := 4*u[i]-2, 4*u[i+1]-2
		sum += 100*square(next-x*x) + square(1-x)
	}
	return sum
}

// rastrigin has eleven dips along each dimension.
func rastrigin(u []float64) (sum float64) {
	for _, x := range u {
		z := 10.24 * (x - 0.63)
		sum += z*z + 10 - 10*math.Cos(2*math.Pi*z)
	}
	return sum
}

// twoPits has a wide pit, and a deeper one that is narrow.
func twoPits(u []float64) float64 {
	var toWide, toDeep float64
	for _, x := range u {
		toWide += square(x - 0.25)
		toDeep += square(x - 0.75)
	}
	return 1 - max(0.7*math.Exp(-toWide/0.25), math.Exp(-toDeep/0.1))
}

// withPenalties is a bowl, and a price for each choice of two lists.
func withPenalties(u []float64) float64 {
	return bowl(u[2:], 1) + []float64{0.2, 0, 0.4}[choice(u[0], 3)] + []float64{0.1, 0.3, 0.05, 0, 0.2}[choice(u[1], 5)]
}

// movingBowl has a bowl in another place for each choice, so that a choice looks bad where another is good.
func movingBowl(u []float64) float64 {
	c := choice(u[0], 3)
	shifted := slices.Clone(u[1:])
	for i := range shifted {
		shifted[i] += []float64{0.15, -0.1, 0}[c]
	}
	return bowl(shifted, 1) + []float64{0.1, 0, 0.2}[c]
}

func functions() []function {
	round := func(u []float64) float64 { return bowl(u, 1) }
	return []function{
		{"Branin, 2 ranges", ranges(2), branin, 2},
		{"Rastrigin, 2 ranges", ranges(2), rastrigin, 2},
		{"Two pits, 3 ranges", ranges(3), twoPits, 0.05},
		{"Rosenbrock, 4 ranges", ranges(4), rosenbrock, 5},
		{"A bowl that moves with a choice, 3 ranges", append([]int{3}, ranges(3)...), movingBowl, 0.05},
		{"A bowl, 4 ranges and 2 choices", append([]int{3, 5}, ranges(4)...), withPenalties, 0.05},
		{"A steep bowl, 6 ranges", ranges(6), func(u []float64) float64 { return bowl(u, 100) }, 0.5},
		{"A bowl, 8 ranges", ranges(8), round, 0.05},
	}
}
