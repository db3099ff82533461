package sched_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gridsweep/gridsweep/simcore/estimate"
	"github.com/gridsweep/gridsweep/simcore/internal/formula"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/resample"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/simcore/policy"
	"github.com/gridsweep/gridsweep/workloads"
)

func parsed(t rapid.TB, text string) *formula.Formula {
	t.Helper()
	f, err := formula.Order.Parse(text, nil)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// orders has some for each index. Usage is only compared with a level, since the twin sums it in another way.
var orders = append(formula.Order.Names(),
	"wait", "-wait", "queue * 100 - requested", "memory / (log_submit - 300)", "wait > 200 ? processors : -predicted",
	"wait * (processors - 4)", "wait - 100 * running_jobs", "-running_jobs", "usage > 1000.5 ? wait : wait + 300", "wait * memory + submit",
)

func lastTwo() *sched.Estimator {
	return &sched.Estimator{Runtime: estimate.LastTwo(), Known: joblog.Submitted}
}

// drawSetup makes small logs full of ties and of runs of like jobs. Times are multiples
// of 30 s, so that sums are exact and corrections land on other events.
func drawSetup(t *rapid.T, rule sched.Rule, overrun bool) sched.Setup {
	// The larger unit is more memory than an index holds exactly, and the odd KB is what it loses.
	unit := rapid.SampledFrom([]int64{1, 1 << 40}).Draw(t, "unit of memory")
	trace := workloads.Trace{Processors: 8}
	record := workloads.Record{Submit: 90}
	for i := range rapid.IntRange(1, 60).Draw(t, "jobs") {
		if i == 0 || rapid.Bool().Draw(t, "differs") {
			record.Processors = rapid.Int32Range(1, 8).Draw(t, "size")
			record.RequestedTime = 30 * float64(rapid.IntRange(0, 20).Draw(t, "request"))
			units := rapid.Int64Range(0, 16/int64(record.Processors)).Draw(t, "memory")
			record.RequestedMemory = float64(min(units*unit+units%2, 16*unit/int64(record.Processors)))
			record.Queue = rapid.Int32Range(-1, 1).Draw(t, "queue")
		}
		record.User = rapid.Int32Range(0, 1).Draw(t, "user")
		record.Submit += 30 * float64(rapid.IntRange(0, 3).Draw(t, "gap"))
		record.Runtime = 30 * float64(rapid.IntRange(1, 20).Draw(t, "runtime"))
		trace.Records = append(trace.Records, record)
	}
	workload, err := trace.Clean(workloads.CleanOptions{AllowOverrun: overrun})
	if err != nil {
		t.Fatal(err)
	}
	setup := sched.Setup{Workload: sched.Workload{Jobs: workload.Jobs, Records: trace.Records}}
	setup.Config = sched.Config{
		Rule: rule, Order: parsed(t, rapid.SampledFrom(orders).Draw(t, "order")), UsageHalfLife: 600,
		Capacity: policy.Resources{Processors: 8, Memory: 16 * unit * rapid.Int64Range(0, 1).Draw(t, "limited")},
	}
	setup.BackfillOrder = setup.Order
	if rapid.Bool().Draw(t, "has a threshold") {
		setup.Threshold = new(30 * float64(rapid.IntRange(0, 30).Draw(t, "threshold")))
	}
	return setup
}

// reused shows that nothing of one run leaks into the next.
var reused sched.Simulation

func mustRun(t *rapid.T, setup sched.Setup) sched.Schedule {
	setup.Jobs = slices.Clone(setup.Jobs)
	schedule, err := reused.Run(t.Context(), setup)
	if err != nil {
		t.Fatal(err)
	}
	schedule.Start = slices.Clone(schedule.Start)
	return schedule
}

func TestEveryRuleAgreesWithItsNaiveTwin(t *testing.T) {
	for name, rule := range map[string]sched.Rule{
		"fcfs": sched.FCFS, "easy": sched.EASY, "easy-sjbf": sched.EASY, "two orders": sched.EASY, "conservative": sched.Conservative,
	} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			setup := drawSetup(t, rule, rapid.Bool().Draw(t, "overrun"))
			setup.ShortestFirst = name == "easy-sjbf"
			if name == "two orders" {
				setup.BackfillOrder = parsed(t, rapid.SampledFrom(orders).Draw(t, "backfill order"))
			}
			twin := setup
			if rapid.Bool().Draw(t, "learns") {
				setup.Estimator = lastTwo()
				twin.Estimator = lastTwo()
			}
			got := mustRun(t, setup)
			starts, promises := runNaively(twin)
			if !slices.Equal(got.Start, starts) || rule == sched.Conservative && !slices.Equal(got.Promised, promises) {
				t.Fatalf("starts %v and promises %v;\nthe twin has %v and %v", got.Start, got.Promised, starts, promises)
			}
			for i, start := range starts {
				if want := i > 0 && slices.Max(starts[:i]) > start; got.Backfilled[i] != want {
					t.Fatalf("job %d of %v is marked backfilled: %v", i, starts, got.Backfilled[i])
				}
			}
		}))
	}
}

