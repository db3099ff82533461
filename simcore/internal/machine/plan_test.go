package machine_test

import (
	"math/rand/v2"
	"slices"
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
			if got, ok := plan.Reserve(i, job, 20, 7); ok != isPossible || got != want {
				t.Fatalf("seed %d: job %d starts at %v, want %v", seed, i, got, want)
			}
		}
	}
}

func TestRememberingChoicesChangesNoReservation(t *testing.T) {
	for seed := range uint64(100) {
		rng := rand.New(rand.NewPCG(seed, 1))
		m := machinetest.Machine(rng)
		state := machine.NewState(m)
		remembering, forgetting := machine.NewPlan(state), machine.NewPlan(state)
		jobs := machinetest.Jobs(rng, m, 60)
		const now = 50
		for cycle := range 20 {
			remembering.Begin(now, 4000)
			forgetting.Begin(now, 4000)
			for id, job := range jobs {
				switch {
				case state.Shares(id) != nil:
					if rng.IntN(8) == 0 {
						state.Finish(id)
					}
				case state.Fits(job.Job, now, nil):
					state.Start(id, state.Choose(job.Job, now, nil), job.Limit)
				case rng.IntN(4) > 0:
					// From one seed to the next, more or fewer jobs share a place in the cache.
					remembering.Reserve(id%(1<<(seed%7)), job.Job, 20, 7)
					forgetting.ForgetChoices()
					forgetting.Reserve(id, job.Job, 20, 7)
				}
			}
			if got, want := remembering.Reserved(), forgetting.Reserved(); !slices.EqualFunc(got, want, slices.Equal) {
				t.Fatalf("seed %d, cycle %d: the slots have %x, want %x", seed, cycle, got, want)
			}
		}
	}
}
