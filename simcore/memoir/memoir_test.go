package memoir

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/admission"
	"github.com/gridsweep/gridsweep/simcore/internal/canceltest"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/studytest"
	"github.com/gridsweep/gridsweep/workloads"
)

func rule(name string) simcore.Params { return simcore.Params{"admission": simcore.Text(name)} }

// The minutes come from a separate implementation, which had no margin.
func TestThreeJobsTakeTheKnownMinutes(t *testing.T) {
	known := map[float64][3]float64{0: {360, math.NaN(), 62}, 120: {338, 62, 62}, 300: {307, 146, 62}, 600: {254, 254, 56}}
	for ramp, minutes := range known {
		for i, name := range []string{"load-average", "paper", "profile"} {
			result := studytest.Run(t, Study{}, rule(name), simcore.Params{"ramp": simcore.Float(ramp), "margin": simcore.Float(0)})
			studytest.Expect(t, result, 0.005, map[string]float64{"makespan": 60 * minutes[i]})
		}
	}
}

func TestThePapersRuleCountsEachJobMoreThanOnce(t *testing.T) {
	flat := func(memory float64) simcore.Params {
		return simcore.Params{"ramp": simcore.Float(0), "jobs": simcore.Int(6), "job_memory": simcore.Float(memory)}
	}
	studytest.Expect(t, studytest.Run(t, Study{}, rule("paper"), flat(300)), 1e-9, map[string]float64{"makespan": 125 * 60})
	studytest.Expect(t, studytest.Run(t, Study{}, rule("profile"), flat(300)), 1e-9,
		map[string]float64{"makespan": 62 * 60, "pages_swapped": 0})
	studytest.Expect(t, studytest.Run(t, Study{}, rule("paper"), flat(410)), 0,
		map[string]float64{"never_started_count": 6, "incomplete": 1, "mean_wait": math.NaN()})
}

// Two flat jobs of 200 MB make m5 = 800 MB. That is below the host's 811 MB, but above the 611 MB that the first leaves free.
func TestM6AsTotalMemoryCountsARunningJobTwiceAndNotThrice(t *testing.T) {
	two := simcore.Params{"ramp": simcore.Float(0), "jobs": simcore.Int(2), "job_memory": simcore.Float(200)}
	studytest.Expect(t, studytest.Run(t, Study{}, rule("paper"), two), 1e-9, map[string]float64{"makespan": 1260 + 1200})
	total := simcore.Params{"m6": simcore.Text("total")}
	studytest.Expect(t, studytest.Run(t, Study{}, rule("paper"), two, total), 1e-9, map[string]float64{"makespan": 1200})
}

// Three flat jobs want 1,800 MB of 900, so the slowdown is 1 + 20 × 0.5 and 10 of every 11 seconds go to paging.
func TestSwapRateIsTakenOverItsWindow(t *testing.T) {
	flat := simcore.Params{"ramp": simcore.Float(0), "memory": simcore.Float(900)}
	const end = 1800 * 11
	for _, c := range []struct{ from, until, want float64 }{{0, 120, 10.0 / 11}, {120, 300, 10.0 / 11}, {end - 50, end + 50, 5.0 / 11}} {
		window := simcore.Params{"rate_from": simcore.Float(c.from), "rate_until": simcore.Float(c.until)}
		result := studytest.Run(t, Study{}, rule("load-average"), flat, window)
		studytest.Expect(t, result, 1e-9, map[string]float64{"swap_rate": 6400 * c.want})
	}
	if _, err := studytest.Prepare(t, Study{}, simcore.Params{"rate_from": simcore.Float(10)}); err == nil {
		t.Error("a window with no end is accepted")
	}
}

func TestACancelledRunStopsWithinAPassOverTheQueue(t *testing.T) {
	batch := func(jobs int, memory float64) simcore.Params {
		return simcore.Params{
			"workload": simcore.Text("mixed"), "jobs": simcore.Int(jobs), "slots": simcore.Int(10_000), "overtakes": simcore.Int(10_000),
			"memory": simcore.Float(memory), "poll_interval": simcore.Float(1e7),
		}
	}
	// All 30 start in one pass, and the n-th is checked against n forecasts.
	canceltest.StopsAnywhere(t, Study{}, batch(30, 1e9), 30*30/2)
	largest := batch(10_000, 811)
	largest["hosts"] = simcore.Int(1000)
	canceltest.Stops(t, Study{}, largest, 1000)
}

func TestHostsSwapAndNewJobs(t *testing.T) {
	threeHosts := studytest.Run(t, Study{}, simcore.Params{"hosts": simcore.Int(3)})
	studytest.Expect(t, threeHosts, 1e-9, map[string]float64{"makespan": 1200, "peak_demand": 600})
	littleSwap := studytest.Run(t, Study{}, rule("load-average"), simcore.Params{"swap": simcore.Float(500)})
	studytest.Expect(t, littleSwap, 0, map[string]float64{"killed_count": 1, "incomplete": 1})
	unknown := simcore.Params{"new_jobs": simcore.Float(1)}
	studytest.Expect(t, studytest.Run(t, Study{}, rule("paper"), unknown), 1e-9, map[string]float64{"peak_demand": 1800})
	studytest.Expect(t, studytest.Run(t, Study{}, rule("profile"), unknown), 1e-9, map[string]float64{"peak_demand": 600})
}

func mixedJobs(seed uint64, count int, actual func(admission.Profile) admission.Profile) []*job {
	rng := rand.New(rand.NewPCG(seed, 0))
	w := workload{peak: 600, cpu: 300}
	jobs := make([]*job, count)
	for i := range jobs {
		jobs[i] = &job{Waiting: admission.Waiting{History: w.mixed(rng)}}
		jobs[i].actual = actual(jobs[i].History)
	}
	return jobs
}

