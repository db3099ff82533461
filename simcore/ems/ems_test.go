package ems

import (
	"context"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads/datatest"
)

var infoNames = slices.Sorted(maps.Keys(table4))

// anyScenario is a small, crowded grid with every feature in play.
func anyScenario(t *rapid.T) *scenario {
	pick := func(name string, choices ...string) simcore.Value {
		return simcore.Text(rapid.SampledFrom(choices).Draw(t, name))
	}
	number := func(name string, choices ...float64) simcore.Value {
		return simcore.Float(rapid.SampledFrom(choices).Draw(t, name))
	}
	set := simcore.Params{
		"qos": pick("qos", "economic", "urgent"), "size": pick("size", sizeNames()...), "info": pick("info", infoNames...),
		"selector": pick("selector", "paper", "adaptive"), "scaling": pick("scaling", "fraction", "power"),
		"queue_estimate": pick("estimate", "replay", "backlog"), "queue_staleness": number("staleness", 0, 5000), "queue_noise": number("noise", 0, 1),
		"checkpoint_cost": number("checkpoint", 0, 300), "reconfigure_cost": number("reconfigure", 0, 100), "horizon": simcore.Float(3000),
		"clusters": simcore.Data([]clusterRow{
			{Name: "a", Site: "x", Nodes: 6, Processors: 4, Memory: 4, Price: 1},
			{Name: "b", Site: "y", Nodes: 10, Processors: 2, Memory: 2, Price: 1},
			{Name: "c", Site: "y", Nodes: 16, Processors: 2, Memory: 3.7, Price: 2},
		}),
		"phases": simcore.Data(rapid.SampledFrom([][]phase{table5Phases, {{0.3, 0.1}, {0.3, 0.45}, {0.4, 1}}}).Draw(t, "phases")),
	}
	if rapid.Bool().Draw(t, "uneven") {
		set["process_memory"] = simcore.Data([]float64{1.05, 0.2})
		set["preparation"] = simcore.Data([]step{{"split", newProcessors, 60, 30}, {"copy", newSite, 3000, 0}})
		set["clusters"] = simcore.Data([]clusterRow{
			{Name: "a", Site: "x", Nodes: 6, Processors: 4, Memory: 4, Price: 1, Speed: new(2.0), Speedups: []width{{16, 6}}},
			{Name: "c", Site: "y", Nodes: 16, Processors: 2, Memory: 3.9, Price: 2, Speed: new(0.8)},
		})
	}
	switch rapid.IntRange(0, 3).Draw(t, "trouble") {
	case 0:
		set["site_uptime"] = simcore.Float(50_000)
	case 1:
		set["checkpoint"], set["walltime"] = simcore.Bool(false), simcore.Float(100_000)
	}
	return prepared(t, set)
}

// checkNodes adds up the running segments, apart from the clusters' own books.
func checkNodes(t *rapid.T, sim *simulation) {
	used := map[[2]int][2]int{}
	for i := range sim.jobs {
		seg := &sim.jobs[i].current
		if !seg.running {
			continue
		}
		for _, share := range seg.request.Shares {
			key, site := [2]int{seg.cluster, int(share.Node)}, &sim.grid.clusters[seg.cluster]
			used[key] = [2]int{used[key][0] + int(share.Processes), used[key][1] + int(share.Processes)*seg.memory}
			if used[key][0] > site.Processors || used[key][1] > site.Memory || sim.down[site.site] || seg.walltime > site.walltime+1e-6 {
				t.Fatalf("node %v holds %v, with %+v", key, used[key], seg)
			}
		}
	}
}

// checkFailures holds each segment that will run out of memory to the rule that makes failures end. Its request must be above all
// that have failed at that width or a wider one. It must also be twice the largest of those, as in eq 1, unless it is one of the few
// amounts that do not come from failures. The count of failures grows with the phases: without the profile, each phase that needs
// more than the last makes every peak seen so far too small, and each of those can then fail once at each width.
func checkFailures(t *rapid.T, sim *simulation) {
	for i := range sim.jobs {
		j := &sim.jobs[i]
		seg := &j.current
		if !seg.running || seg.outcome != outOfMemory {
			continue
		}
		isSeenPeak := false
		for w, other := range sim.app.widths {
			isSeenPeak = isSeenPeak || seg.memory == kib(j.seen[w]*max(1, float64(other.Processors)/float64(seg.size.Processors)))
		}
		needNotDouble := seg.memory == seg.largest || sim.isProbing(j) || isSeenPeak && !j.hasProfile
		request, failed := float64(seg.memory)/j.levelAsKnown(seg.usedLevel), j.insufficient[seg.width]
		isInformed := sim.info == table4["full"] || j.hasScaling && j.done > 0
		if isInformed || request <= failed || request < 2*failed*(1-1e-12) && !needNotDouble {
			t.Fatalf("job %d fails with %v on %d processors, and knows %+v", j.id, request, seg.size.Processors, j.knowledge)
		}
	}
}

