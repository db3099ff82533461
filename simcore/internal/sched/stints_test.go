package sched_test

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gridsweep/gridsweep/simcore/internal/formula"
	"github.com/gridsweep/gridsweep/simcore/internal/machine"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/simcore/policy"
	"github.com/gridsweep/gridsweep/workloads"
)

func reorder(t rapid.TB, text string) *formula.Formula {
	t.Helper()
	f, err := formula.Reorder.Parse(text, nil)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

var reorders = []string{
	"arrival", "-remaining", "-attained * processors", "wait", "-wait", "wfp", "spf", "wait - attained", "queue * 100 - remaining",
}

// stintsOf runs a setup, and lists its stints by job and start.
func stintsOf(t rapid.TB, setup sched.Setup) (stints []sched.Stint) {
	t.Helper()
	setup.Jobs = slices.Clone(setup.Jobs)
	if _, err := reused.Run(context.Background(), setup); err != nil {
		t.Fatal(err)
	}
	for _, stint := range reused.Stints() {
		stints = append(stints, *stint)
	}
	slices.SortStableFunc(stints, func(a, b sched.Stint) int { return int(a.Job - b.Job) })
	return stints
}

// A tickingJob is one of preemptNaively.
type tickingJob struct {
	id                        int
	need                      policy.Resources
	attained, waited, owed    float64
	priority                  float64
	isRunning, wasEverRunning bool
}

// preemptNaively follows docs/reference/grid.md thirty seconds at a time, and returns each job's finish and the number of stops.
func preemptNaively(setup sched.Setup) (finishes []float64, stops int) {
	const tick = 30
	finishes = make([]float64, len(setup.Jobs))
	origin := setup.Jobs[0].Submit
	var present []*tickingJob
	for now, arrived := origin, 0; arrived < len(setup.Jobs) || len(present) > 0; now += tick {
		before := len(present)
		present = slices.DeleteFunc(present, func(j *tickingJob) bool {
			finishes[j.id] = now
			return j.attained == setup.Jobs[j.id].Runtime
		})
		isPass := len(present) < before || setup.Quantum > 0 && math.Mod(now-origin, setup.Quantum) == 0
		for ; arrived < len(setup.Jobs) && setup.Jobs[arrived].Submit <= now; arrived++ {
			job := &setup.Jobs[arrived]
			memory := min(setup.Capacity.Memory, sched.Memory(job, &setup.Records[job.Record]))
			present = append(present, &tickingJob{id: arrived, need: policy.Resources{Processors: job.Size, Memory: memory}})
			isPass = true
		}
		if isPass {
			stops += passNaively(setup, present)
		}
		for _, j := range present {
			switch {
			case !j.isRunning:
				j.waited += tick
			case j.owed > 0:
				j.owed -= tick
			default:
				j.attained += tick
			}
		}
	}
	return finishes, stops
}

func passNaively(setup sched.Setup, present []*tickingJob) (stops int) {
	for _, j := range present {
		job := setup.Jobs[j.id]
		j.priority = setup.Order.Priority(&formula.Values{
			formula.Submit: job.Submit - setup.Jobs[0].Submit, formula.Predicted: job.Estimate, formula.Processors: float64(job.Size),
			formula.Queue: float64(setup.Records[job.Record].Queue), formula.Wait: j.waited,
			formula.Attained: j.attained, formula.Remaining: max(0, job.Estimate-j.attained),
		})
		if setup.Threshold != nil && j.waited > *setup.Threshold && !setup.Order.IsArrival() {
			j.priority = math.Inf(1)
		}
	}
	slices.SortFunc(present, func(a, b *tickingJob) int { return cmp.Or(cmp.Compare(b.priority, a.priority), a.id-b.id) })
	left := setup.Capacity
	for _, j := range present {
		fits := j.need.Within(left)
		if fits {
			left = left.Minus(j.need)
		}
		if fits && !j.isRunning && j.wasEverRunning {
			j.owed = setup.Costs.Restart
		}
		if !fits && j.isRunning {
			stops++
		}
		j.isRunning = fits
		j.wasEverRunning = j.wasEverRunning || fits
	}
	return stops
}

func TestPreemptionAgreesWithItsNaiveTwin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		setup := drawSetup(t, sched.Preemptive, true)
		setup.Order = reorder(t, rapid.SampledFrom(reorders).Draw(t, "order"))
		setup.Quantum = 90 * float64(rapid.IntRange(0, 2).Draw(t, "quantum"))
		setup.Costs.Restart = 30 * float64(rapid.IntRange(0, 2).Draw(t, "restart"))
		stints := stintsOf(t, setup)
		finishes, stops := preemptNaively(setup)
		if got := reused.Schedule().Finishes; !slices.Equal(got, finishes) || len(stints)-len(got) != stops {
			t.Fatalf("%d stops and finishes %v;\nthe twin has %d and %v", len(stints)-len(got), got, stops, finishes)
		}
	})
}

