package steady

import (
	"gonum.org/v1/gonum/stat"

	"github.com/gridsweep/gridsweep/analysis/internal/stats"
)

const (
	// A series diverges if its later growth is between these multiples of its earlier growth.
	// A straight line has 1 and a queue at its very limit 0.7; one that is levelling off has less, and a late climb far more.
	leastPace, mostPace = 0.6, 4
	// growthErrors is how many standard errors, over the runs, the later growth must amount to.
	growthErrors = 2.5
)

// diverges tells a series that grows without end from others that have not settled.
// The mean must rise through all four quarters of the runs, without slowing much.
func diverges(runs [][]float64) bool {
	if len(runs) == 0 {
		return false
	}
	q := quarters(meanOver(runs))
	earlier, later := q[2]-q[0], q[3]-q[1]
	rises := q[0] < q[1] && q[1] < q[2] && q[2] < q[3]
	if !rises || later < leastPace*earlier || later > mostPace*earlier {
		return false
	}
	if len(runs) < enoughToCompare {
		return true
	}
	growths := make([]float64, len(runs))
	for r, run := range runs {
		own := quarters(run)
		growths[r] = own[3] - own[1]
	}
	growth := stats.Describe(growths)
	return growth.Mean > growthErrors*growth.StdErr
}

func quarters(run []float64) (means [4]float64) {
	for i := range means {
		means[i] = stat.Mean(run[i*len(run)/4:(i+1)*len(run)/4], nil)
	}
	return means
}
