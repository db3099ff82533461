package sched_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/workloads"
)

// variedJobs have times on a grid, so that many tie. The seed decides how deep the queue gets, how many
// jobs run at once, whether some outlive their estimates, and whether rounding swallows some.
func variedJobs(seed uint64) (jobs []workloads.Job, processors int) {
	rng := rand.New(rand.NewPCG(seed, 2))
	processors = []int{4, 16, 100, 300, 1500}[rng.IntN(5)]
	largest := float64(processors)
	if rng.IntN(4) == 0 {
		largest = 2
	}
	unit, gaps := []float64{0.1, 1, 600}[rng.IntN(3)], []int{1, 2, 6, 30}[rng.IntN(4)]
	overruns, hasInstant := rng.IntN(3) == 0, rng.IntN(8) == 0
	submit := 0.0
	for range []int{40, 300, 1200}[rng.IntN(3)] {
		submit += unit * float64(rng.IntN(gaps))
		job := workloads.Job{Submit: submit, Runtime: unit * float64(1+rng.IntN(30)), Size: int(math.Pow(largest+1, rng.Float64()))}
		job.Estimate = job.Runtime + unit*float64(rng.IntN(3)*rng.IntN(20))
		if overruns && rng.IntN(4) == 0 {
			job.Runtime *= 3
		}
		if hasInstant && rng.IntN(50) == 0 {
			job.Runtime = 1e-30
		}
		jobs = append(jobs, job)
	}
	return jobs, processors
}

// Run gives plain EASY a loop of its own, and stepping does not.
func TestRunningAndSteppingEASYAgreeWithAPlainScan(t *testing.T) {
	var stepped sched.Simulation
	for seed := range uint64(400) {
		jobs, processors := variedJobs(seed)
		got, err := reused.Run(t.Context(), sched.Plain(jobs, processors))
		stepped.Reset(sched.Plain(jobs, processors))
		for err == nil && !stepped.IsDone() {
			stepped.Advance(stepped.NextTime())
			err = stepped.Pass(t.Context())
		}
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if !slices.Equal(got.Start, plainStarts(jobs, processors, true)) {
			t.Errorf("seed %d: the starts differ from a plain scan's", seed)
		}
		if want := stepped.Schedule(); !slices.Equal(got.Start, want.Start) || !slices.Equal(got.Backfilled, want.Backfilled) {
			t.Errorf("seed %d: the schedule differs from the stepped one", seed)
		}
	}
}

func TestAJobIsBackfilledOnFewerProcessorsThanWereIdleBeforeItCame(t *testing.T) {
	jobs := []workloads.Job{
		{Submit: 0, Runtime: 1, Estimate: 1, Size: 10},
		{Submit: 0, Runtime: 100, Estimate: 100, Size: 4}, // It empties the queue, and leaves six idle.
		{Submit: 2, Runtime: 10, Estimate: 50, Size: 3},
		{Submit: 2, Runtime: 90, Estimate: 90, Size: 2},
		{Submit: 3, Runtime: 1, Estimate: 1, Size: 10},
		{Submit: 4, Runtime: 1, Estimate: 1000, Size: 1},
		{Submit: 5, Runtime: 5, Estimate: 5, Size: 3},
	}
	got, err := reused.Run(t.Context(), sched.Plain(jobs, 10))
	if want := []float64{0, 1, 2, 2, 101, 102, 12}; err != nil || !slices.Equal(got.Start, want) {
		t.Errorf("the starts are %v (%v), want %v", got.Start, err, want)
	}
}