// onNodes puts a setup on equal nodes. With one node, that has the memory.
func onNodes(t rapid.TB, setup sched.Setup, count int) sched.Setup {
	t.Helper()
	m := &machine.Machine{}
	for range count {
		has := machine.Amount{Cores: int32(setup.Capacity.Processors / count), Memory: setup.Capacity.Memory}
		m.Nodes = append(m.Nodes, machine.Node{Has: has})
	}
	m.Freeze()
	matcher := machine.NewMatcher(m)
	setup.Machine = m
	setup.Capacity.Memory = 0
	setup.NodeNeeds = make([]sched.NodeNeed, len(setup.Records))
	for _, job := range setup.Jobs {
		total := machine.Amount{Cores: int32(job.Size), Memory: sched.Memory(&job, &setup.Records[job.Record])}
		request, err := matcher.Match(machine.Ask{Total: total, Nodes: int32(min(count, job.Size))})
		if err != nil {
			t.Fatal(err)
		}
		setup.NodeNeeds[job.Record].Request = request
	}
	return setup
}

func TestOneNodeSchedulesAsACountDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		setup := drawSetup(t, rapid.SampledFrom([]sched.Rule{sched.Conservative, sched.Preemptive}).Draw(t, "rule"), true)
		// The count is made to keep finishes too.
		setup.MaxRuntime = 1e9
		if setup.Rule == sched.Preemptive {
			setup.Order = reorder(t, rapid.SampledFrom(reorders).Draw(t, "order"))
		}
		want := mustRun(t, setup)
		if got := mustRun(t, onNodes(t, setup, 1)); !slices.Equal(got.Finishes, want.Finishes) {
			t.Fatalf("got %v, want %v", got.Finishes, want.Finishes)
		}
	})
}

// The user's policy keeps no index, so this holds the indexes to a plain scan when jobs come back.
func TestAUsersEASYAgreesWithOursWhenNodesFail(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		setup := drawSetup(t, sched.EASY, true)
		setup.Order = reorder(t, rapid.SampledFrom(reorders).Draw(t, "order"))
		setup.BackfillOrder = setup.Order
		own := scripted(borrowedEASY)
		if setup.Threshold != nil {
			// Only ours backfills in an order that the threshold leaves alone.
			setup.Rule = sched.FCFS
			own = func(m policy.Machine) { startHeads(m) }
		}
		setup.Costs = sched.Costs{Restart: 10, Interval: 100 * float64(rapid.IntRange(0, 1).Draw(t, "interval")), Checkpoint: 5}
		seed, repair := rapid.Uint64().Draw(t, "seed"), 100*float64(rapid.IntRange(0, 2).Draw(t, "repair"))
		setup.Failures = sched.Failures{MTBF: 4000, RepairTime: repair, Rand: rand.New(rand.NewPCG(seed, 0))}
		want := stintsOf(t, setup)
		setup.Rule = sched.Custom
		setup.Policy = own
		setup.Failures.Rand = rand.New(rand.NewPCG(seed, 0))
		if got := stintsOf(t, setup); !slices.Equal(got, want) {
			t.Fatalf("got %v,\nwant %v", got, want)
		}
	})
}

// poisson has jobs of one processor arrive at a rate.
func poisson(count int, rate float64, runtime func(*rand.Rand) float64) []workloads.Job {
	rng := rand.New(rand.NewPCG(1, 2))
	jobs, now := make([]workloads.Job, count), 0.0
	for i := range jobs {
		now += rng.ExpFloat64() / rate
		length := runtime(rng)
		jobs[i] = workloads.Job{Submit: now, Runtime: length, Estimate: length, Size: 1}
	}
	return jobs
}

// expectTurnaround holds the mean to within four standard errors, by twenty batches, and those to 5% of it.
func expectTurnaround(t *testing.T, setup sched.Setup, want float64) {
	t.Helper()
	const batches = 20
	schedule, err := new(sched.Simulation).Run(t.Context(), setup)
	if err != nil {
		t.Fatal(err)
	}
	var means [batches]float64
	for i, job := range schedule.Jobs {
		means[i*batches/len(schedule.Jobs)] += (schedule.Finish(i) - job.Submit) * batches / float64(len(schedule.Jobs))
	}
	var mean, squares float64
	for _, m := range means {
		mean += m / batches
		squares += m * m / batches
	}
	margin := 4 * math.Sqrt((squares-mean*mean)/(batches-1))
	if math.Abs(mean-want) > margin || margin > 0.05*want {
		t.Errorf("the mean turnaround is %.4f ± %.4f, want %.4f", mean, margin, want)
	}
}

func uniformTo2(rng *rand.Rand) float64 { return 2 * (1 - rng.Float64()) }

// Schrage and Miller (1966) give the mean response of a job of each size, here uniform from 0 to 2.
func TestShortestRemainingTimeMeetsItsClosedForm(t *testing.T) {
	const rate, steps = 0.7, 10_000
	var want, residence float64
	for i := range steps {
		x := 2 * (float64(i) + 0.5) / steps
		idle := 1 - rate*x*x/4
		residence += 2.0 / steps / idle
		want += (rate*(x*x*x/6+x*x*(1-x/2))/(2*idle*idle) + residence) / steps
	}
	setup := sched.Plain(poisson(100_000, rate, uniformTo2), 1)
	setup.Rule = sched.Preemptive
	setup.Order = reorder(t, "-remaining")
	expectTurnaround(t, setup, want)
}

