package sched_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/workloads"
)

// arrays is a log of job arrays among single jobs, which queue up and mostly end long before their limits.
func arrays(t *testing.T, rng *rand.Rand) sched.Setup {
	t.Helper()
	sizes := [][]int32{{1, 1, 1, 2, 4, 12}, {1, 3, 64, 65, 130, 200}}[rng.IntN(2)]
	trace := workloads.Trace{Processors: int(slices.Max(sizes))}
	var record workloads.Record
	for len(trace.Records) < 70 {
		record.Processors = sizes[rng.IntN(len(sizes))]
		record.RequestedTime = 30 * float64(1+rng.IntN(40))
		record.RequestedMemory = float64(rng.IntN(3))
		record.User = rng.Int32N(3)
		for range 1 + rng.IntN(2)*rng.IntN(30/int(min(record.Processors, 5))) {
			record.Submit += float64(rng.IntN(2) * rng.IntN(20))
			record.Runtime = float64(1 + rng.IntN(int(record.RequestedTime)))
			trace.Records = append(trace.Records, record)
		}
	}
	workload, err := trace.Clean(workloads.CleanOptions{})
	if err != nil {
		t.Fatal(err)
	}
	setup := sched.Plain(workload.Jobs, trace.Processors)
	setup.Records = trace.Records
	setup.Rule = sched.Conservative
	setup.Order = parsed(t, []string{"arrival", "arrival", "shortest", "wfp", "-running_jobs"}[rng.IntN(5)])
	setup.BackfillOrder = setup.Order
	setup.UsageHalfLife = 600
	if rng.IntN(3) == 0 {
		setup.Capacity.Memory = 2 * int64(trace.Processors-1)
		setup.Jobs = slices.DeleteFunc(setup.Jobs, func(job workloads.Job) bool { return job.Size == trace.Processors })
	}
	return setup
}

func TestConservativeMovesJobArraysAsTheNaiveTwinMovesSingleJobs(t *testing.T) {
	for seed := range uint64(20) {
		setup := arrays(t, rand.New(rand.NewPCG(seed, 2)))
		twin := setup
		twin.Jobs = slices.Clone(setup.Jobs)
		if seed%2 == 1 {
			setup.Estimator = lastTwo()
			twin.Estimator = lastTwo()
		}
		starts, promises := runNaively(twin)
		got, err := reused.Run(t.Context(), setup)
		if err != nil || !slices.Equal(got.Start, starts) || !slices.Equal(got.Promised, promises) {
			t.Errorf("seed %d: the schedules differ (%v)", seed, err)
		}
	}
}
