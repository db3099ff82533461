package paired

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gridsweep/gridsweep/analysis/internal/stats"
	"github.com/gridsweep/gridsweep/simcore"
)

// A Score counts the pairs of runs in which a scenario is below its baseline, above it, and equal to it.
// It says who usually wins, which a few huge values can hide in the interval of a mean.
type Score struct{ Lower, Higher, Tied int }

// Add counts one pair by its difference, unless that is NaN.
func (s *Score) Add(difference float64) {
	switch {
	case difference < 0:
		s.Lower++
	case difference > 0:
		s.Higher++
	case difference == 0:
		s.Tied++
	}
}

// sign is that of the sides' difference in one replication: -1, 1, or 0 within rounding. It is NaN if a side has no value.
func sign(sides []stats.Side, r int) float64 {
	gap := own(sides, r, Difference)
	switch {
	case math.IsNaN(gap):
		return gap
	case math.Abs(gap) <= stats.Rounding*min(math.Abs(sides[0].Values[r]), math.MaxFloat64):
		return 0
	}
	return math.Copysign(1, gap)
}

// Pairs is the number of pairs counted.
func (s Score) Pairs() int { return s.Lower + s.Higher + s.Tied }

// P is the two-sided p-value of the exact sign test, which leaves ties out. It is NaN for fewer than two pairs.
func (s Score) P() float64 {
	switch {
	case s.Pairs() < 2:
		return math.NaN()
	case s.Lower == s.Higher:
		return 1
	}
	tosses := distuv.Binomial{N: float64(s.Lower + s.Higher), P: 0.5}
	return min(1, 2*tosses.CDF(float64(min(s.Lower, s.Higher))))
}

// Words gives the counts, the commonest first, as in "wins 8 of 10 pairs, loses 2".
// Where no direction is better, a scenario neither wins nor loses: it "is lower in 8 of 10 pairs".
func (s Score) Words(better simcore.Direction) string {
	type outcome struct {
		verb  string
		count int
	}
	outcomes := []outcome{{"is lower in", s.Lower}, {"is higher in", s.Higher}, {"ties", s.Tied}}
	switch better {
	case simcore.Lower:
		outcomes[0].verb, outcomes[1].verb = "wins", "loses"
	case simcore.Higher:
		outcomes[0].verb, outcomes[1].verb = "loses", "wins"
	}
	slices.SortStableFunc(outcomes, func(a, b outcome) int { return b.count - a.count })
	words := fmt.Sprintf("%s %d of %d pairs", outcomes[0].verb, outcomes[0].count, s.Pairs())
	for _, o := range outcomes[1:] {
		if o.count > 0 {
			words += fmt.Sprintf(", %s %d", o.verb, o.count)
		}
	}
	return words
}
