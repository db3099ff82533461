package executor

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gridsweep/gridsweep/harness/internal/executor/slurm"
	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/experiment"
)

func TestTasksAreSizedByEstimatedTime(t *testing.T) {
	runs := make([]experiment.Run, 3600)
	for name, c := range map[string]struct {
		seconds []float64
		limit   time.Duration
		want    int
	}{
		"no history: two for each core": {nil, 0, 16},
		"short runs: half a minute":     {[]float64{0.024}, 0, 3},
		"long runs: half an hour":       {[]float64{60}, 0, 120},
		"half the time limit":           {[]float64{60}, 10 * time.Minute, 720},
		"never less than a run":         {[]float64{7200}, 0, 3600},
	} {
		if got := taskCount(sweep.Settings{TaskWorkers: 1, TimeLimit: c.limit}, slurm.Partition{CPUs: 8}, runs, c.seconds); got != c.want {
			t.Errorf("%s: %d tasks, want %d", name, got, c.want)
		}
	}
}

func TestTasksAreSizedByTheTimeAndCoresThatTheyWillGet(t *testing.T) {
	runs, minute := make([]experiment.Run, 3600), []float64{60}
	partitions := []slurm.Partition{
		{Name: "brief", CPUs: 8, TimeLimit: 48 * time.Hour, DefaultTime: 10 * time.Minute},
		{Name: "whole", CPUs: 8, Exclusive: true, NodeCPUs: 4},
	}
	for site, want := range map[string]int{"brief": 720, "whole": 30} {
		s := &sweep.State{Header: sweep.Header{Sites: []sweep.Site{{Name: site}}}}
		if got := taskCount(sweep.Settings{TaskWorkers: 1, FillCores: true}, asOne(s, partitions), runs, minute); got != want {
			t.Errorf("%s: %d tasks, want %d", site, got, want)
		}
	}
}

func TestCuttingKeepsEveryRunOnceAndEvensTheWeight(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		weights, count := rapid.SliceOfN(rapid.Float64Range(0.001, 100), 1, 200).Draw(t, "weights"), rapid.IntRange(1, 40).Draw(t, "count")
		runs := make([]experiment.Run, len(weights))
		for i := range runs {
			runs[i].Index = i
		}
		weight := func(run experiment.Run) float64 { return weights[run.Index] }
		tasks := cut(runs, weight, count)
		if len(tasks) > count || !slices.EqualFunc(slices.Concat(tasks...), runs, func(a, b experiment.Run) bool { return a.Index == b.Index }) {
			t.Fatalf("the tasks are %v", tasks)
		}
		for _, task := range tasks {
			if total(task, weight) > total(runs, weight)/float64(count)+3*slices.Max(weights) {
				t.Fatalf("a task weighs %v", total(task, weight))
			}
		}
	})
}
