package estimate

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"
)

func TestPrefixSumsFindWhatTryingEveryRuntimeFinds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := brief{count: rapid.IntRange(1, 20).Draw(t, "count")}
		weights := make([]float64, b.count)
		for i := range weights {
			b.runtimes[i] = float64(rapid.IntRange(1, 50).Draw(t, "runtime"))
			weights[i] = rapid.Float64Range(0.001, 1).Draw(t, "weight")
		}
		least := rapid.Float64Range(0, 0.99).Draw(t, "cut") * floats.Max(weights)
		expected := func(p float64) (sum float64) {
			for i, weight := range weights {
				if weight > least {
					sum += weight * Accuracy(p, b.runtimes[i])
				}
			}
			return sum
		}
		answer := mostAccurate(b.runtimes[:b.count], b.shortestFirst(), weights, least)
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

func TestWeightsAreTheSoftmaxOfEachSuggestionsOwnTraits(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	estimator := Best().(*best)
	job := Job{}
	for range 300 {
		if rng.IntN(3) == 0 {
			job = Job{User: Number(rng.IntN(3)), Size: 1 + rng.IntN(2), Requested: 600 * float64(rng.IntN(3)), Submit: job.Submit}
		}
		job.Submit += 100 * rng.Float64()
		estimator.Observe(Outcome{Job: job, Runtime: 900 * rng.Float64(), End: job.Submit + 1e-3})

		b, own := estimator.briefFor(job, math.Inf(1)), estimator.users[job.User].precedents
		for age := range b.ends[repeated] {
			var want traits
			want.compareRequests(&b.subject, &own[len(own)-1-age])
			if *b.row(age).ofRequests() != *want.ofRequests() {
				t.Fatalf("the job of age %d has the traits %v, want %v", age, b.row(age), want)
			}
		}
		var want []float64
		for k, to := range b.ends {
			for len(want) < to {
				var score float64
				for j, trait := range b.row(len(want)) {
					score += trait * estimator.trust.slopes[k][j]
				}
				want = append(want, math.Exp(score))
			}
		}
		weights, total := estimator.trust.weigh(b)
		for i, weight := range weights {
			if share := want[i] / floats.Sum(want); math.Abs(weight/total/share-1) > 1e-12 {
				t.Fatalf("suggestion %d weighs %v, want %v", i, weight/total, share)
			}
		}
	}
}
