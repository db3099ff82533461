package steady

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gridsweep/gridsweep/analysis/internal/stats"
)

// Shape measures how skewed the mean over all runs is, from a bin on. The skewness is that of each run's batches, which are
// long enough to be nearly independent. The tail is measured on the cells, where a rare large value is least diluted.
func (p *Pool) Shape(from int) stats.Shape {
	first := p.cellOf(from)
	var batchValues []float64
	cellValues := make([]float64, 0, len(p.runs)*p.cellCount())
	for _, run := range p.runs {
		values, weights := run.values[first:], run.weights[first:]
		batchValues = append(batchValues, stats.BatchValues(values, weights)...)
		sum, weight := run.total(first, len(run.weights))
		mean := sum / weight
		for i, cellWeight := range weights {
			// A cell counts by what it adds to its run's mean, so a large value of little weight is no tail.
			if cellWeight > 0 {
				cellValues = append(cellValues, mean+(values[i]-mean)*cellWeight*float64(len(weights))/weight)
			}
		}
	}
	// The mean of all the runs is more symmetric than that of the runs that were kept.
	skewness := stats.SkewnessOfMean(batchValues) * math.Sqrt(float64(len(p.runs))/float64(p.count))
	if math.IsNaN(skewness) {
		return stats.Shape{}
	}
	if skewness < 0 {
		floats.Scale(-1, cellValues)
	}
	return stats.Shape{Skewness: skewness, Tail: stats.TailIndex(cellValues)}
}
