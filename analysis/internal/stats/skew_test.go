package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestAnIntervalIsStretchedOnlyOnTheSideOfTheSkew(t *testing.T) {
	even := []float64{1, 2, 3, 4, math.NaN(), 5, 6, 7, 8, 9, 10}
	oneHigh := append(make([]float64, 9), 1)
	// Nine zeros and a one have a skewness of 8/3, whose standard error among ten normal values is √(48/143).
	ofOneHigh := 1 + 3*(8.0/3-math.Sqrt(48.0/143))/math.Sqrt(10)
	for name, c := range map[string]struct {
		values    []float64
		parts     Shape
		low, high float64
	}{
		"symmetric":         {even, Shape{}, 1, 1},
		"skewed by chance":  {[]float64{1, 2, 3, 4, 6}, Shape{}, 1, 1},
		"skewed parts":      {even, Shape{Skewness: 0.1, Tail: 0.3}, 1, 1.2},
		"parts skewed low":  {even, Shape{Skewness: -0.1, Tail: 0.3}, 1.2, 1},
		"a heavy tail":      {even, Shape{Skewness: 0.1, Tail: 0.7}, 1, 1.8},
		"the most":          {even, Shape{Skewness: 0.9, Tail: 0.7}, 1, 3.5},
		"one high value":    {oneHigh, Shape{}, 1, ofOneHigh},
		"the same but tiny": {floats.ScaleTo(make([]float64, 10), 1e-120, oneHigh), Shape{}, 1, ofOneHigh},
	} {
		sample := Describe(c.values)
		halfWidth := sample.Interval(0.95).High - sample.Mean
		got := MeanInterval(c.values, c.parts, 0.95)
		expect(t, name, []float64{(sample.Mean - got.Low) / halfWidth, (got.High - sample.Mean) / halfWidth}, c.low, c.high)
	}
}

func TestHillsEstimatorFindsAParetoTail(t *testing.T) {
	quantiles := make([]float64, 10_000)
	for i := range quantiles {
		quantiles[i] = 1 / ((float64(i) + 0.5) / 10_000)
	}
	if got := TailIndex(quantiles); math.Abs(got-1) > 0.06 {
		t.Errorf("a shape of 1 gives %v", got)
	}
	if few, flat := TailIndex(quantiles[:99]), TailIndex(slices.Repeat([]float64{3}, 1000)); few != 0 || flat != 0 {
		t.Errorf("99 values give %v, and equal ones %v", few, flat)
	}
}

func TestSelectionAgreesWithASort(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		values := make([]float64, 1+rng.IntN(40))
		for i := range values {
			values[i] = float64(rng.IntN(12))
		}
		count := 1 + rng.IntN(len(values))
		want := slices.Sorted(slices.Values(values))[len(values)-count:]
		got := largestOf(slices.Clone(values), count)
		if got[0] != want[0] || !slices.Equal(slices.Sorted(slices.Values(got)), want) {
			t.Fatalf("the largest %d of %v are not %v", count, values, got)
		}
	}
}
