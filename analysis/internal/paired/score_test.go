package paired_test

import (
	"math"
	"math/bits"
	"testing"

	"github.com/gridsweep/gridsweep/analysis/internal/paired"
)

// The p-value is the share of all outcomes of fair tosses that are at least as uneven.
func TestTheSignTestAgreesWithCountingEveryOutcome(t *testing.T) {
	for pairs := 2; pairs <= 12; pairs++ {
		for lower := 0; lower <= pairs; lower++ {
			asUneven := 0
			for tosses := range uint(1) << pairs {
				if heads := bits.OnesCount(tosses); min(heads, pairs-heads) <= min(lower, pairs-lower) {
					asUneven++
				}
			}
			score := paired.Score{Lower: lower, Higher: pairs - lower, Tied: 3}
			if want := math.Ldexp(float64(asUneven), -pairs); math.Abs(score.P()-want) > 1e-12 {
				t.Errorf("%+v has p = %v, want %v", score, score.P(), want)
			}
		}
	}
}
