// Package warmup finds where a series stops depending on how it began.
// docs/statistics.md gives each method, how well it does, and where it misleads.
package warmup

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/analysis/internal/stats"
	"github.com/gridsweep/gridsweep/analysis/internal/steady"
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

// Detect tests a series. It has settled if the method finds a cut, and what is kept neither changes
// at its end nor is short beside its own memory. The same series always gives the same result.
func Detect(series []float64, method Method) (Result, error) {
	result, _, err := Explain(series, method)
	return result, err
}

// Explain is Detect, and says of a series that has not settled why, and what to do about it.
func Explain(series []float64, method Method) (result Result, why string, err error) {
	if len(series) < MinObservations {
		return Result{}, "", fmt.Errorf("%w: %d, and the test needs %d", ErrTooShort, len(series), MinObservations)
	}
	for i, x := range series {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return Result{}, "", fmt.Errorf("observation %d is %v, not a finite number", i+1, x)
		}
	}
	found, err := poolOf(series).Find(steady.Method(method))
	if err != nil {
		return Result{}, "", err
	}
	if found.Trouble != "" {
		why = string(found.Trouble) + ": " + found.Trouble.Advice()
	}
	return Result{Cut: found.Cut, Settled: found.Trouble == ""}, why, nil
}

// Interval is the batch-means interval for the mean of a series from the cut on, at a confidence such as 0.95.
// Its ends are NaN if that part has fewer than ten observations, changes at its end, or is short beside its own memory.
func Interval(series []float64, cut int, confidence float64) (low, high float64) {
	if cut >= len(series) || !poolOf(series).Holds(cut) {
		return math.NaN(), math.NaN()
	}
	kept := series[cut:]
	interval := stats.Describe(stats.BatchValues(kept, ones(len(kept)))).Interval(confidence)
	return interval.Low, interval.High
}

func poolOf(series []float64) *steady.Pool {
	var pool steady.Pool
	pool.Add(series, ones(len(series)))
	return &pool
}

func ones(n int) []float64 { return slices.Repeat([]float64{1}, n) }
