package steady

import (
	"errors"
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
)

var seriesCount = flag.Int("series", 200, "series of each kind in the acceptance test; the documented figures use 1000")

const length = 10_000

type generator func(rng *rand.Rand) []float64

// autoregressive has unit variance, plus a trend.
func autoregressive(phi float64, trend func(t float64) float64) generator {
	return func(rng *rand.Rand) []float64 {
		series, x := make([]float64, length), rng.NormFloat64()
		for t := range series {
			x = phi*x + math.Sqrt(1-phi*phi)*rng.NormFloat64()
			series[t] = x + trend(float64(t))
		}
		return series
	}
}

// congestedQueue is Lindley's recursion at load 0.9, whose mean wait is 9.
func congestedQueue(rng *rand.Rand) []float64 {
	series := make([]float64, length)
	series[0] = 100
	for t := 1; t < length; t++ {
		series[t] = max(0, series[t-1]+rng.ExpFloat64()-rng.ExpFloat64()/0.9)
	}
	return series
}

func detect(series []float64, method Method) (Finding, error) {
	var pool Pool
	pool.Add(series, slices.Repeat([]float64{1}, len(series)))
	return pool.Find(method)
}

func (f Finding) settled() bool { return f.Trouble == "" }

type record struct{ cut, unsettled, medianCut, mean float64 }

func trial(t *testing.T, name string, generate generator) (r record) {
	t.Helper()
	n, cuts := float64(*seriesCount), make([]int, *seriesCount)
	for i := range cuts {
		series := generate(rand.New(rand.NewPCG(uint64(i), 7)))
		result, err := detect(series, Yucesan)
		if err != nil {
			t.Fatal(err)
		}
		cuts[i] = result.Cut
		if result.Cut > 0 {
			r.cut++
		}
		if !result.settled() {
			r.unsettled++
		}
		r.mean += stat.Mean(series[result.Cut:], nil)
	}
	slices.Sort(cuts)
	r = record{r.cut / n, r.unsettled / n, float64(cuts[len(cuts)/2]), r.mean / n}
	t.Logf("%s: %+v", name, r)
	return r
}

func TestYucesanMeetsItsAcceptanceTable(t *testing.T) {
	if testing.Short() {
		t.Skip("tests over a thousand series")
	}
	// The bounds are for 1,000 series, and widen for fewer.
	slack := max(0, math.Sqrt(1000/float64(*seriesCount))-1)
	flat := func(float64) float64 { return 0 }
	ramp := func(t float64) float64 { return 5 * t / length }
	if r := trial(t, "independent", autoregressive(0, flat)); math.Abs(r.cut-0.05) > 0.025+0.01*slack {
		t.Error("independent noise must be cut in 2.5 to 7.5% of series")
	}
	if r := trial(t, "correlated", autoregressive(0.9, flat)); r.cut > 0.085+0.01*slack || r.unsettled > 0.01 {
		t.Error("correlated noise must be cut in at most 8.5%, and unsettled in at most 1%")
	}
	r := trial(t, "decaying", autoregressive(0.9, func(t float64) float64 { return 5 * math.Exp(-t/500) }))
	if r.cut < 0.98 || r.medianCut < 750 || r.medianCut > 1250 || math.Abs(r.mean) > 0.04+0.005*slack {
		t.Error("a decaying bias must be cut in 98%, near 1,000, leaving at most 0.04")
	}
	if r := trial(t, "queue", congestedQueue); r.cut < 0.98-0.01*slack || math.Abs(r.mean-9) > 0.4+0.1*slack {
		t.Error("a congested start must be cut in 98%, leaving a bias of at most 0.4")
	}
	for _, phi := range []float64{0, 0.9} {
		if r := trial(t, "ramp", autoregressive(phi, ramp)); r.unsettled < 0.99 {
			t.Error("a ramp must be unsettled in 99%")
		}
	}
}

func TestNoiselessSeriesAreCutExactly(t *testing.T) {
	constant := slices.Repeat([]float64{0.1}, length)
	step := slices.Concat(slices.Repeat([]float64{7}, length/10), constant[length/10:])
	for _, method := range []Method{Yucesan, MSER5} {
		for cut, series := range map[int][]float64{0: constant, length / 10: step} {
			if got, err := detect(series, method); err != nil || got != (Finding{Cut: cut}) {
				t.Errorf("%s gives %+v (%v), want a cut of %d", method, got, err, cut)
			}
		}
	}
}

func TestTheClassicTestKeepsBiasedBatchesInItsFirstGroup(t *testing.T) {
	series := autoregressive(0, func(t float64) float64 { return 5 * math.Exp(-t/1000) })(rand.New(rand.NewPCG(1, 1)))
	classic, _ := detect(series, YucesanClassic)
	dropping, _ := detect(series, Yucesan)
	if classic.settled() || classic.Cut != length/2 || !dropping.settled() {
		t.Errorf("classic gives %+v and the default %+v", classic, dropping)
	}
}

func TestShortOrInfiniteSeriesAreRefused(t *testing.T) {
	if _, err := detect(make([]float64, 39), Yucesan); !errors.Is(err, ErrUntestable) {
		t.Errorf("got %v", err)
	}
	if _, err := detect(append(make([]float64, 50), math.Inf(1)), Yucesan); err == nil {
		t.Error("an infinite value was accepted")
	}
}
