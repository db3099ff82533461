package sched_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/gridsweep/gridsweep/simcore/internal/resample"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
)

// expectTheSameWhenStepped compares Run, which may take a loop of its own, with stepping, which never does. It returns the number of stops.
func expectTheSameWhenStepped(t *testing.T, seed uint64, draw func() sched.Setup) (stops int) {
	t.Helper()
	got, err := reused.Run(t.Context(), draw())
	var stepped sched.Simulation
	stepped.Reset(draw())
	for err == nil && !stepped.IsDone() {
		stepped.Advance(stepped.NextTime())
		err = stepped.Pass(t.Context())
	}
	if err != nil {
		t.Fatalf("seed %d: %v", seed, err)
	}
	if !reflect.DeepEqual(got, stepped.Schedule()) || reused.StintCount() != stepped.StintCount() {
		t.Fatalf("seed %d: the schedule differs from the stepped one", seed)
	}
	for i, want := range stepped.Stints() {
		if stint := reused.Stint(i); stint != *want {
			t.Fatalf("seed %d: stint %d is %+v, want %+v", seed, i, stint, *want)
		}
	}
	return reused.StintCount() - len(got.Jobs)
}

func TestRunningAndSteppingPreemptionGiveTheSameStints(t *testing.T) {
	orders := []string{"-submit", "-remaining", "-remaining", "submit", "processors / predicted", "-requested"}
	stops := 0
	for seed := range uint64(240) {
		stops += expectTheSameWhenStepped(t, seed, func() sched.Setup {
			rng := rand.New(rand.NewPCG(seed, 3))
			setup := sched.Plain(variedJobs(seed))
			setup.Rule = sched.Preemptive
			setup.Order = reorder(t, orders[rng.IntN(len(orders))])
			setup.Costs.Restart = []float64{0, 0.3, 60}[rng.IntN(3)]
			setup.Quantum = setup.Jobs[0].Estimate * float64(10*rng.IntN(2))
			return setup
		})
	}
	if stops < 10_000 {
		t.Errorf("only %d jobs were stopped, which tests little", stops)
	}
}

// Hundreds of jobs are present at once, so the list has many segments.
func TestRunningAndSteppingPreemptionAgreeOnADeepQueueWithRecords(t *testing.T) {
	orders := []string{"-submit", "-remaining", "memory - requested + log_submit"}
	for seed := range uint64(36) {
		expectTheSameWhenStepped(t, seed, func() sched.Setup {
			rng := rand.New(rand.NewPCG(seed, 3))
			setup := overloaded(t, rng, 600, []int32{60, 3000}[seed%2])
			setup.Rule = sched.Preemptive
			setup.Capacity.Processors *= 1 + rng.IntN(2)*20
			setup.Order = reorder(t, orders[seed%3])
			if rng.IntN(2) == 0 {
				setup.Estimator = lastTwo()
			}
			if rng.IntN(3) == 0 {
				setup.Links = slices.Repeat([]resample.Link{{After: -1}}, len(setup.Jobs))
				for i := 1; i < len(setup.Links); i += 3 {
					setup.Links[i] = resample.Link{After: i - 1, Think: float64(rng.IntN(2))}
				}
			}
			return setup
		})
	}
}
