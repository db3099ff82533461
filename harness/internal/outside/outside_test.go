package outside

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/command"
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/replay"
)

// replayed runs 300 generated jobs. The policy "mine" is the command.
func replayed(ctx context.Context, config command.Config, given simcore.Params) (simcore.Result, error) {
	study := Programs{{Name: "mine", Config: config}}.AddTo(replay.Study{}, []simcore.Param{{Name: "alpha", Kind: simcore.KindFloat}})
	params := simcore.Params{}
	for _, param := range study.Describe().Params {
		params[param.Name] = param.Default
	}
	params["trace"] = simcore.Text("synthetic")
	params["jobs"] = simcore.Int(300)
	maps.Copy(params, given)
	model, err := study.Prepare(ctx, params, new(simcore.Shared))
	if err != nil {
		return simcore.Result{}, err
	}
	return model.Run(ctx, simcore.Replication{Seed: 42, Records: []string{"jobs"}})
}

func python(t *testing.T, args ...string) command.Config {
	t.Helper()
	if _, err := exec.LookPath("python3"); err != nil && os.Getenv("CI") == "" {
		t.Skip("needs python3")
	}
	dir, err := filepath.Abs("../../../docs/examples/program")
	if err != nil {
		t.Fatal(err)
	}
	return command.Config{Argv: append([]string{"python3"}, args...), Dir: dir, Timeout: time.Minute}
}

// borrower leaves the order and the backfilling to gridsweep, and checks all that it is told.
const borrower = `
import json, sys
jobs, running, ended = {}, set(), 0
for line in sys.stdin:
    m = json.loads(line)
    if m["type"] == "begin":
        assert (m["seed"], m["params"]["alpha"], m["capacity"]["processors"]) == (42, 1.5, 128) and sys.argv[1] == "1.5"
        print('{"queue": true, "running": true}', flush=True)
        continue
    ended += len(m["finished"])
    if m["type"] == "pass":
        jobs.update((job["id"], job) for job in m["arrived"])
        running = (running | set(m["backfilled"])) - {job["id"] for job in m["finished"]}
        assert running == {job["id"] for job in m["running"]}
        queue, free, start = m["queue"], m["free"]["processors"], []
        while queue and jobs[queue[0]]["processors"] <= free:
            free -= jobs[queue[0]]["processors"]
            start.append(queue.pop(0))
        running |= set(start)
        print(json.dumps({"start": start, "backfill": queue}), flush=True)
assert ended == 300
`

func TestProgramsEqualTheBuiltInEASYJobForJob(t *testing.T) {
	for order, config := range map[string]command.Config{"arrival": python(t, "easy.py"), "wfp": python(t, "-c", borrower, "{alpha}")} {
		var starts [2][]float64
		for i, policy := range []string{"easy", "mine"} {
			params := simcore.Params{"policy": simcore.Text(policy), "order": simcore.Text(order), "alpha": simcore.Float(1.5)}
			result, err := replayed(t.Context(), config, params)
			if err != nil {
				t.Fatal(err)
			}
			starts[i] = result.Records["jobs"].Numbers(2)
		}
		if !slices.Equal(starts[0], starts[1]) {
			t.Errorf("by %s the program starts jobs at %v, and easy at %v", order, starts[1], starts[0])
		}
	}
}

// headFirst is FCFS on any machine: it starts the head of the queue if that fits, and asks again.
const headFirst = `
import json, sys
for line in sys.stdin:
    m = json.loads(line)
    if m["type"] == "begin":
        print('{"queue": true, "fits": true}', flush=True)
    elif m["type"] == "pass":
        print(json.dumps({"start": [id for id in m["queue"][:1] if id in m["fits"]], "again": True}), flush=True)
`

