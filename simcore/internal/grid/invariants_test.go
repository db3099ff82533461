package grid_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridsweep/gridsweep/simcore/estimate"
	"github.com/gridsweep/gridsweep/simcore/internal/formula"
	"github.com/gridsweep/gridsweep/simcore/internal/grid"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/machine"
	"github.com/gridsweep/gridsweep/simcore/internal/resample"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/simcore/internal/slurm"
	"github.com/gridsweep/gridsweep/simcore/policy"
	"github.com/gridsweep/gridsweep/workloads"
)

var orders = []string{"arrival", "-remaining", "wfp", "spf", "-usage", "-attained * processors"}

var holds = []string{"hour == 0 and processors > 4", "wait < 100", "hour == 1 and wait < 2000"}

// drawWorkload has jobs of up to 8 processors with many ties. Some outlive their requests.
func drawWorkload(rng *rand.Rand, count int) (w sched.Workload) {
	now := 0.0
	for i := range count {
		now += 30 * float64(rng.IntN(4))
		runtime := 30 * float64(1+rng.IntN(20))
		request := max(30, runtime+30*float64(rng.IntN(12)-2))
		w.Jobs = append(w.Jobs, workloads.Job{Submit: now, Runtime: runtime, Estimate: request, Size: 1 + rng.IntN(8), Record: i})
		w.Records = append(w.Records, workloads.Record{RequestedTime: request, User: rng.Int32N(3), RequestedMemory: float64(rng.IntN(100))})
	}
	return w
}

// whimsical is a user's policy that does all that one can, at random.
func whimsical(rng *rand.Rand) scripted {
	return func(m policy.Machine) {
		for _, job := range slices.Clone(m.Running()) {
			switch rng.IntN(40) {
			case 0:
				m.Stop(job)
			case 1:
				m.Kill(job)
			case 2:
				m.Resize(job, 4+rng.IntN(5))
			case 3:
				m.Move(job)
			}
		}
		for _, job := range m.Waiting() {
			if m.Fits(job) {
				m.Start(job)
			} else if rng.IntN(100) == 0 {
				m.Move(job)
			}
		}
	}
}

func oneOf[T any](rng *rand.Rand, values ...T) T { return values[rng.IntN(len(values))] }

// drawGrid switches everything on, each at random. The same seed gives the same grid.
func drawGrid(t *testing.T, seed uint64) grid.Setup {
	t.Helper()
	rng := rand.New(rand.NewPCG(seed, 1))
	setup := grid.Setup{Workload: drawWorkload(rng, 60), Sites: sitesOf(8, 12, 16)}
	if rng.IntN(2) == 0 {
		setup.Estimator = &sched.Estimator{Runtime: estimate.LastTwo(), Known: joblog.Submitted}
	}
	if rng.IntN(4) == 0 {
		for i := range setup.Jobs {
			setup.Links = append(setup.Links, resample.Link{After: oneOf(rng, -1, -1, i-1), Think: 30})
		}
	}
	if rng.IntN(5) > 0 {
		setup.Routing = routing(t, oneOf(rng, formula.Routing.Names()...))
	}
	setup.Routing.Choices, setup.Routing.Age = rng.IntN(3), oneOf(rng, 0.0, 300)
	setup.Routing.MoveAfter, setup.Routing.MoveCost = oneOf(rng, 0.0, 200), oneOf(rng, 0.0, 45)
	for i := range setup.Sites {
		site := &setup.Sites[i]
		site.Rule = oneOf(rng, sched.FCFS, sched.EASY, sched.Conservative, sched.Custom, sched.Slurm, sched.Preemptive, sched.Equipartition)
		site.Policy = whimsical(rand.New(rand.NewPCG(seed, uint64(i))))
		site.Order, _ = formula.Reorder.Parse(oneOf(rng, orders...), nil)
		site.BackfillOrder = site.Order
		site.UsageHalfLife = 600
		site.Speedup, _ = formula.Speedup.Parse("processors^0.8", nil)
		site.Speed, site.MaxRuntime = oneOf(rng, 1, 0.7, 1.5), oneOf(rng, 0.0, 250)
		site.Costs = sched.Costs{Restart: oneOf(rng, 0.0, 20), Interval: oneOf(rng, 0.0, 100), Checkpoint: 7}
		site.Failures = sched.Failures{MTBF: oneOf(rng, 0.0, 9000), RepairTime: oneOf(rng, 0.0, 300), Rand: rand.New(rand.NewPCG(seed, 9))}
		site.Workload = drawWorkload(rng, oneOf(rng, 0, 10))
		if rng.IntN(3) == 0 {
			site.Hold, _ = formula.Hold.Parse(oneOf(rng, holds...), nil)
		}
		if site.Rule == sched.Preemptive {
			site.Quantum = oneOf(rng, 0.0, 120)
		}
		if site.Rule == sched.Slurm || rng.IntN(2) == 0 {
			giveNodes(t, rng, site, setup.Workload)
		} else {
			site.Capacity.Memory = oneOf[int64](rng, 0, 800)
		}
	}
	return setup
}

