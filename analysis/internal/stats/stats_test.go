package stats

import (
	"math"
	"slices"
	"testing"
)

// Student's sleep data, each value raised by 3 so that ratios make sense. Expected values are from SciPy 1.10.
var (
	drug    = []float64{4.9, 3.8, 4.1, 3.1, 2.9, 7.4, 8.5, 4.6, 7.6, 6.4}
	control = []float64{3.7, 1.4, 2.8, 1.8, 2.9, 6.4, 6.7, 3.8, 3, 5}
)

func against(subject, baseline []float64) []Side {
	return []Side{{Values: subject, Sign: 1}, {Values: baseline, Sign: -1}}
}

func expect(t *testing.T, what string, got []float64, want ...float64) {
	t.Helper()
	near := func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) || math.Abs(a-b) < 1e-8 }
	if !slices.EqualFunc(got, want, near) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func figures(e Effect, confidence float64) []float64 {
	i := e.Interval(confidence)
	return []float64{e.Mean, i.Low, i.High, e.P}
}

func TestADifferenceHasThePairedTIntervalStretchedForSkew(t *testing.T) {
	e := Difference(against(drug, control))
	// The differences are skewed upwards, so the lower end and the p-value are SciPy's, and the upper end is farther.
	stretch := 1 + valuesStretch*beyondChance(SkewnessOfMean(signedSums(e.sides, func(_ int, x float64) float64 { return x })), e.N)
	expect(t, "ttest_rel", figures(e, 0.95), 1.58, 0.7001142367, 1.58+0.8798857633*stretch, 0.0028328902)
	expect(t, "at 99%", figures(e, 0.99), 1.58, 0.3159481140, 1.58+1.2640518860*stretch, 0.0028328902)
}

// SciPy's ends are the θ at which ttest_1samp(x - θy) has p = 0.05, found by brentq.
func TestARatioOfMeansHasFiellersInterval(t *testing.T) {
	expect(t, "Fieller", figures(RatioOfMeans(against(drug, control)), 0.95), 1.4213333333, 1.1706882573, 1.8120740215, 0.0028328902)
}

func TestAGeometricRatioIsATIntervalOfLogarithms(t *testing.T) {
	expect(t, "gmean", figures(GeometricRatio(against(drug, control)), 0.95), 1.4851274803, 1.1711851083, 1.8832237681, 0.0044345890)
}

func TestARatioHasNoBoundWhereTheBaselineMayBeZero(t *testing.T) {
	i := RatioOfMeans(against([]float64{1, 2, 3}, []float64{0, 0, 3})).Interval(0.95)
	if i.Low != 0 || !math.IsInf(i.High, 1) {
		t.Errorf("got %v", i)
	}
	if mean := RatioOfMeans(against([]float64{1, 2}, []float64{0, 0})).Mean; !math.IsNaN(mean) {
		t.Errorf("a ratio to zeros is %v", mean)
	}
}

func TestARatioOfRatiosThatCancelIsOne(t *testing.T) {
	e := RatioOfMeans(append(against(drug, control), against(control, drug)...))
	expect(t, "four sides", figures(e, 0.95), 1, 1, 1, 1)
}

func TestEqualDifferencesGetTheSignTest(t *testing.T) {
	e := Difference(against([]float64{2, 3, 4, 5, 6, 7}, []float64{1, 2, 3, 4, 5, 6}))
	expect(t, "binomtest(6, 6)", []float64{e.P}, 0.03125)
}

func TestRunsThatAllAgreeAllowForThoseNotSeen(t *testing.T) {
	zeros := func(n int) Interval {
		return Difference([]Side{{Values: make([]float64, n), Sign: 1}}).CautiousInterval(0.95)
	}
	expect(t, "ten zeros", []float64{zeros(10).High}, math.NaN())
	expect(t, "binomtest(0, 100).proportion_ci()", []float64{zeros(100).High}, 0.0362166926)
}

func TestHolmStepsDownAndNeverFalls(t *testing.T) {
	expect(t, "Holm", Holm([]float64{0.01, 0.04, 0.03, 0.005, math.NaN(), 0.9}), 0.04, 0.09, 0.09, 0.025, math.NaN(), 0.9)
}

func TestQuartilesAreNumPys(t *testing.T) {
	five := Quartiles(append([]float64{math.NaN()}, drug...))
	expect(t, "quantile", five[:], 2.9, 3.875, 4.75, 7.15, 8.5)
}

func TestSplitRHatRanksTiesAsSciPyDoes(t *testing.T) {
	expect(t, "norm.ppf of rankdata", NormalScores([]float64{3, 1, 4, 1, 5}), 0, -0.7916386077, 0.4972005707, -0.7916386077, 1.1797611176)
	runs := [][]float64{{1, 3, 2, 5, 4, 6}, {2, 7, 8, 3, 9, 12}, {5, 1, 4, 4, 2, 3}}
	expect(t, "R-hat", []float64{SplitRHat(runs)}, 1.1479674444)
}

func TestOneRunHasTheTIntervalOfTenBatchMeans(t *testing.T) {
	var values []float64
	for i := range 40 {
		values = append(values, float64(i*i%7))
	}
	sample := Describe(BatchValues(values, slices.Repeat([]float64{2}, 40)))
	i := sample.Interval(0.95)
	expect(t, "ttest_1samp", []float64{sample.Mean, i.Low, i.High}, 1.975, 1.6436242163, 2.3063757837)
}

func TestASampleIsEnoughOnlyIfLargeNarrowAndNearlySymmetric(t *testing.T) {
	wobble := func(n int) []float64 { return slices.Repeat([]float64{99, 101}, n/2) }
	for name, c := range map[string]struct {
		values   []float64
		relative float64
		want     Lack
	}{
		"narrow":             {wobble(40), 0.05, LacksNothing},
		"narrow, but few":    {wobble(10), 0.05, LacksMargin},
		"wide":               {wobble(40), 0.001, LacksWidth},
		"with one far value": {append(wobble(40), 150), 0.05, LacksSymmetry},
		"all zero":           {make([]float64, 500), 0.05, LacksSpread},
		"all equal":          {slices.Repeat([]float64{3}, 80), 0.05, LacksNothing},
	} {
		if got := NeedOf(c.values, Describe(c.values).Interval(0.95), c.relative, 0.95).Lack; got != c.want {
			t.Errorf("%s: got lack %d, want %d", name, got, c.want)
		}
	}
}
