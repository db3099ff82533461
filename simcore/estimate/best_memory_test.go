package estimate

import (
	"testing"

	"pgregory.net/rapid"
)

func TestWhatBestKeepsFromCallToCallChangesNoAnswer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keeping, forgetting := Best().(*best), Best().(*best)
		var submitted []Job
		now := 0.0
		for range 150 {
			now += float64(rapid.SampledFrom([]int{0, 0, 0, 7}).Draw(t, "gap"))
			forgetting.answer = 0
			clear(forgetting.lessons[:])
			if len(submitted) == 0 || rapid.Bool().Draw(t, "submits") {
				job := Job{User: Number(rapid.IntRange(0, 1).Draw(t, "user")), Size: 1, Requested: 600, Submit: now}
				submitted = append(submitted, job)
				if got, want := keeping.Predict(job), forgetting.Predict(job); got != want {
					t.Fatalf("got %v, want %v", got, want)
				}
				continue
			}
			outcome := Outcome{Job: submitted[0], Runtime: float64(rapid.IntRange(0, 600).Draw(t, "runtime")), End: now}
			submitted = submitted[1:]
			keeping.Observe(outcome)
			forgetting.Observe(outcome)
		}
		if keeping.trust.slopes != forgetting.trust.slopes {
			t.Fatal("they have learnt different things")
		}
	})
}
