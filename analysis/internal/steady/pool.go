package steady

import (
	"math"

	"github.com/gridsweep/gridsweep/analysis/internal/stats"
)

const (
	// keptRuns is how many runs are kept apart for the checks. More would change no finding, and cost memory.
	keptRuns = 200
	// keptCells bounds the length at which a run is kept.
	keptCells = 400
	// fewestBatches is the fewest with which a run can be checked.
	fewestBatches = 10
)

// A Pool gathers the runs of one series, which share their bins. The zero Pool is empty.
type Pool struct {
	// sums and weights are over all runs, by bin. A sum is of value·weight.
	sums, weights []float64
	// runs are the first keptRuns of all count.
	runs  []cells
	count int
}

// cells is a run in at most keptCells parts, each the weighted mean of neighbouring bins.
type cells struct{ values, weights []float64 }

// Add takes one more run, with as many bins as those before it.
func (p *Pool) Add(values, weights []float64) {
	if p.sums == nil {
		p.sums = make([]float64, len(values))
		p.weights = make([]float64, len(values))
	}
	for bin, weight := range weights {
		if weight > 0 {
			p.sums[bin] += values[bin] * weight
			p.weights[bin] += weight
		}
	}
	p.count++
	if len(p.runs) < keptRuns {
		p.runs = append(p.runs, p.condense(values, weights))
	}
}

// Mean returns each bin's weighted mean over the runs, NaN where it has no weight, and its total weight.
func (p *Pool) Mean() (values, weights []float64) {
	values = make([]float64, len(p.sums))
	for bin, sum := range p.sums {
		values[bin] = sum / p.weights[bin]
	}
	return values, p.weights
}

func (p *Pool) cellCount() int { return min(len(p.sums), keptCells) }

func (p *Pool) cellOf(bin int) int { return bin * p.cellCount() / len(p.sums) }

func (p *Pool) condense(values, weights []float64) cells {
	c := cells{make([]float64, p.cellCount()), make([]float64, p.cellCount())}
	for bin, weight := range weights {
		if weight > 0 {
			c.values[p.cellOf(bin)] += values[bin] * weight
			c.weights[p.cellOf(bin)] += weight
		}
	}
	for i, weight := range c.weights {
		c.values[i] /= weight
	}
	return c
}

// batchedRuns returns equally many batch means of each run, from a bin to that run's own end. Where
// every run is too sparse for that, their mean stands in as one run. It returns nil if that is too sparse as well.
func (p *Pool) batchedRuns(from int) [][]float64 {
	first := p.cellOf(from)
	if runs := batched(p.runs, first); runs != nil {
		return runs
	}
	return batched([]cells{p.condense(p.Mean())}, first)
}

func batched(runs []cells, first int) [][]float64 {
	var usable []cells
	count := math.MaxInt
	for _, run := range runs {
		filled := 0
		for _, weight := range run.weights[first:] {
			if weight > 0 {
				filled++
			}
		}
		if filled >= fewestBatches {
			usable = append(usable, run)
			count = min(count, filled, batches)
		}
	}
	var all [][]float64
	for _, run := range usable {
		means, _ := stats.Batches(run.values[first:], run.weights[first:], count)
		all = append(all, means)
	}
	return all
}
