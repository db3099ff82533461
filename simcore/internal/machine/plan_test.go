package machine_test

import (
	"math/rand/v2"
	"testing"

	"github.com/gridsweep/gridsweep/simcore/internal/machine"
	"github.com/gridsweep/gridsweep/simcore/internal/machine/machinetest"
)

func TestAPlanFindsTheStartsThatAPlainSearchDoes(t *testing.T) {
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 0))
		m := machinetest.Machine(rng)
		state := machine.NewState(m)
		plan := machine.NewPlan(state)
		const now = 50
		var waiting []machine.Job
		for id, job := range machinetest.Jobs(rng, m, 60) {
			if state.Fits(job.Job, now, nil) {
				state.Start(id, state.Choose(job.Job, now, nil), job.Limit)
			} else {
				waiting = append(waiting, job.Job)
			}
		}
		plan.Begin(now, 4000)
		for i, job := range waiting {
			want, isPossible := plan.PlainEarliest(job)
			if got, ok := plan.Reserve(job, 20, 7); ok != isPossible || got != want {
				t.Fatalf("seed %d: job %d starts at %v, want %v", seed, i, got, want)
			}
		}
	}
}
