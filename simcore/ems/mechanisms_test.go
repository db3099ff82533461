package ems

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/canceltest"
	"github.com/gridsweep/gridsweep/simcore/internal/studytest"
)

// roomy is a cluster on which memory is no limit.
func roomy(name string, speed float64, speedups ...width) clusterRow {
	return clusterRow{Name: name, Nodes: 4, Processors: 4, Memory: 64, Price: 1, Speed: &speed, Speedups: speedups}
}

// firstSegment describes where a job of 36,000 s starts.
func firstSegment(t *testing.T, set simcore.Params) string {
	t.Helper()
	set["phases"] = simcore.Data([]phase{{1, 1}})
	rows := runJobs(t, prepared(t, set), arrival{id: 1, work: 36_000, sequential: kibPerGB, factor: 0.5}).rows
	return fmt.Sprintf("%s %v %.0f", studytest.Texts(rows, "cluster")[0], studytest.Numbers(rows, "processors")[0],
		studytest.Numbers(rows, "walltime")[0])
}

func TestRankingUsesEachClustersSpeedAndScaling(t *testing.T) {
	poorlyAt16 := width{16, 6}
	for _, c := range []struct {
		why, qos, selector string
		second             clusterRow
		want               string
	}{
		{"equal clusters tie", "urgent", "paper", roomy("b", 1), "a 16 2609"},
		{"2 × 13.8 beats 13.8", "urgent", "paper", roomy("b", 2), "b 16 1304"},
		{"2 × 8 beats 13.8 and 2 × 6", "urgent", "paper", roomy("b", 2, poorlyAt16), "b 8 2250"},
		{"13.8 beats 1.5 × 8", "urgent", "paper", roomy("b", 1.5, poorlyAt16), "a 16 2609"},
		{"eq 5 knows no speed", "economic", "paper", roomy("b", 2), "a 8 4500"},
		{"eq 5 is 1 on 16 processors of b", "economic", "paper", roomy("b", 0.5, width{16, 16}), "b 16 4500"},
		{"work costs half as much on b", "economic", "adaptive", roomy("b", 2), "b 8 2250"},
	} {
		set := simcore.Params{
			"qos": simcore.Text(c.qos), "selector": simcore.Text(c.selector), "info": simcore.Text("none"),
			"clusters": simcore.Data([]clusterRow{roomy("a", 1), c.second}),
		}
		if c.selector == "adaptive" {
			set["info"] = simcore.Text("full")
		}
		if got := firstSegment(t, set); got != c.want {
			t.Errorf("%s: cluster, processors and walltime are %s, want %s", c.why, got, c.want)
		}
	}
}

// Eq 8 gives each of 4 processes 2 / 4 / 0.5 = 1 GB. With a master of 1.5 GB the job uses 4.5 GB, a mean of 1.125.
func TestTheLargestProcessIsRequestedAndTheMeanIsUsed(t *testing.T) {
	run := func(info string) *simulation {
		s := prepared(t, simcore.Params{
			"info": simcore.Text(info), "process_memory": simcore.Data([]float64{1.5}), "processor_counts": simcore.Data([]int{4}),
			"phases":   simcore.Data([]phase{{1, 1}}),
			"clusters": simcore.Data([]clusterRow{{Name: "a", Nodes: 4, Processors: 16, Memory: 16, Price: 1}}),
		})
		return runJobs(t, s, arrival{id: 1, work: 4000, sequential: 2 * kibPerGB, factor: 0.5})
	}
	informed := run("full")
	near(t, "the request", studytest.Numbers(informed.rows, "requested_memory")[0], 1.5)
	metrics := informed.accounts.result(t.Context()).Metrics
	near(t, "eq 7, on two processor equivalents of 1 GB", metrics["memory_efficiency"], 1.125/2)
	near(t, "eq 14", metrics["memory_utilization"], 4.5/16)
	if got := studytest.Texts(run("none").rows, "outcome"); !slices.Equal(got, []string{"out-of-memory", "ok"}) {
		t.Errorf("the default 1 GB holds every process but the master, yet the outcomes are %v", got)
	}
}

