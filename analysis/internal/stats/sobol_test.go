package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

// The indices of Ishigami's function with a = 7 and b = 0.1 follow from its variance in closed form.
func TestSobolsIntervalsHoldIshigamisIndices(t *testing.T) {
	ishigami := func(x [3]float64) float64 {
		return math.Sin(x[0])*(1+0.1*math.Pow(x[2], 4)) + 7*math.Pow(math.Sin(x[1]), 2)
	}
	v1, v2, v13 := math.Pow(1+0.1*math.Pow(math.Pi, 4)/5, 2)/2, 49.0/8, 0.01*math.Pow(math.Pi, 8)*8/225
	v := v1 + v2 + v13
	firsts, totals := []float64{v1 / v, v2 / v, 0}, []float64{(v1 + v13) / v, v2 / v, v13 / v}

	const trials = 100
	held := 0
	rng := rand.New(rand.NewPCG(1, 2))
	for range trials {
		d := SobolDesign{Mixed: make([][]float64, 3)}
		for range 500 {
			var a, b [3]float64
			for i := range a {
				a[i], b[i] = math.Pi*(2*rng.Float64()-1), math.Pi*(2*rng.Float64()-1)
			}
			d.A, d.B = append(d.A, ishigami(a)), append(d.B, ishigami(b))
			for i := range a {
				mixed := a
				mixed[i] = b[i]
				d.Mixed[i] = append(d.Mixed[i], ishigami(mixed))
			}
		}
		for i := range firsts {
			first, total := d.Indices(i)
			for truth, e := range map[*float64]Effect{&firsts[i]: first, &totals[i]: total} {
				if interval := e.Interval(0.95); interval.Contains(*truth) && interval.High-interval.Low < 0.35 {
					held++
				}
			}
		}
	}
	if rate := float64(held) / (6 * trials); rate < 0.92 || rate > 0.98 {
		t.Errorf("%.3f of the 95%% intervals are narrow and hold the truth", rate)
	}
}
