package estimate

import (
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"
)

func TestPrefixSumsFindWhatTryingEveryRuntimeFinds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		votes := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) vote {
			return vote{runtime: float64(rapid.IntRange(1, 50).Draw(t, "runtime")), weight: rapid.Float64Range(0.001, 1).Draw(t, "weight")}
		}), 1, 20).Draw(t, "votes")
		expected := func(p float64) (sum float64) {
			for _, v := range votes {
				sum += v.weight * Accuracy(p, v.runtime)
			}
			return sum
		}
		answer := mostAccurate(votes)
		for p := 0.5; p < 60; p += 0.5 {
			if expected(p) > expected(answer)+1e-9 {
				t.Fatalf("%v is better than the answer %v", p, answer)
			}
		}
	})
}

// Its starting weights ignore memory, so only learning can get this right.
func TestBestLearnsWhatMattersAtASite(t *testing.T) {
	estimator, rng := Best(), rand.New(rand.NewPCG(1, 2))
	var accuracy float64
	for i := range 600 {
		job := Job{User: Name("user"), Memory: float64(1 + rng.IntN(3)), Submit: 1e4 * float64(i)}
		runtime := math.Pow(10, job.Memory)
		if i >= 500 {
			accuracy += Accuracy(estimator.Predict(job), runtime) / 100
		}
		estimator.Observe(Outcome{Job: job, Runtime: runtime, End: job.Submit + runtime})
	}
	if accuracy < 0.98 {
		t.Errorf("accuracy is %.3f on runtimes that memory decides", accuracy)
	}
}

func TestPredictionsArePositiveWhateverIsLeftZero(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seconds := rapid.SampledFrom([]float64{0, 1e-9, 1, 3600, 1e12})
		for _, estimator := range []Runtime{Requested(), LastTwo(), GAE(), GAEMean(), Best()} {
			for range 8 {
				job := Job{User: Number(rapid.IntRange(-1, 1).Draw(t, "user")), Requested: seconds.Draw(t, "request"), Submit: seconds.Draw(t, "submit")}
				if p := estimator.Predict(job); !(p > 0) || math.IsInf(p, 1) {
					t.Fatalf("%T predicts %v", estimator, p)
				}
				estimator.Observe(Outcome{Job: job, Runtime: seconds.Draw(t, "runtime"), End: seconds.Draw(t, "end")})
			}
		}
	})
}
