package ems

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
)

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-9*max(1, math.Abs(want))) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func paramsWith(set simcore.Params) simcore.Params {
	params := simcore.Params{}
	for _, param := range (Study{}).Describe().Params {
		if value, given := set[param.Name]; given {
			params[param.Name] = value
		} else {
			params[param.Name] = param.Default
		}
	}
	return params
}

func prepared(tb interface{ Fatal(...any) }, set simcore.Params) *scenario {
	s, err := newScenario(context.Background(), paramsWith(set), new(simcore.Shared))
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

func TestEquation1DoublesWhatFailedAtThisWidthOrAWiderOne(t *testing.T) {
	k := knowledge{insufficient: make([]float64, 4), seen: make([]float64, 4)}
	k.learnFailure(0, 4, 1)
	k.learnFailure(2, 2, 1)
	k.learnFailure(1, 1, 1)
	for width, want := range []float64{8, 4, 4, 0} {
		near(t, "the minimum", k.nodeMemMin(width), want)
	}
}

func TestEquation2TakesTheLeastPeakAtThisWidthOrANarrowerOne(t *testing.T) {
	k := knowledge{insufficient: make([]float64, 4), seen: []float64{0, 3, 0, 0.8}}
	for width, want := range []float64{0, 3, 3, 0.8} {
		near(t, "the minimum", k.nodeMemMin(width), want)
	}
	k.insufficient[3] = 0.8
	near(t, "the minimum once the peak has failed", k.nodeMemMin(3), 1.6)
}

func TestEquations3To10(t *testing.T) {
	near(t, "eq 3", workDone(14400, 13.8, 3600), 11.04)
	near(t, "eq 4", overallEfficiency(0.75, 0.5), 0.625)
	near(t, "eq 5", processorEfficiency(width{16, 13.8}, 2), 0.43125)
	near(t, "eq 6 at the allocation", float64(processorEquivalents(1024, 1024)), 1)
	near(t, "eq 6 past it", float64(processorEquivalents(1025, 1024)), 2)
	near(t, "eq 7", memoryEfficiency(1200, 1500, 1000), 0.6)
	near(t, "eq 8 as a fraction", (&application{}).memoryPerProcess(12, 0.75, 16), 1)
	near(t, "eq 8 as a power", (&application{powerScaling: true}).memoryPerProcess(12, 0.75, 16), 1.5)
	near(t, "eq 9", computationCompleted(1000, 13.8), 13800)
	near(t, "eq 10", costIncurred(1000, 2, 2, 8), 32000)
	near(t, "the conservative rule", float64(conservativeMinimum(14000, 4096)), 3500)
}

// runJobs simulates exactly these jobs.
func runJobs(t *testing.T, s *scenario, jobs ...arrival) *simulation {
	t.Helper()
	s.workload.log = jobs
	sim := newSimulation(t.Context(), s, simcore.Replication{})
	sim.preparations = simcore.NewRows(preparationRecord(), 0)
	sim.rows = simcore.NewRows(segmentRecord(), 0)
	// The dispatcher has drawn factors of its own.
	sim.arrivals = jobs
	sim.jobs[0] = newJob(jobs[0], &s.app, s.info)
	if err := sim.runToHorizon(); err != nil {
		t.Fatal(err)
	}
	return sim
}

// One job of 1,000 s on two processors needs 1.5 GB for each. It asks for the default 1 GB and
// dies after 60 s on one node; then it asks for 2 GB and runs on two nodes, from 60 to 1,060 s.
func TestEquations9To16OnARunWorkedOutByHand(t *testing.T) {
	s := prepared(t, simcore.Params{
		"info": simcore.Text("none"), "horizon": simcore.Float(2000), "bins": simcore.Int(1), "phases": simcore.Data([]phase{{1, 1}}),
	})
	s.grid = grid{}
	if err := cmp.Or(s.grid.addCluster(clusterRow{Name: "a", Site: "a", Nodes: 5, Processors: 2, Memory: 2, Price: 3}, 14400, &s.app), s.grid.discover(&s.app, [][]int{{2}})); err != nil {
		t.Fatal(err)
	}
	got := runJobs(t, s, arrival{id: 1, work: 2000, sequential: 1.5 * kibPerGB, factor: 0.5}).accounts.result(t.Context()).Metrics
	for name, want := range map[string]float64{
		"work_rate": 1, "failures_per_job": 1, "mean_response": 1060,
		"plain_cost_per_work": (60*3*2 + 1000*3*2*2) / 2000.0, "cost_per_work": (1000*3*2 + 1000*3*2*2) / 2000.0,
		"cpu_efficiency": 1000 * 0.5 / 1060, "memory_efficiency": 0.75,
		"memory_utilization": (60 + 1000*1.5) / (60 + 1000*2), "plain_memory_utilization": (60 + 1000*1.5) / (2000 * 2),
		"processor_utilization": (60 + 1000.0) / (60 + 1000*2), "plain_processor_utilization": (60 + 1000.0) / (2000 * 2),
	} {
		near(t, name, got[name], want)
	}
}

func TestClustersAreWeightedByTheirNodeCounts(t *testing.T) {
	s := prepared(t, simcore.Params{
		"horizon": simcore.Float(100), "bins": simcore.Int(1),
		"clusters": simcore.Data([]clusterRow{
			{Name: "a", Site: "", Nodes: 10, Processors: 2, Memory: 8, Price: 1},
			{Name: "b", Site: "", Nodes: 30, Processors: 2, Memory: 8, Price: 1},
			{Name: "unused", Site: "", Nodes: 99, Processors: 2, Memory: 8, Price: 1},
		}),
	})
	a := newAccounts(t.Context(), s, nil)
	for cluster, processes := range []int32{2, 1} {
		a.usage[cluster].change(0, 1)
		a.usage[cluster].everUsed = 1
		a.usage[cluster].bins[0].processors = 100 * float64(processes) / 2
	}
	near(t, "PU", a.result(t.Context()).Metrics["processor_utilization"], (10*1+30*0.5)/40)
}

// The job needs 6, 3, 1.5 and 0.75 GB for each of 2, 4, 8 and 16 processes in its first phase, which is 36,000 s of work.
func TestTable1ChoosesTheFirstSegment(t *testing.T) {
	for _, c := range []struct{ qos, info, want string }{
		{"economic", "full", "glacier-4gb 8 1.5 4500"}, // eq 4 is 0.875, against 0.806 on 16
		{"economic", "no-seq", "lattice 2 1 14400"},
		{"economic", "only-profile", "lattice 8 1 4500"},
		{"economic", "none", "lattice 8 1 14400"},
		{"urgent", "full", "lattice 16 0.75 14400"},
		{"urgent", "no-scaling", "glacier-4gb 16 3 14400"},
		{"urgent", "none", "lattice 16 1 14400"},
	} {
		s := prepared(t, simcore.Params{"qos": simcore.Text(c.qos), "info": simcore.Text(c.info)})
		rows := runJobs(t, s, arrival{id: 1, work: 360_000, sequential: 6 * kibPerGB, factor: 0.5}).rows
		if got := fmt.Sprint(rows.Texts(3)[0], " ", rows.Numbers(4)[0], rows.Numbers(7)[0], rows.Numbers(6)[0]); got != c.want {
			t.Errorf("%s, %s: cluster, processors, GB and walltime are %s, want %s", c.qos, c.info, got, c.want)
		}
	}
}

// 28,000 s of work on two processors is 14,000 s, in segments of an hour.
func TestCheckpointsAndReconfigurationTakeTime(t *testing.T) {
	s := prepared(t, simcore.Params{
		"qos": simcore.Text("urgent"), "walltime": simcore.Float(3600), "checkpoint_cost": simcore.Float(100), "reconfigure_cost": simcore.Float(50),
		"speedups": simcore.Data([]width{{2, 2}, {16, 1}}),
	})
	sim := runJobs(t, s, arrival{id: 1, work: 28_000, sequential: kibPerGB, factor: 0.5})
	near(t, "the response", sim.accounts.responses, 14_000+3*100)
	j := &sim.jobs[0]
	j.done = 27_000
	moved := s.app.refine(j, candidate{configuration: &s.grid.configurations[0]}, 3600, false)
	near(t, "a last segment on other processors", moved.walltime, 50+1000)
}
