package steering

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/studytest"
)

type table = map[string]any

func sites(tables ...table) simcore.Value { return simcore.Data(tables) }

func TestThePapersJob(t *testing.T) {
	text, float := simcore.Text, simcore.Float
	for name, c := range map[string]struct {
		params     simcore.Params
		completion float64
		visited    string
	}{
		"alone it takes 283 s":              {simcore.Params{"load": float(0)}, 283, "A"},
		"left under load it crawls":         {simcore.Params{"strategy": text(stay)}, 3 * 283, "A"},
		"moved it ends at 369 s":            {nil, 60 + 26 + 283, "AB"},
		"a checkpoint keeps its progress":   {simcore.Params{"strategy": text(checkpoint)}, 60 + 31 + 263, "AB"},
		"a decision waits for a poll":       {simcore.Params{"poll_interval": float(45)}, 90 + 26 + 283, "AB"},
		"a late decision is to stay":        {simcore.Params{"decision_time": float(600)}, 3 * 283, "A"},
		"a large input is not worth moving": {simcore.Params{"input_size": float(5000)}, 3 * 283, "A"},
		"cheap takes the slower site":       {simcore.Params{"objective": text("cheap")}, 60 + 26 + 2*283, "AC"},
		"a failure is found at a poll":      {simcore.Params{"strategy": text(stay), "failure_time": float(95)}, 100 + 26 + 283, "AB"},
		"a failure keeps the last poll's":   {simcore.Params{"strategy": text(checkpoint), "failure_time": float(35)}, 40 + 31 + 273, "AB"},
		"the only site is waited for": {
			simcore.Params{"sites": sites(table{"name": "A"}), "failure_time": float(5), "repair_time": float(100)},
			110 + 26 + 3*283, "AA",
		},
		"a site without the quota is passed": {
			simcore.Params{"sites": sites(table{"name": "A"}, table{"name": "B", "quota": 0.05}, table{"name": "C", "load": 0.5})},
			60 + 26 + 1.5*283, "AC",
		},
		"a thin link is passed": {
			simcore.Params{"sites": sites(table{"name": "A"}, table{"name": "B", "bandwidth": 1}, table{"name": "C", "load": 0.5})},
			60 + 26 + 1.5*283, "AC",
		},
		"no quota anywhere strands it": {simcore.Params{"sites": sites(table{"name": "A", "quota": 0.01})}, math.NaN(), "A"},
		"the horizon stops it":         {simcore.Params{"horizon": float(100)}, math.NaN(), "AB"},
	} {
		t.Run(name, func(t *testing.T) {
			result := studytest.Run(t, Study{}, c.params)
			studytest.Expect(t, result, 1e-9, map[string]float64{"completion": c.completion})
			if stopped := result.Metrics["stopped"] == 1; stopped != math.IsNaN(c.completion) {
				t.Errorf("stopped is %v", stopped)
			}
			if got := strings.Join(studytest.Texts(result.Records["visits"], "site"), ""); got != c.visited {
				t.Errorf("it visited %s, want %s", got, c.visited)
			}
		})
	}
}

func TestLostWorkIsPaidFor(t *testing.T) {
	studytest.Expect(t, studytest.Run(t, Study{}), 1e-9,
		map[string]float64{"cost": (20*2 + 283*3) / 3600.0, "lost_work": 20 / 303.0, "moves": 1})
}

// taskIDs gives a job's first task the job's id, and each further one a fraction more.
func taskIDs(visits *simcore.Rows) []float64 {
	ids := slices.Clone(studytest.Numbers(visits, "job_id"))
	for i, number := range studytest.Numbers(visits, "task_number") {
		if number > 1 {
			ids[i] += number / 10
		}
	}
	return ids
}

