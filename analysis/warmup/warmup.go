// Package warmup finds where a series stops depending on how it began.
// docs/statistics.md gives each method, how well it does, and where it misleads.
package warmup

import (
	"errors"
	"fmt"
	"math"
)

// A Method is a way to choose the cut.
type Method string

// The methods that test a series.
const (
	// Yucesan drops leading batches until a randomization test finds no shift in the rest.
	Yucesan Method = "yucesan"
	// YucesanClassic is the test as it is usually described, which drops nothing between tries.
	YucesanClassic Method = "yucesan-classic"
	// MSER5 takes the cut that leaves the least standard error, over batches of five.
	MSER5 Method = "mser5"
)

// MinObservations is the length of the shortest series that can be tested.
const MinObservations = 40

// ErrTooShort is wrapped by the error for a series of fewer than MinObservations.
var ErrTooShort = errors.New("too few observations")

// A Result is where a series settles.
type Result struct {
	// Cut is the number of observations to drop: half of them if the series never settles.
	Cut     int
	Settled bool
}

// Detect tests a series. The same series always gives the same result.
func Detect(series []float64, method Method) (Result, error) {
	if len(series) < MinObservations {
		return Result{}, fmt.Errorf("%w: %d, and the test needs %d", ErrTooShort, len(series), MinObservations)
	}
	for i, x := range series {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return Result{}, fmt.Errorf("observation %d is %v, not a finite number", i+1, x)
		}
	}
	var result Result
	switch method {
	case Yucesan:
		result = firstAccepted(series, acceptsAfterDropping)
	case YucesanClassic:
		result = firstAccepted(series, acceptsSplit)
	case MSER5:
		result = mser5(series)
	default:
		return Result{}, fmt.Errorf("unknown warm-up method %q", method)
	}
	if !result.Settled {
		result.Cut = len(series) / 2
	}
	return result, nil
}

func mean(values []float64) float64 {
	var sum float64
	for _, x := range values {
		sum += x
	}
	return sum / float64(len(values))
}

// flatness is the share of their magnitude within which values differ only by rounding.
const flatness = 1e-12

func isFlat(values []float64) bool {
	low, high := values[0], values[0]
	for _, x := range values {
		low, high = min(low, x), max(high, x)
	}
	return high-low <= flatness*max(math.Abs(low), math.Abs(high))
}