func giveNodes(t *testing.T, rng *rand.Rand, site *grid.Site, guests sched.Workload) {
	t.Helper()
	m := &machine.Machine{Nodes: slices.Repeat([]machine.Node{{Has: machine.Amount{Cores: 4, Memory: 800}}}, site.Capacity.Processors/4)}
	m.Nodes[0].Has.Memory *= int64(rng.IntN(2))
	for i := range m.Nodes {
		m.Nodes[i].IdleWatts, m.Nodes[i].BusyWatts = 10, 14
	}
	// A core draws a watt, so the cap leaves room for nine.
	m.PowerCap = oneOf(rng, 0, m.IdleWatts()+9)
	m.ShutdownAfter, m.BootTime = oneOf(rng, 0.0, 50), 20
	m.Freeze()
	m.SetOutages([]machine.Outage{{Start: 900, End: 1400, Nodes: m.AllNodes(), Announced: rng.IntN(2) == 0}}[:rng.IntN(2)])
	owners, matcher := []*slurm.Owner{{User: "u", QOS: "low"}, {User: "u", QOS: "high"}}, machine.NewMatcher(m)
	needsOf := func(w sched.Workload) (needs []sched.NodeNeed) {
		for _, job := range w.Jobs {
			request, err := matcher.Match(machine.Ask{Total: machine.Amount{Cores: int32(job.Size), Memory: sched.Memory(&job, &w.Records[job.Record])}})
			if err != nil {
				t.Fatal(err)
			}
			needs = append(needs, sched.NodeNeed{Request: request, Owner: owners[job.Record%2]})
		}
		return needs
	}
	site.Machine, site.NodeNeeds, site.GuestNeeds = m, needsOf(site.Workload), needsOf(guests)
	conf, _ := (*slurm.Conf)(nil).With("test", "PriorityWeightFairshare=100 PreemptType=preempt/qos PreemptMode="+oneOf(rng, "off", "cancel", "requeue", "suspend"))
	settings, _ := conf.Settings()
	site.Slurm = &slurm.Config{Settings: settings, Accounts: &slurm.Accounts{}, Phases: slurm.DrawPhases(rng)}
	site.Slurm.Accounts.Include(owners, m)
	for _, qos := range []map[string]string{{"qos": "low"}, {"qos": "high", "Preempt": "low"}} {
		if err := site.Slurm.Accounts.Override("test", qos); err != nil {
			t.Fatal(err)
		}
	}
}

// A stint is one at a site, with its job.
type stint struct {
	sched.Stint
	site int
	job  workloads.Job
}

func mustRun(t *testing.T, g *grid.Grid, seed uint64, setup grid.Setup) (schedule sched.Schedule, stints []stint) {
	t.Helper()
	schedule, err := g.Run(t.Context(), setup)
	if err != nil {
		t.Fatalf("seed %d: %v", seed, err)
	}
	for site := range setup.Sites {
		for _, s := range g.Simulation(site).Stints() {
			jobs := schedule.Jobs
			if !s.IsGuest {
				jobs = setup.Sites[site].Jobs
			}
			stints = append(stints, stint{*s, site, jobs[s.Job]})
		}
	}
	return schedule, stints
}

func isNear(a, b float64) bool { return math.Abs(a-b) < 1e-6 }

