package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor"
	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/spec"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// counter is a study that counts its runs. Only the method "tuned" reads alpha, and the method "broken" fails.
type counter struct {
	version string
	runs    atomic.Int64
}

func (c *counter) Describe() simcore.Description {
	return simcore.Description{
		Name: "counter", Version: c.version, Metrics: []simcore.Metric{{Name: "one"}},
		Params: []simcore.Param{
			{Name: "method", Kind: simcore.KindText, Default: simcore.Text("tuned")},
			{Name: "alpha", Kind: simcore.KindInt, Default: simcore.Int(0)},
		},
	}
}

func (c *counter) Prepare(_ context.Context, params simcore.Params, _ *simcore.Shared) (simcore.Model, error) {
	method := params["method"].String()
	model := simcore.Model{Run: func(context.Context, simcore.Replication) (simcore.Result, error) {
		c.runs.Add(1)
		if method == "broken" {
			// A sweep of such runs lasts long enough to be stopped.
			time.Sleep(5 * time.Millisecond)
			return simcore.Result{}, errors.New("out of cheese")
		}
		return simcore.Result{Metrics: map[string]float64{"one": 1}}, nil
	}}
	if method != "tuned" {
		model.Ignored = []simcore.Ignored{{Param: "alpha"}}
	}
	return model, nil
}

// A transcript is a Listener, and a Meter, that keeps what it is told.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Say(line string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	fmt.Fprintln(&t.text, line)
}
func (t *transcript) Println(line string)      { t.Say(line) }
func (t *transcript) Follow(string, int) Meter { return t }
func (*transcript) Protect() func()            { return func() {} }
func (*transcript) Add(bool)                   {}
func (*transcript) Set(int, int, float64)      {}
func (*transcript) Resize(int)                 {}
func (*transcript) Stop() time.Duration        { return 0 }

// run takes a spec of the counter to its results. It returns how many runs it simulated, and what it said.
func run(t *testing.T, dir, version, text string) (runs int64, said string, err error) {
	t.Helper()
	warehouse, err := results.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	study, listener := &counter{version: version}, &transcript{}
	r := &Runner{Warehouse: warehouse, Studies: []simcore.Study{study}, Listener: listener}
	r.Stdin = strings.NewReader("name = 'c'\nstudy = 'counter'\n" + text)
	experiments, err := r.Build(t.Context(), []string{"-"}, spec.Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	request := executor.Request{Settings: sweep.Settings{Workers: 2, Embedded: true}, Sites: []sweep.Site{{Name: sweep.Local}}}
	err = r.Run(t.Context(), experiments, Options{Request: request})
	return study.runs.Load(), listener.text.String(), err
}

func TestEachRunIsSimulatedOnceAndARepeatIsExplained(t *testing.T) {
	dir := t.TempDir()
	for _, step := range []struct {
		what, version, spec string
		runs                int64
		because             string
	}{
		{"a baseline is shared by the levels that it ignores", "1", "sweep = {method = ['plain', 'tuned'], alpha = [1, 2, 3]}", 4, ""},
		{"nothing is repeated", "1", "sweep = {method = ['plain', 'tuned'], alpha = [1, 2, 3]}", 0, ""},
		{"a plan grows", "1", "replications = 2\nsweep = {method = ['plain', 'tuned'], alpha = [1, 2, 3]}", 4, ""},
		{"a plan shrinks", "1", "fixed = {alpha = 1}", 0, ""},
		{"a level changes", "1", "fixed = {alpha = 9}", 1, "the parameter alpha was 1, and is 9"},
		{"the model changes", "2", "fixed = {alpha = 9}", 1, "the version of counter was 1, and is 2"},
	} {
		runs, said, err := run(t, dir, step.version, step.spec)
		explains := strings.Contains(said, "has changed")
		if err != nil || runs != step.runs || explains != (step.because != "") || !strings.Contains(said, step.because) {
			t.Errorf("%s: %d runs, want %d: %v\n%s", step.what, runs, step.runs, err, said)
		}
	}
}

func TestASweepOfNothingButFailuresStopsAndShowsTheCause(t *testing.T) {
	runs, said, err := run(t, t.TempDir(), "1", "replications = 100000\nfixed = {method = 'broken'}")
	if err == nil || !strings.Contains(err.Error(), "all failed") || runs > 10_000 || strings.Count(said, "out of cheese") != 2 {
		t.Errorf("%d runs: %v\n%s", runs, err, said)
	}
}

func TestALongListOfExclusionsLeavesTheOtherLevels(t *testing.T) {
	var excluded []string
	for level := range 19_997 {
		excluded = append(excluded, fmt.Sprint(level+1))
	}
	text := "sweep = {alpha = {from = 1, to = 20000, step = 1}}\n[[exclude]]\nalpha = [" + strings.Join(excluded, ",") + "]"
	if runs, said, err := run(t, t.TempDir(), "1", text); err != nil || runs != 3 {
		t.Errorf("%d runs: %v\n%s", runs, err, said)
	}
}
