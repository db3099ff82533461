package sched_test

import (
	"slices"
	"testing"

	"github.com/gridsweep/gridsweep/simcore/internal/machine"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/workloads"
)

type jobOnNodes struct {
	submit, runtime float64
	cores, nodes    int32
	wantStart       float64
}

// expectStarts runs EASY on nodes of 4 and 6 cores. Its three backfill orders are all that of arrival, but each has another index.
func expectStarts(t *testing.T, jobs []jobOnNodes) {
	t.Helper()
	m := &machine.Machine{Nodes: []machine.Node{{Has: machine.Amount{Cores: 4}}, {Has: machine.Amount{Cores: 6}}}}
	m.Freeze()
	matcher := machine.NewMatcher(m)
	setup := sched.Plain(nil, 10)
	setup.Machine = m
	var want []float64
	for i, job := range jobs {
		request, err := matcher.Match(machine.Ask{Total: machine.Amount{Cores: job.cores}, Nodes: job.nodes})
		if err != nil {
			t.Fatal(err)
		}
		setup.NodeNeeds = append(setup.NodeNeeds, sched.NodeNeed{Request: request})
		setup.Jobs = append(setup.Jobs, workloads.Job{
			Submit: job.submit, Runtime: job.runtime, Estimate: job.runtime, Size: int(job.cores), Record: i,
		})
		want = append(want, job.wantStart)
	}
	for _, order := range []string{"arrival", "0 * processors", "wait + 0 * processors"} {
		setup.BackfillOrder = parsed(t, order)
		if got, err := reused.Run(t.Context(), setup); err != nil || !slices.Equal(got.Start, want) {
			t.Errorf("backfilling by %s, the starts are %v (%v), want %v", order, got.Start, err, want)
		}
	}
}

func TestEASYOnNodesTriesEachJobOnceInAPass(t *testing.T) {
	expectStarts(t, []jobOnNodes{
		{0, 100, 2, 1, 0}, {0, 10, 1, 1, 0}, {0, 10, 5, 1, 0},
		{1, 20, 8, 2, 100},  // The head needs all of the small node.
		{1, 500, 2, 1, 120}, // At 10 its best fit is the small node, so it is refused.
		{1, 50, 2, 1, 10},   // It fills the small node.
		{1, 500, 2, 1, 10},  // So the best fit of the same job is now the large node, where the head can spare two cores.
	})
}

func TestAJobThatFindsNoNodesHidesNoOtherOfItsSize(t *testing.T) {
	expectStarts(t, []jobOnNodes{
		{0, 100, 3, 1, 0}, {0, 100, 5, 1, 0}, // They leave one core on each node.
		{1, 20, 8, 2, 100},
		{1, 5, 2, 1, 100},
		{1, 5, 2, 2, 1},
	})
}