func TestEveryJobEndsWithItsWorkDoneAndNoNodeOvercommitted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, replication := anyScenario(t), simcore.Replication{Seed: rapid.Uint64().Draw(t, "seed")}
		s.workload.log = append(s.workload.dispatch(t.Context(), replication), arrival{id: 999, submit: 3000, work: mostWork, sequential: 14 * kibPerGB})
		s.workload.horizon = 2e7
		sim := newSimulation(t.Context(), s, replication)
		sim.rows = simcore.NewRows(segmentRecord(), 0)
		for sim.accounts.ended < len(sim.arrivals) && sim.events.NextTime() < s.workload.horizon {
			if err := sim.instant(); err != nil {
				t.Fatal(err)
			}
			checkNodes(t, sim)
			checkFailures(t, sim)
		}
		work := map[int]float64{}
		for row, id := range sim.rows.Numbers(0) {
			work[int(id)] += sim.rows.Numbers(12)[row]
		}
		total := 0.0
		for _, j := range sim.jobs {
			total += j.work
			if math.Abs(work[j.id]-j.work) > 1e-6 {
				t.Fatalf("job %d did %v of %v", j.id, work[j.id], j.work)
			}
		}
		if booked := sim.accounts.result(t.Context()).Metrics["work_rate"] * s.workload.horizon; math.Abs(booked/total-1) > 1e-9 || sim.waiting != 0 {
			t.Fatalf("%v of %v is booked, and %d jobs wait", booked, total, sim.waiting)
		}
	})
}

func TestTheShortCutsOfTheFilterChangeNoChoice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := anyScenario(t)
		s.workload.horizon = 30_000
		replication := simcore.Replication{Seed: rapid.Uint64().Draw(t, "seed"), Records: []string{segmentsName}}
		got, _ := s.run(t.Context(), replication)
		s.grid.fastest = nil
		for i := range s.grid.configurations {
			s.grid.configurations[i].isLikeLast = false
		}
		want, _ := s.run(t.Context(), replication)
		if !reflect.DeepEqual(got.Records[segmentsName], want.Records[segmentsName]) {
			t.Fatalf("the segments differ: the metrics are %v, want %v", got.Metrics, want.Metrics)
		}
	})
}

func TestNoScalingHasTheRunsOfOnlyProfileJustWhereTheyAreTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := anyScenario(t)
		s.urgent, s.adaptive = false, false
		s.workload.horizon = 30_000
		replication := simcore.Replication{Seed: rapid.Uint64().Draw(t, "seed"), Records: []string{segmentsName}}
		s.info = table4["no-scaling"]
		got, _ := s.run(t.Context(), replication)
		s.info = table4[s.canonical()["info"].String()]
		want, _ := s.run(t.Context(), replication)
		if !reflect.DeepEqual(got.Records[segmentsName], want.Records[segmentsName]) {
			t.Fatalf("the segments differ: the metrics are %v, want %v", got.Metrics, want.Metrics)
		}
	})
	for name, value := range map[string]string{"qos": "urgent", "selector": "adaptive", "info": "full"} {
		params := simcore.Params{"info": simcore.Text("no-scaling")}
		params[name] = simcore.Text(value)
		if canonical := prepared(t, params).canonical(); canonical != nil {
			t.Errorf("with %s = %s, a scenario has the runs of %v", name, value, canonical)
		}
	}
}

func TestASelectorSeesOnlyWhatItIsTold(t *testing.T) {
	for _, selector := range []string{"paper", "adaptive"} {
		for _, info := range infoNames {
			s := prepared(t, simcore.Params{"selector": simcore.Text(selector), "info": simcore.Text(info)})
			first := func(gb, factor float64) plan {
				j := newJob(arrival{work: leastWork, sequential: gb * kibPerGB, factor: factor}, &s.app, s.info)
				chosen, _ := newSimulation(t.Context(), s, simcore.Replication{}).choose(&j)
				return chosen
			}
			if !s.info.sequential && first(1, 0.5) != first(14, 0.5) || info != "full" && first(14, 0.5) != first(14, 0.85) {
				t.Errorf("%s under %s chooses by what it does not know", selector, info)
			}
		}
	}
}

