package outside

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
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

func TestAFaultyProgramFailsItsRunWithTheReason(t *testing.T) {
	const greeted = "read l; echo {}; read l; "
	for want, script := range map[string]string{
		"mine failed: exit status 3: out of cheese":      greeted + "echo out of cheese >&2; exit 3",
		"mine failed: it exited before the run was over": "read l",
		"mine failed: no answer within 50ms":             "exec sleep 60",
		`answered "hello", which is no JSON object`:      "read l; echo hello; read l",
		`unknown key "strat"`:                            greeted + `echo '{"strat": [0]}'; read l`,
		"cannot be a JSON string":                        greeted + `echo '{"start": ["0"]}'; read l`,
		"started job 0, which is not waiting":            greeted + `echo '{"start": [0, 0]}'; read l`,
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
	f.Fuzz(func(t *testing.T, line string) {
		if decodeAnswer([]byte(line), new(decision)) == nil && !json.Valid([]byte(strings.TrimSpace(line))) {
			t.Errorf("%q passed for JSON", line)
		}
	})
}