func TestOnNodesAProgramCanAskWhatFits(t *testing.T) {
	var starts [2][]float64
	for i, policy := range []string{"fcfs", "mine"} {
		result, err := replayed(t.Context(), python(t, "-c", headFirst), simcore.Params{
			"policy": simcore.Text(policy), "nodes": simcore.Data([]map[string]any{{"name": "n", "count": 8, "cores": 16}}),
			"partitions": simcore.Data([]map[string]any{{"name": "whole", "nodes": []string{"n"}, "exclusive": true}}),
		})
		if err != nil {
			t.Fatal(err)
		}
		starts[i] = result.Records["jobs"].Numbers(2)
	}
	if !slices.Equal(starts[0], starts[1]) {
		t.Errorf("the program starts jobs at %v, and fcfs at %v", starts[1], starts[0])
	}
}

func shell(t *testing.T, script string, timeout time.Duration) command.Config {
	t.Helper()
	return command.Config{Argv: []string{"sh", "-c", script}, Dir: t.TempDir(), Timeout: timeout}
}

// finishing is a script that starts the first job that fits, again and again, and answers the end with a report.
func finishing(report string) string {
	return `read l; echo '{"fits": true, "skip": true, "metrics": true}'
		while read l; do
			case $l in *'"end","fin'*) echo '` + report + `'; exit;; esac
			l=${l##*'"fits":['}
			echo "{\"start\": [${l%%[],]*}], \"again\": true}"
		done`
}

