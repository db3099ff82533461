package sched_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/workloads"
)

// smallWorkload draws few distinct times, so that ties are the rule.
func smallWorkload(t *rapid.T) (jobs []workloads.Job, processors int) {
	processors = rapid.SampledFrom([]int{1, 4, 13, 100}).Draw(t, "processors")
	unit := rapid.SampledFrom([]float64{1, 0.1}).Draw(t, "unit of time")
	ticks := 0
	for range rapid.IntRange(1, 120).Draw(t, "jobs") {
		ticks += rapid.IntRange(0, 3).Draw(t, "gap")
		jobs = append(jobs, workloads.Job{
			Submit: float64(ticks) * unit, Size: rapid.IntRange(1, processors).Draw(t, "size"),
			Runtime: float64(rapid.IntRange(1, 20).Draw(t, "runtime")) * unit, Estimate: float64(rapid.IntRange(1, 30).Draw(t, "estimate")) * unit,
		})
	}
	return jobs, processors
}

func TestSchedulesEqualThoseOfAPlainScan(t *testing.T) {
	var reused sched.Simulation
	rapid.Check(t, func(t *rapid.T) {
		jobs, processors := smallWorkload(t)
		for _, rule := range []sched.Rule{sched.EASY, sched.FCFS} {
			setup := sched.Plain(jobs, processors)
			setup.Rule = rule
			schedule, err := reused.Run(t.Context(), setup)
			want := plainStarts(jobs, processors, rule == sched.EASY)
			if err != nil || !slices.Equal(schedule.Start, want) {
				t.Fatalf("rule %d starts jobs at %v (%v), want %v", rule, schedule.Start, err, want)
			}
		}
	})
}

func TestEASYsTieRules(t *testing.T) {
	job := func(submit, runtime, estimate float64, size int) workloads.Job {
		return workloads.Job{Submit: submit, Runtime: runtime, Estimate: estimate, Size: size}
	}
	for name, c := range map[string]struct {
		jobs []workloads.Job
		want []float64
	}{
		"a processor freed at t is usable at t":        {[]workloads.Job{job(0, 5, 5, 4), job(5, 1, 1, 4)}, []float64{0, 5}},
		"a job may end exactly at the shadow time":     {[]workloads.Job{job(0, 10, 10, 3), job(1, 1, 1, 4), job(2, 8, 8, 1)}, []float64{0, 10, 2}},
		"the request decides, not the real runtime":    {[]workloads.Job{job(0, 10, 10, 3), job(1, 1, 1, 4), job(2, 1, 9, 1)}, []float64{0, 10, 11}},
		"all jobs that end at the shadow time count":   {[]workloads.Job{job(0, 10, 10, 1), job(0, 10, 10, 2), job(1, 1, 1, 2), job(1, 99, 99, 1)}, []float64{0, 0, 10, 1}},
		"only a job past the shadow reduces the spare": {[]workloads.Job{job(0, 10, 10, 2), job(1, 1, 1, 3), job(1, 5, 5, 1), job(1, 99, 99, 1)}, []float64{0, 10, 1, 1}},
		"all finishes of an instant precede its pass":  {[]workloads.Job{job(0, 5, 50, 2), job(0, 5, 50, 2), job(1, 9, 9, 4), job(2, 9, 9, 2)}, []float64{0, 0, 5, 14}},
	} {
		schedule, err := new(sched.Simulation).Run(t.Context(), sched.Plain(c.jobs, 4))
		if err != nil || !slices.Equal(schedule.Start, c.want) {
			t.Errorf("%s: starts are %v (%v), want %v", name, schedule.Start, err, c.want)
		}
	}
}

// The lists that serve a few jobs give way to trees and a heap only past the sizes that the other tests reach.
func TestDeepQueuesOnWideMachinesEqualAPlainScan(t *testing.T) {
	var reused sched.Simulation
	for seed := range uint64(12) {
		rng := rand.New(rand.NewPCG(seed, 0))
		jobs := make([]workloads.Job, 3000)
		for i := range jobs {
			runtime := float64(1 + rng.IntN(400))
			jobs[i] = workloads.Job{Submit: float64(i / 3), Runtime: runtime, Estimate: runtime + float64(rng.IntN(300)), Size: 1}
			if rng.IntN(10) == 0 {
				jobs[i].Size = 1 << rng.IntN(7)
			}
		}
		processors := 64 << (seed % 6)
		schedule, err := reused.Run(t.Context(), sched.Plain(jobs, processors))
		if err != nil || !slices.Equal(schedule.Start, plainStarts(jobs, processors, true)) {
			t.Errorf("seed %d: the schedules differ (%v)", seed, err)
		}
	}
}
