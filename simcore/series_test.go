package simcore

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

func TestSpreadGivesEachBinItsOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tally := NewTally(10, rapid.Float64Range(11, 50).Draw(t, "end"), rapid.IntRange(1, 9).Draw(t, "bins"))
		from := rapid.Float64Range(0, 60).Draw(t, "from")
		to := from + rapid.Float64Range(0, 60).Draw(t, "length")
		tally.Spread(from, to, 3, 1)
		series := tally.Series()
		for i, weight := range series.Weight {
			low, high := series.Time[i], math.Inf(1)
			if i == 0 {
				low = math.Inf(-1)
			}
			if i+1 < len(series.Time) {
				high = series.Time[i+1]
			}
			if want := max(0, min(to, high)-max(from, low)); math.Abs(weight-want) > 1e-9 || (weight == 0) != math.IsNaN(series.Value[i]) {
				t.Fatalf("bin %d has weight %v and value %v, want weight %v", i, weight, series.Value[i], want)
			}
		}
	})
}

func TestAWindowsMeanIsWeighted(t *testing.T) {
	series := Series{Time: []float64{0, 1, 2, 3}, Value: []float64{100, 1, math.NaN(), 5}, Weight: []float64{1, 3, 0, 1}}
	if got := series.MeanFrom(1); got != 2 {
		t.Errorf("the mean is %v, want 2", got)
	}
}

func TestStreamsDependOnlyOnSeedAndName(t *testing.T) {
	first := func(seed uint64, name string) uint64 { return Replication{Seed: seed}.Stream(name).Uint64() }
	if first(1, "a") == first(1, "b") || first(1, "a") == first(2, "a") {
		t.Error("two streams are the same")
	}
	// Stored runs rest on this number, whatever the toolchain.
	if got := first(1, "a"); got != 14967186306801812165 {
		t.Errorf("the stream starts with %d", got)
	}
}
