package hrms

import (
	"context"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/workloads"
)

func drawScenario(t *rapid.T) *scenario {
	number := func(name string, values ...float64) simcore.Value {
		return simcore.Float(rapid.SampledFrom(values).Draw(t, name))
	}
	text := func(name string, values ...string) simcore.Value {
		return simcore.Text(rapid.SampledFrom(values).Draw(t, name))
	}
	drawn := settings{
		"scheme":  text("scheme", "hrms", "baseline", "static"),
		"cliques": text("cliques", "level", "segmentation", "none"), "lif": text("lif", "mean", "sum"),
		"local_load": number("load", 0.6, 0.2, 0.95, 0), "gamma": number("gamma", 0.1, 0, 2), "beta": number("beta", 0.1, 0, 2),
		"data_size": number("data", 32_000, 100_000), "horizon": number("horizon", 20*day, day), "blocks": simcore.Int(256),
		"sites":               simcore.Data(defaultGrid[:rapid.IntRange(1, 4).Draw(t, "sites")]),
		"baseline_processors": simcore.Int(rapid.IntRange(1, 128).Draw(t, "baseline")),
	}
	for _, name := range []string{"alp", "release", "aloc"} {
		drawn[name] = simcore.Bool(rapid.Bool().Draw(t, name))
	}
	s, err := newScenario(context.Background(), paramsWith(small, drawn), &shared)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestEverySchemeDoesTheSameWork(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawScenario(t)
		result, err := s.run(context.Background(), simcore.Replication{Seed: rapid.Uint64().Draw(t, "seed")})
		m := result.Metrics
		if err != nil || (m["work"] == s.trace.Work()) != (m["stopped"] == 0) || m["work"] > s.trace.Work() {
			t.Fatalf("%v, %v; the trace has %v", m, err, s.trace.Work())
		}
		addsUp := near(m["wait"]+m["execution"], m["response"])
		if !addsUp || m["response"] > s.horizon || m["efficiency"] > 1 || math.IsInf(m["local_delay"], 0) {
			t.Fatal(m)
		}
	})
}

func TestNoSiteIsOvercommitted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawScenario(t)
		l := &ledger{grid: s.grid, submit: s.leadTime, deadline: s.leadTime + s.horizon}
		sites, _ := s.openSites(context.Background(), simcore.Replication{Seed: rapid.Uint64().Draw(t, "seed")}, l.deadline)
		if err := s.scheme.execute(context.Background(), sites, l); err != nil {
			t.Fatal(err)
		}
		for i, site := range sites {
			var changes simcore.Events[int]
			use := func(from, to float64, processors int) {
				changes.At(from, processors)
				changes.At(to, -processors)
			}
			for j, job := range site.jobs {
				start := site.startOf(j)
				use(start, start+job.Runtime, job.Size)
			}
			for _, e := range l.entries {
				use(e.start, min(l.deadline, e.start+e.duration()), e.held[i])
			}
			for busy := 0; changes.Len() > 0; {
				change, _ := changes.Next()
				busy += change
				if busy > site.processors && changes.NextTime() > changes.Now() {
					t.Fatalf("site %d has %d processors busy at %v", i, busy, changes.Now())
				}
			}
		}
	})
}

func drawJobs(t *rapid.T) []workloads.Job {
	jobs, submit := make([]workloads.Job, rapid.IntRange(1, 60).Draw(t, "jobs")), 0
	for i := range jobs {
		submit += rapid.IntRange(0, 4).Draw(t, "gap")
		jobs[i] = workloads.Job{
			Submit: float64(submit), Size: rapid.IntRange(1, 16).Draw(t, "size"),
			Runtime: float64(rapid.IntRange(1, 30).Draw(t, "runtime")), Estimate: float64(rapid.IntRange(1, 40).Draw(t, "estimate")),
		}
	}
	return jobs
}

func TestASiteWithNoGuestSchedulesAsReplayDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		jobs := drawJobs(t)
		want, _ := new(sched.Simulation).Run(t.Context(), sched.Plain(jobs, 16))
		var s host
		s.reset(t.Context(), jobs, 16)
		for i := range jobs {
			if got := s.await(i, math.Inf(1)); got != want.Start[i] {
				t.Fatalf("job %d starts at %v, want %v", i, got, want.Start[i])
			}
		}
	})
}

func TestAvailableIsWhatLeavingWouldLeaveFree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		jobs, wishes := drawJobs(t), rapid.SliceOfN(rapid.IntRange(1, 16), 1, 8).Draw(t, "wishes")
		var sites [2]host
		for i := range sites {
			sites[i].reset(t.Context(), slices.Clone(jobs), 16)
			for turn, wish := range wishes {
				sites[i].hold(min(wish, sites[i].available()), float64(7*turn+7))
				sites[i].advanceTo(float64(7*turn + 7))
			}
		}
		// An application that holds nothing has nothing to leave. A pass all the same could start a job,
		// since the shadow time moves with the clock once a job has outlived its estimate.
		if sites[1].held > 0 {
			sites[1].hold(0, 0)
		}
		if got, want := sites[0].available(), sites[1].available(); got != want {
			t.Fatalf("%d are available, and leaving frees %d", got, want)
		}
	})
}
