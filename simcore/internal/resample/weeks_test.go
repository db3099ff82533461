package resample

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridsweep/gridsweep/workloads"
)

func TestResamplingMovesWholeBlocksOfWeeks(t *testing.T) {
	// Week w of the log holds w+1 jobs, an hour apart; a last job ends the sixth week.
	const origin = 1234
	var log []workloads.Job
	for number := range 7 {
		for hour := range number%6 + 1 {
			log = append(log, workloads.Job{Submit: origin + float64(number*Week+hour*3600), Record: number})
		}
	}
	weeks, err := NewWeeks(log, 2)
	if err != nil {
		t.Fatal(err)
	}
	drawn := map[int]bool{}
	for seed := range uint64(20) {
		sources := make([][]int, 6)
		for _, job := range weeks.Draw(nil, rand.New(rand.NewPCG(seed, 1))) {
			place := int(job.Submit / Week)
			if want := float64(len(sources[place]) * 3600); math.Mod(job.Submit, Week) != want {
				t.Fatalf("a job moved within its week, to %v", job.Submit)
			}
			sources[place], drawn[job.Record] = append(sources[place], job.Record), true
		}
		for place, jobs := range sources {
			if !slices.Equal(jobs, slices.Repeat(jobs[:1], jobs[0]+1)) || place%2 == 1 && jobs[0] != sources[place-1][0]+1 {
				t.Fatalf("seed %d drew %v", seed, sources)
			}
		}
	}
	if len(drawn) != 6 {
		t.Errorf("the weeks drawn are %v, want the six whole ones", drawn)
	}
	if _, err := NewWeeks(log, 6); err == nil {
		t.Error("one block as long as the log was accepted")
	}
}
