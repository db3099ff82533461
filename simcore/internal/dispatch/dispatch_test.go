package dispatch

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gridsweep/gridsweep/simcore/estimate"
	"github.com/gridsweep/gridsweep/simcore/internal/batch"
	"github.com/gridsweep/gridsweep/simcore/policy"
	"github.com/gridsweep/gridsweep/workloads"
)

// drawSetup makes small logs full of ties and of runs of like jobs. Times are multiples
// of 30 s, so that sums are exact and corrections land on other events.
func drawSetup(t *rapid.T, overrun bool) Setup {
	trace := workloads.Trace{Processors: 8}
	var record workloads.Record
	for i := range rapid.IntRange(1, 40).Draw(t, "jobs") {
		if i == 0 || rapid.Bool().Draw(t, "differs") {
			record.Processors = rapid.Int32Range(1, 8).Draw(t, "size")
			record.RequestedTime = 30 * float64(rapid.IntRange(0, 20).Draw(t, "request"))
			record.RequestedMemory = float64(rapid.Int32Range(0, 16/record.Processors).Draw(t, "memory"))
			record.User = rapid.Int32Range(0, 1).Draw(t, "user")
		}
		record.Submit += 30 * float64(rapid.IntRange(0, 3).Draw(t, "gap"))
		record.Runtime = 30 * float64(rapid.IntRange(1, 20).Draw(t, "runtime"))
		trace.Records = append(trace.Records, record)
	}
	workload, err := trace.Clean(workloads.CleanOptions{AllowOverrun: overrun})
	if err != nil {
		t.Fatal(err)
	}
	return Setup{
		Jobs: workload.Jobs, Records: trace.Records, Order: Order(rapid.IntRange(0, int(WFP)).Draw(t, "order")),
		Capacity: policy.Resources{Processors: 8, Memory: 16 * rapid.Int64Range(0, 1).Draw(t, "limited")},
	}
}

func mustRun(t *rapid.T, setup Setup, rule Rule) Schedule {
	setup.Jobs = slices.Clone(setup.Jobs)
	schedule, err := Run(t.Context(), setup, rule)
	if err != nil {
		t.Fatal(err)
	}
	return schedule
}

func TestEveryRuleAgreesWithItsNaiveTwin(t *testing.T) {
	for name, rule := range map[string]func() Rule{"fcfs": FCFS, "easy": EASY, "easy-sjbf": EASYShortestFirst, "conservative": Conservative} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			setup := drawSetup(t, rapid.Bool().Draw(t, "overrun"))
			twin := setup
			if rapid.Bool().Draw(t, "learns") {
				setup.Estimator, twin.Estimator = estimate.LastTwo(), estimate.LastTwo()
			}
			got := mustRun(t, setup, rule())
			starts, promises := runNaively(twin, name)
			if !slices.Equal(got.Start, starts) || got.Promised != nil && !slices.Equal(got.Promised, promises) {
				t.Fatalf("starts %v and promises %v;\nthe twin has %v and %v", got.Start, got.Promised, starts, promises)
			}
		}))
	}
}

func TestPlainEASYAgreesWithPackageBatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		setup := drawSetup(t, true)
		setup.Order, setup.Capacity.Memory = Arrival, 0
		got := mustRun(t, setup, EASY())
		want, err := new(batch.Scheduler).Run(t.Context(), setup.Jobs, 8, batch.EASY)
		if err != nil || !slices.Equal(got.Start, want.Start) || !slices.Equal(got.Backfilled, want.Backfilled) {
			t.Fatalf("got %v, want %v (%v)", got.Schedule, want, err)
		}
	})
}

func TestConservativeKeepsItsPromises(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		setup := drawSetup(t, false)
		// Scaling to a load makes times that do not add up exactly.
		workloads.Stretch(setup.Jobs, 0, rapid.Float64Range(0.1, 3).Draw(t, "stretch"))
		schedule := mustRun(t, setup, Conservative())
		for i, start := range schedule.Start {
			busy := 0
			for j, other := range schedule.Start {
				if other <= start && start < other+setup.Jobs[j].Runtime {
					busy += setup.Jobs[j].Size
				}
			}
			if start > schedule.Promised[i] || start < setup.Jobs[i].Submit || busy > 8 {
				t.Fatalf("job %d was promised %v and started at %v, with %d processors busy", i, schedule.Promised[i], start, busy)
			}
		}
	})
}

type scripted func(policy.Machine)

func (scripted) Name() string                { return "mine" }
func (s scripted) Schedule(m policy.Machine) { s(m) }

func TestAUsersEASYAgreesWithOurs(t *testing.T) {
	theirs := scripted(func(m policy.Machine) {
		queue := m.Waiting()
		for ; len(queue) > 0 && queue[0].Need.Within(m.Free()); queue = queue[1:] {
			m.Start(queue[0])
		}
		for i := 1; i < len(queue); i++ {
			shadow, then := m.Now(), m.Free()
			for _, job := range m.Running() {
				if end := job.Start + job.Predicted; end <= shadow || !queue[0].Need.Within(then) {
					shadow, then = max(shadow, end), then.Plus(job.Need)
				}
			}
			if job := queue[i]; job.Need.Within(m.Free()) && (m.Now()+job.Predicted <= shadow || job.Need.Plus(queue[0].Need).Within(then)) {
				m.Start(job)
			}
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		setup := drawSetup(t, true)
		setup.Estimator = estimate.LastTwo()
		got := mustRun(t, setup, Custom(theirs))
		setup.Estimator = estimate.LastTwo()
		if want := mustRun(t, setup, EASY()); !slices.Equal(got.Start, want.Start) {
			t.Fatalf("got %v, want %v", got.Start, want.Start)
		}
	})
}

func TestAFaultyPolicyFailsItsRun(t *testing.T) {
	for want, faulty := range map[string]scripted{
		"mine started job 1, which does not fit":    func(m policy.Machine) { m.Start(m.Waiting()[0]); m.Start(m.Waiting()[0]) },
		"mine started job 0, which is not waiting":  func(m policy.Machine) { m.Start(policy.Job{}); m.Start(policy.Job{}) },
		"left 2 job(s) waiting":                     func(policy.Machine) {},
		"asked to wake at 0, which is not later":    func(m policy.Machine) { m.WakeAt(m.Now()) },
		"has started nothing on an idle machine in": func(m policy.Machine) { m.WakeAt(m.Now() + 1) },
	} {
		job := workloads.Job{Runtime: 1, Estimate: 1, Size: 1}
		setup := Setup{Jobs: []workloads.Job{job, job}, Records: make([]workloads.Record, 1), Capacity: policy.Resources{Processors: 1}}
		if _, err := Run(t.Context(), setup, Custom(faulty)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
