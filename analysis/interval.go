package analysis

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gridsweep/gridsweep/results"
)

// estimate is the mean of the values that are not NaN, with a 95% t interval
// where there are two or more. It sums in order, so its last bit is reproducible.
func estimate(values []float64) results.Estimate {
	e := results.Estimate{Mean: math.NaN(), Low: math.NaN(), High: math.NaN(), Values: values}
	// Summing distances from the first value makes the mean of equal values exact.
	var origin, sum float64
	for _, x := range values {
		if math.IsNaN(x) {
			continue
		}
		if e.N++; e.N == 1 && !math.IsInf(x, 0) {
			origin = x
		}
		sum += x - origin
	}
	if e.N == 0 {
		return e
	}
	e.Mean = origin + sum/float64(e.N)
	if e.N == 1 {
		return e
	}
	var squares float64
	for _, x := range values {
		if !math.IsNaN(x) {
			squares += (x - e.Mean) * (x - e.Mean)
		}
	}
	halfWidth := tCritical(e.N-1) * math.Sqrt(squares/float64(e.N-1)/float64(e.N))
	e.Low, e.High = e.Mean-halfWidth, e.Mean+halfWidth
	return e
}

// tCriticals remembers quantiles by degrees of freedom: each takes an iterative inversion.
var tCriticals sync.Map

func tCritical(freedom int) float64 {
	critical, known := tCriticals.Load(freedom)
	if !known {
		critical = distuv.StudentsT{Sigma: 1, Nu: float64(freedom)}.Quantile(0.975)
		tCriticals.Store(freedom, critical)
	}
	return critical.(float64)
}

// pValue tests whether an estimate's true mean is 0.
func pValue(e results.Estimate) float64 {
	switch {
	case e.N < 2 || math.IsNaN(e.High):
		return math.NaN()
	case e.Mean == 0:
		return 1
	case e.High == e.Mean:
		return 0
	}
	t := math.Abs(e.Mean) / (e.High - e.Mean) * tCritical(e.N-1)
	return 2 * distuv.StudentsT{Sigma: 1, Nu: float64(e.N - 1)}.CDF(-t)
}
