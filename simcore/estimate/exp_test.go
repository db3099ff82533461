package estimate

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestExpAndLogAgreeWithPackageMath(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range 100_000 {
		x := -700 * math.Pow(rng.Float64(), float64(1+i%8))
		for _, y := range []float64{x, -x} {
			if got, want := exp(y), math.Exp(y); math.Abs(got/want-1) > 5e-16*(1-x) {
				t.Fatalf("exp(%v) is %v, want %v", y, got, want)
			}
		}
		for _, y := range []float64{math.Exp(-x), math.Exp(x * 0.98)} {
			if got, want := log(y), math.Log(y); math.Abs(got-want) > 5e-16*(1-x) {
				t.Fatalf("log(%v) is %v, want %v", y, got, want)
			}
		}
	}
	if exp(0) != 1 {
		t.Errorf("exp(0) is %v", exp(0))
	}
}
