package warmup

import "math"

// mser5 minimises the squared deviations of the batch means that are kept, over
// the square of their number. A minimum in the second half means no steady state.
func mser5(series []float64) Result {
	const size = 5
	count := len(series) / size
	// Over the last few batches the statistic can be small by chance.
	fewest := min(5, count/2)
	var centre, squares float64
	best, least := 0, math.Inf(1)
	for dropped := count - 1; dropped >= 0; dropped-- {
		x, kept := mean(series[dropped*size:(dropped+1)*size]), float64(count-dropped)
		step := x - centre
		centre += step / kept
		squares += step * (x - centre)
		statistic := squares / (kept * kept)
		if math.Sqrt(statistic) <= flatness*math.Abs(centre) {
			statistic = 0
		}
		if count-dropped >= fewest && statistic <= least {
			best, least = dropped, statistic
		}
	}
	return Result{Cut: best * size, Settled: best <= count/2}
}
