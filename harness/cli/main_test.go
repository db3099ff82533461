package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"strconv"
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
	testscript.Main(m, map[string]func(){"gridsweep": func() { cli.Main(append(studies.Builtin(), probe{})...) }})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// status N PROGRAM ARGS... is exec for a program that must exit with that status.
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				if got := exitStatus(ts.Exec(args[1], args[2:]...)); strconv.Itoa(got) != args[0] {
					ts.Fatalf("exit status %d, want %s", got, args[0])
				}
			},
		},
	})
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
		if result.Records = map[string]*simcore.Rows{"draws": rows}; os.Getenv("PROBE_GROWN") != "" {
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
}

func newProject(t *testing.T, files map[string]string) *project {
	t.Helper()
	p := &project{T: t, dir: t.TempDir()}
	for name, content := range files {
		if err := os.WriteFile(p.dir+"/"+name, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return p
}

func (p *project) command(args ...string) *exec.Cmd {
	command := exec.Command("gridsweep", args...)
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
	if err := json.Unmarshal([]byte(p.run("sql", "--format", "json", "select ("+query+") as n")), &rows); err != nil {
		p.Fatal(err)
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
