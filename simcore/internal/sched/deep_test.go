package sched_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/simcore/policy"
	"github.com/gridsweep/gridsweep/workloads"
)

// overloaded has most of its jobs waiting, with sizes and lengths beyond those that the indexes grade exactly.
func overloaded(t *testing.T, rng *rand.Rand, jobs int, processors int32) sched.Setup {
	t.Helper()
	trace := workloads.Trace{Processors: int(processors)}
	unit := []float64{0.001, 1, 1e7}[rng.IntN(3)]
	for i := range jobs {
		runtime := unit * math.Exp(6*rng.Float64())
		trace.Records = append(trace.Records, workloads.Record{
			Submit: unit * float64(i/4), Runtime: runtime, RequestedTime: runtime * float64(1+rng.IntN(3)),
			Processors: int32(math.Pow(float64(processors), rng.Float64())), RequestedMemory: float64(1 + rng.IntN(3)),
		})
	}
	workload, err := trace.Clean(workloads.CleanOptions{})
	if err != nil {
		t.Fatal(err)
	}
	setup := sched.Setup{Workload: sched.Workload{Jobs: workload.Jobs, Records: trace.Records}}
	setup.Rule = sched.EASY
	setup.Capacity = policy.Resources{Processors: int(processors)}
	return setup
}

// The naive twin is too slow for a queue that fills the arrivalIndex's trees. There the twin is the index for any fixed order.
func TestBackfillingFromADeepQueueAgreesWithItsTwins(t *testing.T) {
	for seed := range uint64(12) {
		rng := rand.New(rand.NewPCG(seed, 1))
		processors, isShort := []int32{60, 200, 3000}[seed%3], seed < 6
		jobs := 3000
		if isShort {
			jobs = 200
		}
		setup := overloaded(t, rng, jobs, processors)
		// Under another order the head leaves from the middle of the arrivalIndex.
		setup.Order = parsed(t, []string{"arrival", "-processors"}[seed%2])
		setup.BackfillOrder = parsed(t, "arrival")
		if seed%6 >= 3 {
			setup.Capacity.Memory = 3 * int64(processors)
		}
		got, err := reused.Run(t.Context(), setup)
		if err != nil {
			t.Fatal(err)
		}
		var want sched.Schedule
		if isShort {
			want.Start, _ = runNaively(setup)
		} else {
			setup.BackfillOrder = parsed(t, "-2 * submit")
			want, err = new(sched.Simulation).Run(t.Context(), setup)
		}
		if err != nil || !slices.Equal(got.Start, want.Start) {
			t.Errorf("seed %d: the schedules differ (%v)", seed, err)
		}
	}
}
