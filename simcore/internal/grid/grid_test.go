package grid_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/simcore/internal/formula"
	"github.com/gridsweep/gridsweep/simcore/internal/grid"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/simcore/policy"
	"github.com/gridsweep/gridsweep/workloads"
)

func routing(t *testing.T, text string) grid.Routing {
	t.Helper()
	f, err := formula.Routing.Parse(text, nil)
	if err != nil {
		t.Fatal(err)
	}
	return grid.Routing{Formula: f, Rand: rand.New(rand.NewPCG(1, 1))}
}

func sitesOf(processors ...int) (sites []grid.Site) {
	for i, size := range processors {
		sites = append(sites, grid.Site{Setup: sched.Plain(nil, size), Name: fmt.Sprint(i)})
	}
	return sites
}

// Mitzenmacher (2000): two choices are far better than one, and with old information the shortest queue is worse than chance.
// Each margin is about four times the spread between seeds.
func TestTwoChoicesAndTheHerdEffect(t *testing.T) {
	const sites, count, settling = 100, 120_000, 30_000
	rng := rand.New(rand.NewPCG(5, 6))
	jobs, now := make([]workloads.Job, count), 0.0
	for i := range jobs {
		now += rng.ExpFloat64()
		jobs[i] = workloads.Job{Submit: now, Runtime: rng.ExpFloat64(), Estimate: 1, Size: 1}
	}
	workloads.Stretch(jobs, 0, workloads.OfferedLoad(jobs, sites)/0.9)
	var g grid.Grid
	for _, c := range []struct {
		age          float64
		choices      int
		want, margin float64
	}{
		{0, 1, 9.9, 0.15}, {0, 2, 2.65, 0.06}, {0, 0, 1.07, 0.03}, {1, 2, 2.97, 0.06}, {1, 0, 4.0, 0.05}, {10, 2, 5.1, 0.05}, {10, 0, 22.8, 0.1},
	} {
		setup := grid.Setup{Workload: sched.Workload{Jobs: jobs}, Sites: sitesOf(slices.Repeat([]int{1}, sites)...)}
		setup.Routing = routing(t, "-site_jobs")
		setup.Routing.Age, setup.Routing.Choices = c.age, c.choices
		schedule, err := g.Run(t.Context(), setup)
		if err != nil {
			t.Fatal(err)
		}
		var mean float64
		for i := settling; i < count; i++ {
			mean += (schedule.Finish(i) - jobs[i].Submit) / (count - settling)
		}
		if math.Abs(mean/c.want-1) > c.margin {
			t.Errorf("with an age of %v and %d choices the mean turnaround is %.3f, want %v", c.age, c.choices, mean, c.want)
		}
	}
}

func TestRoutingInTurnEqualsSeparateReplays(t *testing.T) {
	var g grid.Grid
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 0))
		setup := grid.Setup{Workload: drawWorkload(rng, 150), Sites: sitesOf(8, 8, 8)}
		for i := range setup.Sites {
			site := &setup.Sites[i]
			site.Rule = []sched.Rule{sched.FCFS, sched.EASY, sched.Conservative, sched.Preemptive}[rng.IntN(4)]
			site.Order, _ = formula.Reorder.Parse(orders[rng.IntN(len(orders))], nil)
			site.BackfillOrder = site.Order
			site.UsageHalfLife = 600
		}
		got, err := g.Run(t.Context(), setup)
		if err != nil {
			t.Fatal(err)
		}
		for first, site := range setup.Sites {
			site.Records = setup.Records
			for i := first; i < len(setup.Jobs); i += 3 {
				site.Jobs = append(site.Jobs, setup.Jobs[i])
			}
			want, err := new(sched.Simulation).Run(t.Context(), site.Setup)
			if err != nil {
				t.Fatal(err)
			}
			for i := range site.Jobs {
				if job := first + 3*i; got.Start[job] != want.Start[i] || got.Finish(job) != want.Finish(i) {
					t.Fatalf("seed %d: job %d runs from %v to %v, want %v to %v", seed, job, got.Start[job], got.Finish(job), want.Start[i], want.Finish(i))
				}
			}
		}
	}
}