func TestAFaultyProgramFailsItsRunWithTheReason(t *testing.T) {
	const greeted = "read l; echo {}; read l; "
	for want, script := range map[string]string{
		"mine failed: exit status 3: out of cheese":      greeted + "echo out of cheese >&2; exit 3",
		"mine failed: it exited before the run was over": "read l",
		"failed: no answer within 50ms":                  "while :; do printf x; sleep 0.005; done",
		"mine failed: no answer within 50ms":             "exec sleep 60",
		`answered "hello", which is no JSON object`:      "read l; echo hello; read l",
		`unknown key "strat"`:                            greeted + `echo '{"strat": [0]}'; read l`,
		"cannot be a JSON string":                        greeted + `echo '{"start": ["0"]}'; read l`,
		"started job 0, which is not waiting":            greeted + `echo '{"start": [0, 0]}'; read l`,
		`reported the metric "passes", which the spec`:   finishing(`{"metrics": {"passes": 1}}`),
		"it owed its metrics, and answered":              finishing(`{"metrics": {"passes": "many"}}`),
		"left 300 jobs waiting":                          "while read l; do echo {}; done",
		"which does not fit": "read l; echo {}; for i in $(seq 99); do read l; echo {}; done; " +
			`read l; echo "{\"start\": [$(seq -s, 0 90)]}"; read l`,
	} {
		timeout := time.Minute
		if strings.Contains(want, "no answer") {
			timeout = 50 * time.Millisecond
		}
		_, err := replayed(t.Context(), shell(t, script, timeout), simcore.Params{"policy": simcore.Text("mine")})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestACancelledRunDoesNotWaitForItsProgram(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(300*time.Millisecond, cancel)
	_, err := replayed(ctx, shell(t, "sleep 3600", time.Hour), simcore.Params{"policy": simcore.Text("mine")})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func FuzzDecodeAnswer(f *testing.F) {
	f.Add(`{"start": [1, 2], "backfill": [3], "wake": 1e3}`)
	f.Add(`{} {}`)
	for _, list := range []string{"", "7", "1, 2,3", "1,", "01", "+1", "1.0", "-0", `1],"start":[2`, "99999999999999999999"} {
		f.Add(`{"start":[` + list + "]}")
	}
	f.Fuzz(func(t *testing.T, line string) {
		if decodeAnswer([]byte(line), new(decision)) == nil && !json.Valid([]byte(strings.TrimSpace(line))) {
			t.Errorf("%q passed for JSON", line)
		}
		var quick, slow decision
		if quick.readStarts([]byte(line)) && (json.Unmarshal([]byte(line), &slow) != nil || !reflect.DeepEqual(quick, slow)) {
			t.Errorf("%q was read as %v, and by encoding/json as %v", line, quick, slow)
		}
	})
}

// shortestRemaining pre-empts as the built-in policy does under the priority -remaining.
const shortestRemaining = `
import json, sys
jobs = {}
for line in sys.stdin:
    m = json.loads(line)
    if m["type"] == "begin":
        print('{"running": true}', flush=True)
        continue
    for job in m["finished"]:
        del jobs[job["id"]]
    if m["type"] == "pass":
        jobs.update((job["id"], dict(job, remaining=job["predicted"])) for job in m["arrived"])
        running = {job["id"] for job in m["running"]}
        for job in m["running"]:
            jobs[job["id"]]["remaining"] = job["remaining"]
        left, chosen = 128, set()
        for job in sorted(jobs.values(), key=lambda job: (job["remaining"], job["id"])):
            if job["processors"] <= left:
                left -= job["processors"]
                chosen.add(job["id"])
        print(json.dumps({"stop": sorted(running - chosen), "start": sorted(chosen - running)}), flush=True)
assert not jobs
`

func TestAProgramStopsJobsAsTheBuiltInPolicyDoes(t *testing.T) {
	config, cost := python(t, "-c", shortestRemaining), simcore.Float(60)
	got, gotErr := replayed(t.Context(), config, simcore.Params{"policy": simcore.Text("mine"), "restart_cost": cost})
	want, wantErr := replayed(t.Context(), config,
		simcore.Params{"policy": simcore.Text("preemptive"), "priority": simcore.Text("-remaining"), "restart_cost": cost})
	if err := errors.Join(gotErr, wantErr); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"mean_turnaround", "preemption_count"} {
		if got.Metrics[name] != want.Metrics[name] || want.Metrics[name] == 0 {
			t.Errorf("%s is %v, want %v", name, got.Metrics[name], want.Metrics[name])
		}
	}
}

// restless routes, and at a site kills, resizes and moves some jobs. It checks that it is told of each job that comes and goes.
const restless = `
import json, sys
present, passes = set(), 0
for line in sys.stdin:
    m = json.loads(line)
    answer = {"queue": True, "running": True, "fits": True}
    if m["type"] == "route":
        answer = {"site": min(range(len(m["sites"])), key=lambda i: m["sites"][i]["jobs"])}
    if m["type"] == "pass":
        present = present - {job["id"] for job in m["finished"]} - set(m.get("withdrawn", [])) | {job["id"] for job in m["arrived"]}
        old = [job["id"] for job in m["running"] if job["attained"] > 0 and not m["queue"]][:1]
        assert present == set(m["queue"]) | {job["id"] for job in m["running"]}
        passes += 1
        answer = {"start": m["fits"][:1], "again": True}
        if old and m["finished"] and passes % 7 == 0:
            answer = {"kill": old, "start": old}
        if old and m["finished"] and passes % 7 == 1:
            answer = {"move": old}
            present -= set(old)
        if old and m["finished"] and passes % 7 == 2 and m["free"]["processors"] >= 9:
            answer = {"resize": [{"id": old[0], "processors": 9}], "start": old}
    if m["type"] != "end":
        print(json.dumps(answer), flush=True)
`

func TestAProgramRoutesResizesAndMovesOnAFailingGrid(t *testing.T) {
	config := python(t, "-c", restless)
	result, err := replayed(t.Context(), config, simcore.Params{
		"policy": simcore.Text("mine"), "routing": simcore.Text("mine"), "speedup": simcore.Text("linear"), "load": simcore.Float(0.6),
		"sites":     simcore.Data([]map[string]int{{"count": 2, "processors": 64}}),
		"node_mtbf": simcore.Float(2e6), "move_after": simcore.Float(600),
	})
	for _, name := range []string{"preemption_count", "resize_count", "move_count", "requeue_count"} {
		if err != nil || result.Metrics[name] == 0 {
			t.Fatalf("%s is %v: %v", name, result.Metrics[name], err)
		}
	}
}
