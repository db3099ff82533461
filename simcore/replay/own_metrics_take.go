package replay

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gridsweep/gridsweep/simcore/internal/sorting"
	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// A statistic makes one number of many.
type statistic struct {
	// compute may reorder the values, of which it needs at least fewest.
	compute func(values []float64) float64
	fewest  int
}

// of is false where there are too few values.
func (s statistic) of(values []float64) (float64, bool) {
	if len(values) < s.fewest {
		return 0, false
	}
	return s.compute(values), true
}

var statistics = map[string]statistic{
	"count":  {func(values []float64) float64 { return float64(len(values)) }, 0},
	"sum":    {sumOf, 0},
	"mean":   {meanOf, 1},
	"min":    {slices.Min[[]float64], 1},
	"max":    {slices.Max[[]float64], 1},
	"median": quantileAt(0.5),
	"stddev": {standardDeviation, 2},
}

// sumOf adds in order, unlike a library's vector code, so that every processor rounds alike.
func sumOf(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

func meanOf(values []float64) float64 { return sumOf(values) / float64(len(values)) }

// standardDeviation is that of a sample.
func standardDeviation(values []float64) float64 {
	mean := meanOf(values)
	var squares float64
	for _, value := range values {
		squares += (value - mean) * (value - mean)
	}
	return math.Sqrt(squares / float64(len(values)-1))
}

func quantileAt(probability float64) statistic {
	return statistic{func(values []float64) float64 { return sorting.Quantiles(values, len(values), 0, probability)[0] }, 1}
}

var percentileName = lazy.Regexp(`^p\d\d?(\.\d+)?$`)

func parseStatistic(name string) (statistic, error) {
	if known, ok := statistics[name]; ok {
		return known, nil
	}
	if !percentileName().MatchString(name) {
		return statistic{}, fmt.Errorf("%.80q is none of mean, sum, count, min, max, median, stddev, or a percentile such as p95 or p99.9", name)
	}
	percent, err := strconv.ParseFloat(name[1:], 64)
	return quantileAt(percent / 100), err
}
