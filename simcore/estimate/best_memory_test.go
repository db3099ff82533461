package estimate

import (
	"math/rand/v2"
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
			clear(forgetting.briefs[:])
			if len(submitted) == 0 || rapid.Bool().Draw(t, "submits") {
				request := rapid.SampledFrom([]float64{600, 600, 600, 900}).Draw(t, "request")
				job := Job{User: Number(rapid.IntRange(0, 1).Draw(t, "user")), Size: 1, Requested: request, Submit: now}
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

func TestAHistoryFindsWhatAScanOfAllPrecedentsFinds(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	var h history
	var ends []float64
	now := 0.0
	for len(ends) < 4*keptJobs {
		now += float64(rng.IntN(2))
		ends = append(ends, now)
		h.add(&precedent{Outcome: Outcome{End: now}})
		if len(ends) > 100 && rng.IntN(100) > 0 {
			continue
		}
		time := now - float64(rng.IntN(1<<rng.IntN(16)))
		first := max(0, len(ends)-1-keptJobs)
		want := span{first, first}
		for want.to < len(ends) && ends[want.to] <= time {
			want.to++
		}
		want.from = max(first, want.to-ownJobs)
		got := h.latest(ownJobs, time)
		if got != want {
			t.Fatalf("of %d precedents, those by %v are %v, want %v", len(ends), time, got, want)
		}
		for i, p := range h.in(got) {
			if p.End != ends[got.from+i] {
				t.Fatalf("precedent %d ended at %v, want %v", got.from+i, p.End, ends[got.from+i])
			}
		}
	}
}