// checkResources finds a site that is oversubscribed, or used during an outage.
func checkResources(setup grid.Setup, stints []stint) error {
	for _, s := range stints {
		site, free := &setup.Sites[s.site], setup.Sites[s.site].Capacity
		for _, other := range stints {
			if other.site != s.site || other.Start > s.Start || other.End <= s.Start {
				continue
			}
			records := site.Records
			if other.IsGuest {
				records = setup.Records
			}
			free = free.Minus(policy.Resources{Processors: int(other.Processors), Memory: sched.Memory(&other.job, &records[other.job.Record])})
		}
		if m := site.Machine; m != nil && m.PowerCap > 0 && site.Capacity.Processors-free.Processors > 9 {
			return fmt.Errorf("%+v passes the power cap", s)
		}
		if free.Processors < 0 || free.Memory < 0 && site.Capacity.Memory > 0 {
			return fmt.Errorf("%+v leaves %+v", s, free)
		}
		if m := site.Machine; m != nil && len(m.Outages) > 0 && s.Start < m.Outages[0].End && s.End > m.Outages[0].Start {
			return fmt.Errorf("%+v is in an outage", s)
		}
	}
	return nil
}

// checkWork finds a job whose stints do not follow one another and add up to it, or whose time is not all accounted for.
func checkWork(setup grid.Setup, schedule sched.Schedule, stints []stint) error {
	slices.SortStableFunc(stints, func(a, b stint) int { return cmp.Compare(a.Start+a.End, b.Start+b.End) })
	for number, job := range schedule.Jobs {
		var work, wait float64
		end, isCancelled := job.Submit, false
		for _, s := range stints {
			if !s.IsGuest || int(s.Job) != number {
				continue
			}
			site := &setup.Sites[s.site]
			rate := site.Speed * math.Pow(float64(s.Processors)/float64(job.Size), 0.8)
			isCapped := site.MaxRuntime == 0 || s.Work/site.Speed <= site.MaxRuntime+1e-6
			if isCancelled || s.Queued != end || s.Start < end || !isNear(s.End-s.Start, s.Work/rate+s.Lost+s.Overhead) || !isCapped {
				return fmt.Errorf("%+v follows an end at %v, and works at %v", s, end, rate)
			}
			work += s.Work
			wait += s.Start - end
			end, isCancelled = s.End, s.Outcome == sched.Cancelled
		}
		if !isCancelled && !isNear(work, job.Runtime) || !isNear(wait, schedule.Wait(number)) || end != schedule.Finish(number) {
			return fmt.Errorf("job %d, %+v, has done %v by %v, and waited %v", number, job, work, end, wait)
		}
	}
	return nil
}

func TestNothingIsOversubscribedAndAllWorkIsAccountedFor(t *testing.T) {
	var g grid.Grid
	outcomes, moves := map[sched.Outcome]int{}, 0
	for seed := range uint64(300) {
		setup := drawGrid(t, seed)
		schedule, stints := mustRun(t, &g, seed, setup)
		for _, err := range []error{checkResources(setup, stints), checkWork(setup, schedule, stints)} {
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
		for _, s := range stints {
			outcomes[s.Outcome]++
		}
		moves += g.Moves(0)
	}
	for outcome := range sched.Capped + 1 {
		if outcomes[outcome] < 100 || moves < 100 {
			t.Errorf("only %d stints were %v, and %d jobs moved, which tests little", outcomes[outcome], outcome, moves)
		}
	}
}

// Two runs that differ only in what happens after some time must be the same until then.
func TestNoPolicySeesTheFuture(t *testing.T) {
	const horizon = 1200
	var g grid.Grid
	past := func(stints []stint) (seen []string) {
		for _, s := range stints {
			if s.Start < horizon {
				seen = append(seen, fmt.Sprint(s.site, s.job.Record, s.IsGuest, s.Processors, s.Start, min(s.End, horizon)))
			}
		}
		return seen
	}
	for seed := range uint64(150) {
		schedule, stints := mustRun(t, &g, seed, drawGrid(t, seed))
		other := drawGrid(t, seed)
		for number, job := range schedule.Jobs {
			if schedule.Finish(number) >= horizon {
				other.Jobs[job.Record].Runtime += 500
			}
		}
		for _, site := range other.Sites {
			if m := site.Machine; m != nil && (len(m.Outages) == 0 || !m.Outages[0].Announced) {
				for i := range m.Outages {
					m.Outages[i].End += 700
				}
				m.SetOutages(append(m.Outages, machine.Outage{Start: horizon, End: horizon + 50, Nodes: m.AllNodes()}))
			}
		}
		_, otherStints := mustRun(t, &g, seed, other)
		if got, want := past(otherStints), past(stints); !slices.Equal(got, want) {
			t.Fatalf("seed %d: a change of the future changes the past:\n%q\n%q", seed, got, want)
		}
	}
}
