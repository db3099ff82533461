package analysis

import (
	"math"
	"testing"
)

// The sleep data of Student's 1908 paper: the textbook figures are 1.58, [0.7001, 2.4599] and p = 0.002833.
func TestThePairedIntervalAndTestAreStudents(t *testing.T) {
	e := estimate([]float64{1.2, 2.4, 1.3, 1.3, 0, 1, 1.8, 0.8, 4.6, 1.4, math.NaN()})
	if p := pValue(e); e.N != 10 || math.Abs(e.Low-0.7001) > 1e-4 || math.Abs(e.High-2.4599) > 1e-4 || math.Abs(p-0.002833) > 1e-6 {
		t.Errorf("got %+v and p = %v", e, p)
	}
}

func TestHolmStepsDownAndNeverFalls(t *testing.T) {
	var comparisons []Comparison
	for _, p := range []float64{0.01, 0.04, 0.03, 0.005, math.NaN(), 0.9} {
		comparisons = append(comparisons, Comparison{Paired: Paired{P: p}})
	}
	holm(comparisons)
	for i, want := range []float64{0.04, 0.09, 0.09, 0.025, math.NaN(), 0.9} {
		if got := comparisons[i].PHolm; math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > 1e-12 {
			t.Errorf("%v becomes %v, want %v", comparisons[i].P, got, want)
		}
	}
}