// watcher sends each job to the first site, and notes what it was shown.
type watcher []string

func (w *watcher) Route(now float64, _ policy.Job, sites []policy.Site) (int, error) {
	s := sites[0]
	*w = append(*w, fmt.Sprintf("%v: %d jobs, %d free, backlog %v, start %v", now, s.Jobs, s.Free, s.Backlog, s.Start))
	return 0, nil
}

func TestTheRouterSeesSitesAsTheyWereAtItsLastLook(t *testing.T) {
	jobs := []workloads.Job{
		{Submit: 5, Runtime: 100, Estimate: 200, Size: 3}, {Submit: 15, Runtime: 100, Estimate: 100, Size: 4},
		{Submit: 35, Runtime: 10, Estimate: 10, Size: 2},
	}
	for age, want := range map[float64][]string{
		0:  {"5: 0 jobs, 4 free, backlog 0, start 0", "15: 1 jobs, 1 free, backlog 67.5, start 90", "35: 2 jobs, 1 free, backlog 102.5, start 120"},
		20: {"5: 0 jobs, 4 free, backlog 0, start 0", "15: 0 jobs, 4 free, backlog 0, start 0", "35: 2 jobs, 1 free, backlog 110, start 130"},
	} {
		var seen watcher
		setup := grid.Setup{Workload: sched.Workload{Jobs: jobs}, Sites: sitesOf(4, 4), Routing: grid.Routing{Router: &seen, Age: age}}
		setup.Sites[0].Speed = 2
		if _, err := new(grid.Grid).Run(t.Context(), setup); err != nil || !slices.Equal(seen, want) {
			t.Errorf("with an age of %v it saw %q, %v; want %q", age, seen, err, want)
		}
	}
}

func TestAJobThatHasWaitedMovesToABetterSiteAtACost(t *testing.T) {
	// The third job is sent behind the one that says it is shorter, and finds the other site idle at its second review.
	jobs := []workloads.Job{
		{Submit: 0, Runtime: 1000, Estimate: 1000, Size: 2}, {Submit: 1, Runtime: 150, Estimate: 5000, Size: 1},
		{Submit: 2, Runtime: 10, Estimate: 10, Size: 1},
	}
	setup := grid.Setup{Workload: sched.Workload{Jobs: jobs}, Sites: sitesOf(2, 1), Routing: routing(t, "-site_start")}
	setup.Routing.MoveAfter, setup.Routing.MoveCost = 100, 7
	var g grid.Grid
	schedule, err := g.Run(t.Context(), setup)
	if err != nil || schedule.Start[2] != 209 || schedule.Wait(2) != 207 || g.Moves(0) != 1 {
		t.Errorf("got %v, the starts %v and %d moves", err, schedule.Start, g.Moves(0))
	}
}

type scripted func(policy.Machine)

func (scripted) Name() string                { return "mine" }
func (s scripted) Schedule(m policy.Machine) { s(m) }

func TestAGridThatWouldNeverEndSaysSo(t *testing.T) {
	for want, c := range map[string]struct {
		own       scripted
		moveAfter float64
	}{
		"policies have moved it 100000 times": {func(m policy.Machine) { m.Move(m.Waiting()[0]) }, 0},
		"the policy left 1 job waiting":       {func(policy.Machine) {}, 10},
	} {
		setup := grid.Setup{Workload: sched.Workload{Jobs: []workloads.Job{{Runtime: 1, Estimate: 1, Size: 1}}}, Sites: sitesOf(1, 1)}
		setup.Routing.MoveAfter = c.moveAfter
		for i := range setup.Sites {
			setup.Sites[i].Rule = sched.Custom
			setup.Sites[i].Policy = c.own
		}
		if _, err := new(grid.Grid).Run(t.Context(), setup); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
