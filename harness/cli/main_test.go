package cli_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gridsweep/gridsweep/harness/cli"
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/studies"
	"github.com/gridsweep/gridsweep/workloads/datatest"
)

// TestMain puts this binary on the PATH as gridsweep, so tests start and kill real processes.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"gridsweep": func() { cli.Main(testStudies()...) }})
}

func testStudies() []simcore.Study { return append(studies.Builtin(), probe{}) }

// concurrentScripts are those that run under -short, and so under the race detector. The others sweep and draw in the same ways.
var concurrentScripts = []string{"admit", "command", "failed_runs", "failures", "figures", "live", "merge", "precision", "program", "resume", "search"}

func TestScripts(t *testing.T) {
	// A script that is being read must not depend on the folder that another has for its call.
	dir, err := filepath.Abs("testdata/script")
	if err != nil {
		t.Fatal(err)
	}
	scripts, _ := filepath.Glob(dir + "/*.txtar") // With none, testscript fails.
	if testing.Short() {
		scripts = nil
		for _, name := range concurrentScripts {
			scripts = append(scripts, filepath.Join(dir, name+".txtar"))
		}
	}
	testscript.Run(t, testscript.Params{
		Files: scripts, RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// [exits N] call ARGS... is exec gridsweep in this process.
			"call":  func(ts *testscript.TestScript, _ bool, args []string) { call(ts, "0", args) },
			"exits": func(ts *testscript.TestScript, _ bool, args []string) { call(ts, args[0], args[2:]) },
			// status N PROGRAM ARGS... is exec for a program that must exit with that status.
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				if got := exitStatus(ts.Exec(args[1], args[2:]...)); strconv.Itoa(got) != args[0] {
					ts.Fatalf("exit status %d, want %s", got, args[0])
				}
			},
		},
	})
}

// calling lets one script at a time have the process's folder and environment. No other test runs beside the scripts.
var calling sync.Mutex

// call runs a command that must end with that status. It has no standard input, and of the script's environment
// only the probe's settings.
func call(ts *testscript.TestScript, status string, args []string) {
	calling.Lock()
	defer calling.Unlock()
	home, err := os.Getwd()
	ts.Check(err)
	ts.Check(os.Chdir(ts.MkAbs(".")))
	defer func() { ts.Check(os.Chdir(home)) }()
	for _, name := range []string{"PROBE_GROWN", "PROBE_PANIC", "PROBE_PAUSE"} {
		ts.Check(os.Setenv(name, ts.Getenv(name)))
		defer os.Unsetenv(name)
	}
	got := cli.Execute(context.Background(), testStudies(), args, strings.NewReader(""), ts.Stdout(), ts.Stderr())
	if strconv.Itoa(got) != status {
		ts.Fatalf("exit status %d, want %s", got, status)
	}
}

func exitStatus(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	if err != nil {
		return -1
	}
	return 0
}

// probe is a study that misbehaves on request. The environment steers it, so that run ids stay the same.
type probe struct{}

func (probe) Describe() simcore.Description {
	d := simcore.Description{
		Name: "probe", Version: "1", Doc: "Uniform noise around a level.",
		Params: []simcore.Param{
			{Name: "level", Kind: simcore.KindFloat, Default: simcore.Float(1)},
			{Name: "noise", Kind: simcore.KindFloat, Default: simcore.Float(1)},
			{Name: "label", Kind: simcore.KindText, Default: simcore.Text("plain")},
		},
		Metrics: []simcore.Metric{{Name: "height", Weight: "draws"}},
		Records: []simcore.Record{{Name: "draws", Columns: []simcore.Column{{Name: "x", Kind: simcore.KindFloat}}}},
	}
	if os.Getenv("PROBE_GROWN") != "" {
		d.Version = "2"
		d.Params = append(d.Params, simcore.Param{Name: "tilt", Kind: simcore.KindInt, Default: simcore.Int(0)})
		d.Metrics = append(d.Metrics, simcore.Metric{Name: "width"})
	}
	return d
}