func TestScenariosShareTheirWorkload(t *testing.T) {
	small := prepared(t, simcore.Params{"size": simcore.Text("small")}).workload.dispatch(t.Context(), simcore.Replication{Seed: 1})
	large := prepared(t, simcore.Params{"size": simcore.Text("large"), "horizon": simcore.Float(2e6)}).workload.dispatch(t.Context(), simcore.Replication{Seed: 1})
	for i, a := range small {
		if b := large[i]; a.submit != b.submit || a.work != b.work || a.factor != b.factor {
			t.Fatalf("job %d is %+v and %+v", i, a, b)
		}
	}
	own := slices.DeleteFunc(slices.Clone(large), func(a arrival) bool { return a.sequential < 8*kibPerGB || a.sequential > 11*kibPerGB })
	if share := float64(len(own)) / float64(len(large)); math.Abs(share-0.6) > 0.02 || math.Abs(float64(len(large))-10_000) > 300 {
		t.Errorf("%d jobs, of which %.3f are large", len(large), share)
	}
}

func TestAnImpossibleSetUpIsRefusedByName(t *testing.T) {
	for _, c := range []struct {
		param string
		value simcore.Value
		want  string
	}{
		{"phases", simcore.Data([]phase{{0.5, 1}, {0.4, 1}}), "phases: the shares sum to 0.9"},
		{"clusters", simcore.Data([]clusterRow{{Name: "tiny", Site: "", Nodes: 64, Processors: 2, Memory: 1, Price: 1}}), "clusters: no node can hold the largest generated job"},
		{"clusters", simcore.Data([]map[string]int{{"node": 4}}), `clusters: unknown key "node"`},
		{"clusters", simcore.Data([]map[string]string{{"nodes": "many"}}), "clusters: nodes must be a whole number, not text"},
		{"processor_counts", simcore.Data([]int{3}), "processor_counts: speedups has no entry for 3"},
		{"processor_counts", simcore.Data([]int{2}), "no node can hold"},
		{"sites", simcore.Data([]siteLimits{{Name: "nowhere"}}), `sites: "nowhere" must be one of`},
		{"checkpoint", simcore.Bool(false), "checkpoint: the largest generated job cannot do its 144 hours of work in one segment"},
		{"checkpoint_cost", simcore.Float(14400), "checkpoint_cost: "},
	} {
		if _, err := newScenario(t.Context(), paramsWith(simcore.Params{c.param: c.value}), nil); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestARealLogGivesArrivalsWorkAndMemory(t *testing.T) {
	log := func(name string) simcore.Params {
		file, err := simcore.HashFile(datatest.Path(t, "swf/"+name+".swf.gz"))
		if err != nil {
			t.Fatal(err)
		}
		return simcore.Params{"trace": simcore.FileValue(name, file), "qos": simcore.Text("urgent"), "horizon": simcore.Float(30 * 86400)}
	}
	result, err := prepared(t, log("LANL-CM5-1994-4.1-cln")).run(t.Context(), simcore.Replication{Seed: 1})
	if m := result.Metrics; err != nil || m["job_count"] < 1000 || m["done_fraction"] < 0.8 || m["done_fraction"] > 1 {
		t.Errorf("got %v, %v", m, err)
	}
	if _, err := newScenario(t.Context(), paramsWith(log("NASA-iPSC-1993-3.1-cln")), new(simcore.Shared)); err == nil || !strings.Contains(err.Error(), "used memory") {
		t.Errorf("a log with no memory gives %v", err)
	}
}

// A change that breaks this test changes stored results: raise the study's version along with the figures.
func TestResultsArePinned(t *testing.T) {
	for _, c := range []struct {
		qos, info, selector string
		cost                float64
	}{
		{"economic", "no-seq", "paper", 3.150468670599765}, {"urgent", "no-scaling", "paper", 2.6442345608931697}, {"economic", "none", "adaptive", 1.2134616729414087},
	} {
		s := prepared(t, simcore.Params{"qos": simcore.Text(c.qos), "info": simcore.Text(c.info), "selector": simcore.Text(c.selector), "horizon": simcore.Float(80_000)})
		result, _ := s.run(t.Context(), simcore.Replication{Seed: 1})
		near(t, "the cost of "+c.qos+" "+c.info, result.Metrics["cost_per_work"], c.cost)
	}
}

// BenchmarkThePapersScenarios runs each of the 50 once in an iteration, with the exact queue estimate.
func BenchmarkThePapersScenarios(b *testing.B) {
	var scenarios []*scenario
	for _, qos := range []string{"economic", "urgent"} {
		for _, size := range sizeNames() {
			for _, info := range infoNames {
				scenarios = append(scenarios, prepared(b, simcore.Params{"qos": simcore.Text(qos), "size": simcore.Text(size), "info": simcore.Text(info)}))
			}
		}
	}
	var worst time.Duration
	for seed := uint64(1); b.Loop(); seed++ {
		for _, s := range scenarios {
			start := time.Now()
			if _, err := s.run(context.Background(), simcore.Replication{Seed: seed}); err != nil {
				b.Fatal(err)
			}
			worst = max(worst, time.Since(start))
		}
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*len(scenarios)), "ms/run")
	b.ReportMetric(worst.Seconds()*1000, "worst-ms")
}