func TestConservativeKeepsItsPromises(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		setup := drawSetup(t, sched.Conservative, false)
		// Scaling to a load makes times that do not add up exactly.
		workloads.Stretch(setup.Jobs, 0, rapid.Float64Range(0.1, 3).Draw(t, "stretch"))
		schedule := mustRun(t, setup)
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

func TestAJobIsSubmittedAThinkTimeAfterItsPrecedingJobEnds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		setup := drawSetup(t, sched.EASY, true)
		for i := range setup.Jobs {
			link := resample.Link{After: rapid.IntRange(-1, i-1).Draw(t, "after"), Think: 30 * float64(rapid.IntRange(0, 2).Draw(t, "think"))}
			setup.Links = append(setup.Links, link)
		}
		got := mustRun(t, setup)
		for _, job := range got.Jobs {
			want := setup.Jobs[job.Record].Submit
			if link := setup.Links[job.Record]; link.After >= 0 {
				before := slices.IndexFunc(got.Jobs, func(other workloads.Job) bool { return other.Record == link.After })
				want = got.Start[before] + got.Jobs[before].Runtime + link.Think
			}
			if job.Submit != want {
				t.Fatalf("job %d is submitted at %v, want %v", job.Record, job.Submit, want)
			}
		}
		// The same arrivals with no links must be scheduled in the same way.
		setup.Jobs = got.Jobs
		setup.Links = nil
		if want := mustRun(t, setup); len(got.Jobs) != len(setup.Records) || !slices.Equal(got.Start, want.Start) {
			t.Fatalf("got %v, want %v", got.Start, want.Start)
		}
	})
}

type scripted func(policy.Machine)

func (scripted) Name() string                { return "mine" }
func (s scripted) Schedule(m policy.Machine) { s(m) }

// startHeads starts jobs from the head while they fit, and returns the rest.
func startHeads(m policy.Machine) []policy.Job {
	queue := m.Waiting()
	for len(queue) > 0 && queue[0].Need.Within(m.Free()) {
		m.Start(queue[0])
		queue = queue[1:]
	}
	return queue
}

func ownEASY(m policy.Machine) {
	queue := startHeads(m)
	for i := 1; i < len(queue); i++ {
		shadow, then := m.Now(), m.Free()
		for _, job := range m.Running() {
			if end := job.Start + job.Predicted; end <= shadow || !queue[0].Need.Within(then) {
				shadow, then = max(shadow, end), then.Plus(job.Need)
			}
		}
		job := queue[i]
		if job.Need.Within(m.Free()) && (m.Now()+job.Predicted <= shadow || job.Need.Plus(queue[0].Need).Within(then)) {
			m.Start(job)
		}
	}
}

func borrowedEASY(m policy.Machine) {
	queue := startHeads(m)
	if len(queue) > 0 {
		m.Backfill(queue[0], queue)
	}
}

