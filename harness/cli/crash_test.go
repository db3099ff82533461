package cli_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
)

const probeSpec = "study = 'probe'\nreplications = 150\nrecord = ['draws']\n[sweep]\nlevel = [1, 2]\n"

// contents is every table of the experiment p, to the last bit.
func (p *project) contents() string {
	p.Helper()
	return p.run("sql", "--format", "csv", `select md5(string_agg(r, '' order by r)), count(*) from (
		select p::varchar r from p union all select s::varchar from series s union all
		select d::varchar from draws d union all select m::varchar from p_summary m)`)
}

func newProbe(t *testing.T) *project {
	t.Helper()
	t.Parallel()
	return newProject(t, map[string]string{"p.toml": probeSpec})
}

// expectUndisturbed finishes the sweep and compares it with one that nothing happened to.
func (p *project) expectUndisturbed() {
	p.Helper()
	p.env = nil
	p.run("run", "p.toml", "--no-plots")
	calm := newProject(p.T, map[string]string{"p.toml": probeSpec})
	calm.run("run", "p.toml", "--no-plots", "--workers", "1")
	if got, want := p.contents(), calm.contents(); got != want {
		p.Errorf("the warehouse holds %s and an undisturbed one %s", got, want)
	}
}

func (p *project) startSweep(args ...string) (*exec.Cmd, *bytes.Buffer) {
	p.Helper()
	sweep, stderr := p.command(append([]string{"run", "p.toml", "--no-plots"}, args...)...), new(bytes.Buffer)
	sweep.Stderr = stderr
	if err := sweep.Start(); err != nil {
		p.Fatal(err)
	}
	p.Cleanup(func() { _ = sweep.Process.Kill() })
	return sweep, stderr
}

func (p *project) matches(pattern string) []string {
	paths, _ := filepath.Glob(filepath.Join(p.dir, pattern))
	return paths
}

func (p *project) waitFor(pattern string) {
	p.Helper()
	for deadline := time.Now().Add(2 * time.Minute); len(p.matches(pattern)) == 0; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("%s never appeared", pattern)
		}
	}
}

func TestAnInterruptKeepsEveryFinishedRun(t *testing.T) {
	p := newProbe(t)
	p.env = []string{"PROBE_PAUSE=300ms"}
	sweep, stderr := p.startSweep("--workers", "2")
	p.waitFor("warehouse/manifests/*.json")
	if during := p.number("select sum(n) from p_summary"); during == 0 {
		t.Error("a query during the sweep sees no run")
	}
	_ = sweep.Process.Signal(os.Interrupt)
	if status := exitStatus(sweep.Wait()); status != 130 {
		t.Fatalf("exit status %d: %s", status, stderr)
	}
	if want := fmt.Sprintf(" %v finished runs are stored", p.number("select count(*) from p")); !strings.Contains(stderr.String(), want) {
		t.Errorf("%q lacks %q", stderr, want)
	}
	p.expectUndisturbed()
}

func TestAKilledSweepResumesToTheSameRows(t *testing.T) {
	p := newProbe(t)
	p.env = []string{"PROBE_PAUSE=300ms"}
	sweep, _ := p.startSweep("--workers", "2")
	p.waitFor("warehouse/manifests/*.json")
	_, _ = sweep.Process.Kill(), sweep.Wait()
	if kept := p.number("select count(*) from p"); kept == 0 || kept == 300 {
		t.Fatalf("%v runs survive the kill", kept)
	}
	p.expectUndisturbed()
}

func TestAFullDiskFailsTheSweepAndCommitsNothing(t *testing.T) {
	p := newProbe(t)
	// The plan fits in the limit on a file's size, and the series do not.
	limited := exec.Command("sh", "-c", "ulimit -f 80; exec gridsweep run p.toml --no-plots")
	limited.Dir = p.dir
	output, err := limited.CombinedOutput()
	if exitStatus(err) != 1 || !regexp.MustCompile(`could not be stored.*too large`).Match(output) {
		t.Fatalf("%v: %s", err, output)
	}
	if runs, rows := p.number("select count(*) from runs"), p.number("select count(*) from series"); rows != 40*runs || runs == 300 {
		t.Errorf("%v runs are stored, with %v bins", runs, rows)
	}
	p.expectUndisturbed()
}

func TestTwoSweepsMayShareAWarehouse(t *testing.T) {
	p := newProbe(t)
	p.env = []string{"PROBE_PAUSE=2ms"}
	first, firstSaid := p.startSweep()
	second, secondSaid := p.startSweep("--workers", "5")
	if a, b := first.Wait(), second.Wait(); a != nil || b != nil {
		t.Fatalf("%v, %v\n%s%s", a, b, firstSaid, secondSaid)
	}
	p.expectUndisturbed()
}

func TestAnInterruptedSweepLeavesNoChildRunning(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"p.toml": `study = "command"
		command = ["sh", "-c", "trap '' INT TERM; (echo {seed} > \"$PIPE\"; exec sleep 600) 3> \"$PIPE\" & wait"]`})
	pipe := filepath.Join(p.dir, "pipe")
	if err := syscall.Mkfifo(pipe, 0o666); err != nil {
		t.Fatal(err)
	}
	p.env = []string{"PIPE=" + pipe}
	sweep, _ := p.startSweep()
	reader, err := os.Open(pipe)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	_ = sweep.Process.Signal(os.Interrupt)
	_ = reader.SetReadDeadline(time.Now().Add(time.Minute))
	// The pipe ends only when the grandchild that holds it is gone.
	if _, err := new(bytes.Buffer).ReadFrom(reader); err != nil || exitStatus(sweep.Wait()) != 130 {
		t.Errorf("the grandchild lives on, or the sweep did not stop: %v", err)
	}
}
