package steady

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/gridsweep/gridsweep/analysis/internal/stats"
)

// mser5 minimises the squared deviations of the batch means that are kept, over
// the square of their number. A minimum in the second half means no steady state.
func mser5(series []float64) (cut int, accepted bool) {
	const size = 5
	count := len(series) / size
	// Over the last few batches the statistic can be small by chance.
	fewest := min(5, count/2)
	var centre, squares float64
	best, least := 0, math.Inf(1)
	for dropped := count - 1; dropped >= 0; dropped-- {
		x := stat.Mean(series[dropped*size:(dropped+1)*size], nil)
		kept := float64(count - dropped)
		step := x - centre
		centre += step / kept
		squares += step * (x - centre)
		statistic := squares / (kept * kept)
		if math.Sqrt(statistic) <= stats.Rounding*math.Abs(centre) {
			statistic = 0
		}
		if count-dropped >= fewest && statistic <= least {
			best, least = dropped, statistic
		}
	}
	return best * size, best <= count/2
}