func TestAUsersEASYAgreesWithOurs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		setup := drawSetup(t, sched.EASY, true)
		// Only ours backfills in an order that the threshold leaves alone.
		setup.Threshold = nil
		setup.Estimator = lastTwo()
		want := mustRun(t, setup)
		for _, theirs := range []scripted{ownEASY, borrowedEASY} {
			setup.Rule = sched.Custom
			setup.Policy = theirs
			setup.Estimator = lastTwo()
			if got := mustRun(t, setup); !slices.Equal(got.Start, want.Start) {
				t.Fatalf("got %v, want %v", got.Start, want.Start)
			}
		}
	})
}

// burst is that many jobs at once on one processor.
func burst(jobs int, own policy.Policy) sched.Setup {
	setup := sched.Plain(slices.Repeat([]workloads.Job{{Runtime: 1, Estimate: 1, Size: 1}}, jobs), 1)
	setup.Records = make([]workloads.Record, 1)
	setup.Rule = sched.Custom
	setup.Policy = own
	setup.PolicyName = "mine"
	return setup
}

func TestAFaultyPolicyFailsItsRun(t *testing.T) {
	for want, faulty := range map[string]scripted{
		"mine started job 1, which does not fit":    func(m policy.Machine) { m.Start(m.Waiting()[0]); m.Start(m.Waiting()[0]) },
		"mine started job 0, which is not waiting":  func(m policy.Machine) { m.Start(policy.Job{}); m.Start(policy.Job{}) },
		"mine reserved for job 7, which is not":     func(m policy.Machine) { m.Backfill(policy.Job{ID: 7}, nil) },
		"at time 0 the policy mine gave up":         func(m policy.Machine) { m.Fail(errors.New("gave up")) },
		"mine stopped job 0, which is not running":  func(m policy.Machine) { m.Stop(policy.Job{}) },
		"killed job 0, which it had started in the": func(m policy.Machine) { m.Start(policy.Job{}); m.Kill(policy.Job{}) },
		"and the parameter speedup is not set":      func(m policy.Machine) { m.Resize(policy.Job{}, 1) },
		"and the parameter sites is not set":        func(m policy.Machine) { m.Move(policy.Job{}) },
		"left 2 jobs waiting":                       func(policy.Machine) {},
		"asked to wake at 0, which is not later":    func(m policy.Machine) { m.WakeAt(m.Now()) },
		"has woken 100000 times while no job start": func(m policy.Machine) { m.WakeAt(m.Now() + 1) },
	} {
		_, err := new(sched.Simulation).Run(t.Context(), burst(2, faulty))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAPolicyMayWakeOftenButNotForEver(t *testing.T) {
	for step, wantPasses := range map[float64]int{1e-6: 10_001, 1: 0} {
		passes := 0
		// The second job waits behind the first for two days, and the policy wakes all that time.
		setup := burst(2, scripted(func(m policy.Machine) {
			passes++
			if head := m.Waiting()[0]; m.Fits(head) {
				m.Start(head)
			}
			m.WakeAt(m.Now() + step)
		}))
		setup.Jobs[0].Runtime = 2 * 86400
		_, err := new(sched.Simulation).Run(t.Context(), setup)
		if (err != nil) != (wantPasses > 0) || err != nil && passes > wantPasses {
			t.Errorf("waking every %v s gives %v after %d passes", step, err, passes)
		}
	}
}

// cancelledLater is a context that is cancelled at its second look.
type cancelledLater struct {
	context.Context
	looks int
}

func (c *cancelledLater) Err() error {
	c.looks++
	if c.looks > 1 {
		return context.Canceled
	}
	return nil
}

func TestALongPassNoticesACancelledContext(t *testing.T) {
	for name, rule := range map[string]sched.Rule{"easy": sched.EASY, "conservative": sched.Conservative, "a user's": sched.Custom} {
		// Every job starts in the first pass, so only a look within it can stop the run.
		setup := burst(1000, scripted(borrowedEASY))
		setup.Rule = rule
		setup.Order = parsed(t, "wfp")
		setup.Capacity.Processors = 1000
		_, err := new(sched.Simulation).Run(&cancelledLater{Context: t.Context()}, setup)
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