// A job of 8 GB learns its memory in an hour on 2 processors of a. It then moves to 8 of b, whose 2 GB it fills:
// splitting takes 60 + 8 × 30 s and copying 100 s, neither is billed, and the third segment needs no step.
func TestAPreparationStepHasItsOwnTimeAndRow(t *testing.T) {
	s := prepared(t, simcore.Params{
		"info": simcore.Text("no-seq"), "walltime": simcore.Float(3600), "phases": simcore.Data([]phase{{1, 1}}),
		"processor_counts": simcore.Data([]int{2, 8}),
		"sites":            simcore.Data([]siteLimits{{Name: "a", Processors: []int{2}}, {Name: "b", Processors: []int{8}}}),
		"clusters": simcore.Data([]clusterRow{
			{Name: "a", Nodes: 1, Processors: 2, Memory: 64, Price: 1},
			{Name: "b", Nodes: 1, Processors: 8, Memory: 16, Price: 1},
		}),
		"preparation": simcore.Data([]step{{"split", newProcessors, 60, 30}, {"copy", newSite, 100, 0}}),
	})
	sim := runJobs(t, s, arrival{id: 1, work: 7200 + 36_000, sequential: 8 * kibPerGB, factor: 0.5})
	steps := sim.preparations
	got := fmt.Sprint(studytest.Texts(steps, "step"), studytest.Numbers(steps, "segment"), studytest.Texts(steps, "from_cluster"),
		studytest.Numbers(steps, "processors"), studytest.Numbers(steps, "start"), studytest.Numbers(steps, "finish"))
	if want := "[split copy] [2 2] [a a] [8 8] [3600 3900] [3900 4000]"; got != want {
		t.Errorf("the steps are %s, want %s", got, want)
	}
	if got := studytest.Numbers(sim.rows, "submit"); !slices.Equal(got, []float64{0, 4000, 7600}) {
		t.Errorf("the segments are submitted at %v", got)
	}
	studytest.Expect(t, sim.accounts.result(t.Context()), 1e-9, map[string]float64{
		"preparation_time": 400, "mean_response": 3600 + 400 + 4500, "plain_cost_per_work": 1,
	})
}

func TestAFaultInAMechanismIsRefusedByName(t *testing.T) {
	for want, set := range map[string]simcore.Params{
		"clusters: a needs a speed":             {"clusters": simcore.Data([]clusterRow{roomy("a", 0)})},
		"a has a speedup for 3 processors":      {"clusters": simcore.Data([]clusterRow{roomy("a", 1, width{3, 3})})},
		"a needs one speedup for 4":             {"clusters": simcore.Data([]clusterRow{roomy("a", 1, width{4, 3}, width{4, 2})})},
		"process_memory: the first entry":       {"process_memory": simcore.Data([]float64{0.5})},
		"process_memory: entry 2":               {"process_memory": simcore.Data([]float64{1, 2})},
		"no node can hold":                      {"process_memory": simcore.Data([]float64{3})},
		"preparation: step 1 needs a name":      {"preparation": simcore.Data([]step{{When: newSite}})},
		"preparation: x needs when":             {"preparation": simcore.Data([]step{{Name: "x", When: "always"}})},
		"preparation: the time and time_per_gb": {"preparation": simcore.Data([]step{{Name: "x", When: newSite, Time: -1}})},
	} {
		_, err := studytest.Prepare(t, Study{}, set)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestACancelledRunStopsWhereverItIs(t *testing.T) {
	const jobs = 100
	crowded := simcore.Params{
		"horizon": simcore.Float(jobs * 200), "bins": simcore.Int(4), "site_uptime": simcore.Float(10_000),
		"clusters": simcore.Data([]clusterRow{roomy("a", 1), roomy("b", 1)}),
	}
	canceltest.StopsAnywhere(t, Study{}, crowded, 3*jobs)
	// The most jobs there may be, cancelled while they are drawn.
	canceltest.Stops(t, Study{}, simcore.Params{"horizon": simcore.Float(1e9)}, 10)
}