func TestAWorkloadKeepsItsBooks(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		const quota, slots = 5.0, 2
		pick := func(words ...string) simcore.Value { return simcore.Text(rapid.SampledFrom(words).Draw(rt, "choice")) }
		params := simcore.Params{
			"workload": simcore.Text("trace"), "jobs": simcore.Int(rapid.IntRange(1, 40).Draw(rt, "jobs")),
			"strategy": pick(stay, restart, checkpoint), "objective": pick("fast", "cheap"), "estimator": pick("requested", "gae", "exact"),
			"sites": sites(
				table{"name": "A", "slots": slots},
				table{"name": "B", "slots": slots, "quota": quota, "price": 0.5},
				table{"name": "C", "slots": slots, "load": 1},
			),
			"poll_interval": simcore.Float(600), "load_spell": simcore.Float(3000),
			"failure_interval": simcore.Float(rapid.Float64Range(1e5, 1e6).Draw(rt, "failure interval")),
			"max_tasks":        simcore.Int(rapid.IntRange(1, 3).Draw(rt, "tasks")), "steer": pick("plan", "task"),
			"queue_estimator": pick("replay", "sum"), "queue_priorities": simcore.Data([]int{rapid.IntRange(0, 3).Draw(rt, "queue")}),
		}
		result := studytest.Run(t, Study{}, params)
		visits := result.Records["visits"]
		site, outcome := studytest.Texts(visits, "site"), studytest.Texts(visits, "outcome")
		id, sent, start := taskIDs(visits), studytest.Numbers(visits, "sent"), studytest.Numbers(visits, "start")
		finish, cpu := studytest.Numbers(visits, "finish"), studytest.Numbers(visits, "cpu_time")
		used, freeFrom, finished := map[string]float64{}, map[float64]float64{}, 0.0
		for i := range site {
			if sent[i] < freeFrom[id[i]] || start[i] < sent[i]+26 || cpu[i] > finish[i]-start[i]+1e-6 {
				rt.Fatalf("job %v is at two sites, starts without its input, or is faster than a CPU", id[i])
			}
			freeFrom[id[i]] = finish[i]
			if outcome[i] == "finished" {
				freeFrom[id[i]] = math.Inf(1)
			}
			if outcome[i] == "finished" && id[i] == math.Floor(id[i]) {
				finished++
			}
			used[site[i]] += cpu[i] / hour
			running := 0
			for j := range site {
				if site[j] == site[i] && start[j] <= start[i] && start[i] < finish[j] {
					running++
				}
			}
			if running > slots {
				rt.Fatalf("%s runs %d jobs at %v", site[i], running, start[i])
			}
		}
		m := result.Metrics
		charged := used["A"] + used["B"]/2 + used["C"]
		if used["B"] > quota+1e-6 || finished != m["job_count"] || m["stopped"] != 0 || math.Abs(charged-m["cost"]*finished) > 1e-6 {
			rt.Fatalf("%v jobs finished, using %v CPU-hours; the metrics are %v", finished, used, m)
		}
	})
}

func TestStrategiesMeetTheSameJobsAndWeather(t *testing.T) {
	params := simcore.Params{
		"workload": simcore.Text("trace"), "jobs": simcore.Int(50),
		"poll_interval": simcore.Float(120), "load_spell": simcore.Float(3000), "max_moves": simcore.Int(0),
	}
	finishes := func(strategy string) []float64 {
		result := studytest.Run(t, Study{}, params, simcore.Params{"strategy": simcore.Text(strategy)})
		return studytest.Numbers(result.Records["visits"], "finish")
	}
	if !slices.Equal(finishes(stay), finishes(restart)) {
		t.Error("with no moves allowed, restart differs from stay")
	}
}

func TestResultsArePinned(t *testing.T) {
	studytest.Expect(t, studytest.Run(t, Study{}, simcore.Params{
		"workload": simcore.Text("trace"), "jobs": simcore.Int(200), "strategy": simcore.Text(checkpoint),
		"poll_interval": simcore.Float(120), "load_spell": simcore.Float(7200), "failure_interval": simcore.Float(86_400),
	}), 1e-6, map[string]float64{"completion": 4298.91227, "cost": 2.51448799, "moves": 0.325, "recoveries": 0.035})
}