// With exponential runtimes every order that cannot see them has the mean of M/M/1.
func TestLeastAttainedServiceMeetsItsClosedForm(t *testing.T) {
	setup := sched.Plain(poisson(100_000, 0.5, (*rand.Rand).ExpFloat64), 1)
	setup.Rule = sched.Preemptive
	setup.Order = reorder(t, "-attained")
	setup.Quantum = 0.25
	expectTurnaround(t, setup, 2)
}

func TestEqualSharesAreProcessorSharing(t *testing.T) {
	const processors, load = 720_720, 0.6
	jobs := poisson(100_000, load, uniformTo2)
	for i := range jobs {
		jobs[i].Size = processors
	}
	setup := sched.Plain(jobs, processors)
	setup.Rule = sched.Equipartition
	setup.Speedup, _ = formula.Speedup.Parse("linear", nil)
	expectTurnaround(t, setup, 1/(1-load))
}

// Daly (2006): a piece of length L takes M e^(R/M) (e^(L/M) - 1) on average.
func TestFailuresMeetDalysFormula(t *testing.T) {
	const nodes, mtbf, restart, interval, cost = 4, 8000.0, 100.0, 900.0, 60.0
	piece := func(length float64) float64 {
		const m = mtbf / nodes
		return m * math.Exp(restart/m) * math.Expm1(length/m)
	}
	jobs := make([]workloads.Job, 4000)
	for i := range jobs {
		jobs[i] = workloads.Job{Submit: 30_000 * float64(i), Runtime: 3000, Estimate: 3000, Size: nodes}
	}
	setup := sched.Plain(jobs, 2*nodes)
	setup.Records = make([]workloads.Record, 1)
	setup.Costs = sched.Costs{Restart: restart, Interval: interval, Checkpoint: cost}
	setup.Failures = sched.Failures{MTBF: mtbf, Rand: rand.New(rand.NewPCG(3, 4))}
	want := 3*piece(interval+cost) + piece(300)
	expectTurnaround(t, setup, want)
	expectTurnaround(t, onNodes(t, setup, 2*nodes), want)
}

func TestARunThatWouldNeverEndSaysSo(t *testing.T) {
	failing := func(mtbf, repair float64) func(*sched.Setup) {
		return func(s *sched.Setup) {
			s.Failures = sched.Failures{MTBF: mtbf, RepairTime: repair, Rand: rand.New(rand.NewPCG(1, 1))}
		}
	}
	for want, change := range map[string]func(*sched.Setup){
		"it meets a failure every 10 s on average, and it needs 1000 s": failing(640, 0),
		"it needs 64 processors at once":                                failing(6400, 6400),
		"stints in a row have ended with no work kept": func(s *sched.Setup) {
			s.Rule = sched.Preemptive
			s.Order = reorder(t, "wait")
			s.Quantum = 10
			s.Costs.Restart = 60
		},
		"have a longer quantum": func(s *sched.Setup) {
			s.Rule = sched.Preemptive
			s.Order = reorder(t, "attained")
			s.Quantum = 1e-6
		},
	} {
		setup := sched.Plain(slices.Repeat([]workloads.Job{{Runtime: 1000, Estimate: 1000, Size: 64}}, 2), 64)
		change(&setup)
		if _, err := new(sched.Simulation).Run(t.Context(), setup); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAPolicyStopsKillsAndResizes(t *testing.T) {
	for want, c := range map[sched.Outcome]struct {
		act    func(policy.Machine, policy.Job)
		finish float64
	}{
		// At 50 the job has worked 45 s, saved 40 s of that, and spent 5 s on the checkpoint.
		sched.Stopped: {policy.Machine.Stop, 50 + 3 + 55 + 5},
		sched.Killed:  {policy.Machine.Kill, 50 + 3 + 60 + 5},
		sched.Resized: {func(m policy.Machine, job policy.Job) { m.Resize(job, 4) }, 50 + 3 + 27.5},
	} {
		setup := burst(1, scripted(func(m policy.Machine) {
			if m.Now() == 0 {
				m.WakeAt(50)
			} else {
				c.act(m, m.Running()[0])
			}
			m.Start(m.Waiting()[0])
		}))
		setup.Capacity.Processors = 4
		setup.Jobs[0].Runtime = 100
		setup.Speedup, _ = formula.Speedup.Parse("sqrt(processors)", nil)
		setup.Costs = sched.Costs{Restart: 3, Interval: 40, Checkpoint: 5}
		stints := stintsOf(t, setup)
		if len(stints) != 2 || stints[0].Outcome != want || stints[1].End != c.finish || stints[0].Work+stints[1].Work != 100 {
			t.Errorf("%v: the stints are %+v, and should end at %v", want, stints, c.finish)
		}
	}
}
