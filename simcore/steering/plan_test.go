package steering

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/canceltest"
	"github.com/gridsweep/gridsweep/simcore/internal/studytest"
)

func plan(tasks ...table) simcore.Value { return simcore.Data(tasks) }

// A runs at a third of full speed, B at full speed and C at half. A move is decided at 60 s and takes 26.
func TestAPlanIsSteeredAndRecoveredAsOne(t *testing.T) {
	onA, longOnB := table{"site": "A"}, table{"site": "B", "work": 1000}
	failing := simcore.Params{
		"plan": plan(onA, table{"site": "B", "work": 400}), "strategy": simcore.Text(stay), "failure_time": simcore.Float(95),
	}
	oneSlotAtB := sites(table{"name": "A"}, table{"name": "B", "slots": 1}, table{"name": "C", "load": 0.5})
	for name, c := range map[string]struct {
		params     simcore.Params
		steer      string
		completion float64
		visits     string
	}{
		"all slow tasks move": {simcore.Params{"plan": plan(onA, onA)}, "plan", 369, "1A moved, 2A moved, 1B finished, 2B finished"},
		"a move that does not end the job sooner is not made": {
			simcore.Params{"plan": plan(onA, longOnB)}, "plan", 1000, "1A finished, 2B finished",
		},
		"a task on its own makes it": {
			simcore.Params{"plan": plan(onA, longOnB)}, "task", 1000, "1A moved, 1B finished, 2B finished",
		},
		"only the task that holds the job up moves": {
			simcore.Params{"plan": plan(onA, table{"site": "A", "work": 1000})}, "plan", 60 + 26 + 1000,
			"2A moved, 1A finished, 2B finished",
		},
		"two tasks are not promised one slot": {
			simcore.Params{"plan": plan(onA, onA), "sites": oneSlotAtB}, "plan", 60 + 26 + 1.5*283,
			"1A moved, 2A moved, 1B finished, 2C finished",
		},
		"a failure submits the whole job again": {failing, "plan", 100 + 26 + 400, "1A failed, 2B recalled, 1B finished, 2B finished"},
		"or only the task that it lost":         {failing, "task", 100 + 26 + 283, "1A failed, 2B finished, 1B finished"},
	} {
		t.Run(name, func(t *testing.T) {
			result := studytest.Run(t, Study{}, c.params, simcore.Params{"steer": simcore.Text(c.steer)})
			studytest.Expect(t, result, 1e-9, map[string]float64{"completion": c.completion, "job_count": 1})
			rows := result.Records["visits"]
			var visits []string
			for i, number := range studytest.Numbers(rows, "task_number") {
				visits = append(visits, fmt.Sprint(number, studytest.Texts(rows, "site")[i], " ", studytest.Texts(rows, "outcome")[i]))
			}
			if got := strings.Join(visits, ", "); got != c.visits {
				t.Errorf("the visits are %s, want %s", got, c.visits)
			}
		})
	}
}

// Four jobs of 100, 200, 400 and 800 s come at once to one slot. The last two are in the higher queue, so the order is 3, 4, 1, 2.
func TestTheQueueEstimateCountsOnlyTasksThatOutrank(t *testing.T) {
	params := simcore.Params{
		"sites": sites(table{"name": "A", "slots": 1, "load": 0}), "input_size": simcore.Float(0), "jobs": simcore.Int(4),
		"estimator": simcore.Text("exact"), "queue_estimator": simcore.Text("sum"), "queue_priorities": simcore.Data([]int{1}),
		"trace": studytest.Log(t, `; MaxProcs: 1
1 0 0 100 1 -1 -1 -1 900 -1 1 7 -1 -1 2 -1 -1 -1
2 0 0 200 1 -1 -1 -1 900 -1 1 7 -1 -1 2 -1 -1 -1
3 0 0 400 1 -1 -1 -1 900 -1 1 7 -1 -1 1 -1 -1 -1
4 0 0 800 1 -1 -1 -1 900 -1 1 7 -1 -1 1 -1 -1 -1
`),
	}
	for byPriority, want := range map[bool][]float64{true: {0, 400, 0, 100}, false: {300, 700, 0, 100}} {
		result := studytest.Run(t, Study{}, params, simcore.Params{"estimate_by_priority": simcore.Bool(byPriority)})
		visits := result.Records["visits"]
		if got := studytest.Numbers(visits, "start"); !slices.Equal(got, []float64{0, 400, 1200, 1300}) {
			t.Errorf("the jobs start at %v", got)
		}
		if got := studytest.Numbers(visits, "predicted_wait"); !slices.Equal(got, want) {
			t.Errorf("by priority %v: the expected waits are %v, want %v", byPriority, got, want)
		}
		if byPriority {
			studytest.Expect(t, result, 1e-12, map[string]float64{"wait_accuracy": (1 + 1 + 60.0/1200 + 100.0/1300) / 4})
		}
	}
}

func TestABadPlanOrPriorityIsRefusedByName(t *testing.T) {
	for want, params := range map[string]simcore.Params{
		`plan: task 1 is at "D"`:                          {"plan": plan(table{"site": "D"})},
		"plan: the work of task 1":                        {"plan": plan(table{"site": "A", "work": 0})},
		"plan: there must be from 1":                      {"plan": simcore.Data([]table{})},
		"queue_priorities: queue 1 is negative or listed": {"workload": simcore.Text("trace"), "queue_priorities": simcore.Data([]int{1, 1})},
	} {
		_, err := studytest.Prepare(t, Study{}, params)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestACancelledRunStopsWhereverItIs(t *testing.T) {
	const jobs = 20
	canceltest.StopsAnywhere(t, Study{}, simcore.Params{
		"workload": simcore.Text("trace"), "jobs": simcore.Int(jobs), "max_tasks": simcore.Int(3),
		"poll_interval": simcore.Float(1000), "failure_interval": simcore.Float(50_000),
	}, 10*jobs)
}

func TestWhatAWorkloadDoesNotReadIsListedAsIgnored(t *testing.T) {
	set := simcore.Params{"plan": plan(table{"site": "A"}), "jobs": simcore.Int(5)}
	for workload, want := range map[string]string{"paper": "jobs", "trace": "plan"} {
		model, err := studytest.Prepare(t, Study{}, set, simcore.Params{"workload": simcore.Text(workload)})
		if err != nil || len(model.Ignored) != 1 || model.Ignored[0].Param != want {
			t.Errorf("%s ignores %v, %v; want %s", workload, model.Ignored, err, want)
		}
	}
}