var testHardware = hardware{cores: 2, memory: 811, swap: 1e6, penalty: 20, pagingRate: 1}

// byTicks is the host's naive twin for jobs that start together: it gives each the same small CPU time again and again.
func byTicks(h hardware, jobs []*job) (makespan, stalled float64) {
	const tick = 0.02
	left := slices.Clone(jobs)
	for cpu := tick / 2; len(left) > 0; cpu += tick {
		var demand float64
		for _, j := range left {
			demand += j.actual.At(cpu)
		}
		unslowed := tick * max(1, float64(len(left))/float64(h.cores))
		makespan += unslowed * h.slowdown(demand)
		stalled += unslowed * (h.slowdown(demand) - 1)
		left = slices.DeleteFunc(left, func(j *job) bool { return cpu+tick > j.actual.Length() })
	}
	return makespan, stalled
}

// agreesWithTicks holds the makespan and the paging time of three mixed jobs to within a share of the ticks' makespan.
func agreesWithTicks(t *testing.T, seed uint64, tolerance float64) {
	t.Helper()
	jobs := mixedJobs(seed, 3, func(p admission.Profile) admission.Profile { return p })
	h := &host{hardware: testHardware}
	for _, j := range jobs {
		h.start(j)
	}
	for len(h.running) > 0 {
		h.runUntil(t.Context(), h.now+180)
	}
	m := measure([]*host{h}, jobs)
	makespan, stalled := byTicks(testHardware, jobs)
	allowed := tolerance * makespan
	if math.Abs(m["makespan"]-makespan) > allowed || math.Abs(m["paging_time"]-stalled) > allowed {
		t.Errorf("seed %d: got %v; ticks end at %v with %v s of paging", seed, m, makespan, stalled)
	}
}

// The seeds are fixed because a rare batch is out by more. The error is that of the host's steps, and finer ticks leave it.
func TestAHostAgreesWithSmallTicks(t *testing.T) {
	for seed := range uint64(200) {
		agreesWithTicks(t, seed, 0.003)
	}
	// The worst of the seeds below 5,000, and the worst that is known. The package's overview states both.
	agreesWithTicks(t, 3655, 0.0034)
	agreesWithTicks(t, 0x1f8ce7, 0.0042)
}

func TestProfileNeverPagesWhileJobsStayWithinItsMargin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		margin := rapid.Float64Range(0, 0.3).Draw(t, "margin")
		jobs := mixedJobs(rapid.Uint64().Draw(t, "seed"), 12, func(history admission.Profile) admission.Profile {
			memory := math.Pow(1+margin, rapid.Float64Range(-1, 1).Draw(t, "memory"))
			time := math.Pow(1+margin, rapid.Float64Range(-1, 1).Draw(t, "time"))
			return scaled(history, memory, time)
		})
		s := scenario{hardware: testHardware, hosts: 1, pollInterval: 30, gate: admission.Gate{
			Rule: admission.ByProfile, Memory: 811, Slots: 3, Margin: margin, Overtakes: 2, InStep: rapid.Bool().Draw(t, "in step"),
		}}
		hosts, err := s.simulate(t.Context(), jobs, false)
		if m := measure(hosts, jobs); err != nil || m["peak_demand"] > 811+1e-6 || m["incomplete"] > 0 {
			t.Fatal(m, err)
		}
		for i, j := range jobs {
			overtaken := 0
			for _, later := range jobs[i:] {
				if later.start < j.start {
					overtaken++
				}
			}
			if overtaken > 2 {
				t.Fatalf("job %d was overtaken %d times", i, overtaken)
			}
		}
	})
}

func TestALogsJobHasTheHistoryOfItsLastRunOrItsRequest(t *testing.T) {
	log, err := joblog.Read(simcore.Params{"trace": studytest.Log(t, `; MaxProcs: 1
1    0 0 100 1 -1  500 1 900 1000 1 1 -1 1 -1 -1 -1 -1
2   50 0 150 1 -1  750 1 900 1000 1 1 -1 1 -1 -1 -1 -1
3  180 0 200 1 -1 1000 1 900 1000 1 1 -1 1 -1 -1 -1 -1
4  900 0 300 1 -1  100 1 900  250 1 2 -1 2 -1 -1 -1 -1
`)}, workloads.CleanOptions{}, new(simcore.Shared))
	if err != nil {
		t.Fatal(err)
	}
	// The peak and the predicted peak, by runtime. Job 3 goes by job 1, because job 2 was still running.
	want, got := map[float64][2]float64{100: {300, 600}, 150: {450, 600}, 200: {600, 300}, 300: {60, 150}}, map[float64][2]float64{}
	for seed := range uint64(40) {
		jobs, _ := (&workload{count: 1, peak: 600}).fromLog(t.Context(), log, rand.New(rand.NewPCG(seed, 0)))
		j := jobs[0]
		got[j.actual.Length()] = [2]float64{j.actual.Peak(), j.History.Peak()}
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestResultsArePinned(t *testing.T) {
	mixed := simcore.Params{"workload": simcore.Text("mixed"), "noise": simcore.Float(0.4)}
	studytest.Expect(t, studytest.Run(t, Study{}, mixed), 1e-6, map[string]float64{"makespan": 28351.7779, "pages_swapped": 68365583.6})
	traced := simcore.Params{"workload": simcore.Text("trace"), "admission": simcore.Text("paper")}
	studytest.Expect(t, studytest.Run(t, Study{}, traced), 1e-6, map[string]float64{"mean_wait": 13297.5})
}