func (p probe) Prepare(_ context.Context, params simcore.Params, _ *simcore.Shared) (simcore.Model, error) {
	level, noise := params["level"].Float(), params["noise"].Float()
	pause, _ := time.ParseDuration(os.Getenv("PROBE_PAUSE"))
	if stall := os.Getenv("PROBE_STALL"); stall != "" {
		// The file tells a test that Prepare has begun.
		_ = os.WriteFile(stall, nil, 0o666)
		time.Sleep(time.Hour)
	}
	run := func(_ context.Context, replication simcore.Replication) (result simcore.Result, _ error) {
		time.Sleep(pause)
		if os.Getenv("PROBE_PANIC") == params["level"].String() {
			panic("the probe broke")
		}
		rng, tally, rows := replication.Stream("noise"), simcore.NewTally(0, 40, 40), simcore.NewRows(p.Describe().Records[0], 40)
		for i := range 40 {
			x := level + noise*(rng.Float64()-0.5)
			tally.Observe(float64(i), x)
			rows.Append(simcore.Float(x))
		}
		result.AddSeries("height", tally)
		result.Records = map[string]*simcore.Rows{"draws": rows}
		if os.Getenv("PROBE_GROWN") != "" {
			result.Metrics["width"] = 2
		}
		return result, nil
	}
	return simcore.Model{Run: run, Deterministic: noise == 0}, nil
}

// A project is a folder in which a test runs gridsweep.
type project struct {
	*testing.T
	dir string
	env []string
	// program is what is run, and user by whom, if not by this process's.
	program string
	user    *syscall.Credential
}

// program is the test binary under the name gridsweep, unless make has given the build that it distributes.
func program() string { return cmp.Or(os.Getenv("GRIDSWEEP_DIST"), "gridsweep") }

func newProject(t *testing.T, files map[string]string) *project {
	t.Helper()
	p := &project{T: t, dir: t.TempDir(), program: program()}
	for name, content := range files {
		if err := os.WriteFile(p.dir+"/"+name, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return p
}

func (p *project) command(args ...string) *exec.Cmd {
	command := exec.Command(p.program, args...)
	command.SysProcAttr = &syscall.SysProcAttr{Credential: p.user}
	command.Dir, command.Env = p.dir, append(os.Environ(), p.env...)
	return command
}

// run returns the standard output of a command that must succeed.
func (p *project) run(args ...string) string {
	p.Helper()
	var stderr bytes.Buffer
	command := p.command(args...)
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		p.Fatalf("gridsweep %q: %v\n%s", args, err, &stderr)
	}
	return string(stdout)
}

// number returns the one cell of a query's result.
func (p *project) number(query string) float64 {
	p.Helper()
	var rows []struct{ N float64 }
	var stdout, stderr bytes.Buffer
	args := []string{"sql", "-w", filepath.Join(p.dir, "warehouse"), "--format", "json", "select (" + query + ") as n"}
	status := cli.Execute(context.WithoutCancel(p.Context()), testStudies(), args, nil, &stdout, &stderr)
	if err := json.Unmarshal(stdout.Bytes(), &rows); err != nil || status != 0 {
		p.Fatalf("%s: %v\n%s", query, err, &stderr)
	}
	return rows[0].N
}

func TestARealLogGoesFromSpecToSQL(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"kth.toml": "study = 'replay'\nrecord = ['jobs']\n[sweep]\npolicy = ['fcfs', 'easy']\n"})
	p.run("run", "kth.toml", "--no-plots", "--set", "trace="+datatest.Path(t, "swf/KTH-SP2-1996-2.swf.gz"))
	for _, policy := range []string{"fcfs", "easy"} {
		expected := datatest.Path(t, "expected/KTH-SP2-1996-2."+policy+".csv.gz")
		same := p.number("select count(*) from jobs join kth using (run_id) join '" + expected + "' using (job_id, start) where policy = '" + policy + "'")
		if same != 28_481 {
			t.Errorf("%s: %v start times are as expected, want all 28481", policy, same)
		}
	}
}
