package stats

// IntervalBatches is how many batches give one long run its interval. Few batches
// are long, and so nearly independent; more than ten would narrow the interval little.
const IntervalBatches = 10

// Batches divides the bins that have weight into runs of neighbours, and returns the weighted mean and
// the weight of each. Batch i starts at bin floor(i·n/count) of n. It returns nil if there are fewer bins than that.
func Batches(values, weights []float64, count int) (means, totals []float64) {
	var bins []int
	for i, weight := range weights {
		if weight > 0 {
			bins = append(bins, i)
		}
	}
	if len(bins) < count {
		return nil, nil
	}
	means, totals = make([]float64, count), make([]float64, count)
	for batch := range count {
		for _, i := range bins[batch*len(bins)/count : (batch+1)*len(bins)/count] {
			means[batch] += values[i] * weights[i]
			totals[batch] += weights[i]
		}
		means[batch] /= totals[batch]
	}
	return means, totals
}

// BatchValues turns one long run into IntervalBatches values that can stand in for replications. Their
// mean is the run's weighted mean, and their spread is that of the batch means, each in proportion
// to its weight. It returns nil if the run has too few bins.
func BatchValues(values, weights []float64) []float64 {
	means, totals := Batches(values, weights, IntervalBatches)
	var sum, weight float64
	for i := range means {
		sum += means[i] * totals[i]
		weight += totals[i]
	}
	overall := sum / weight
	for i := range means {
		means[i] = overall + (means[i]-overall)*totals[i]*IntervalBatches/weight
	}
	return means
}
