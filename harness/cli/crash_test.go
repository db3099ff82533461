package cli_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

const probeSpec = "study = 'probe'\nreplications = 150\nrecord = ['draws']\n[sweep]\nlevel = [1, 2]\n"

// contents is every table of the experiment p, to the last bit.
func (p *project) contents(record string) string {
	p.Helper()
	return p.run("sql", "--format", "csv", `select md5(string_agg(r, '' order by r)), count(*) from (
		select p::varchar r from p union all select s::varchar from series s union all
		select d::varchar from `+record+` d union all select m::varchar from p_summary m)`)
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
	if got, want := p.contents("draws"), calm.contents("draws"); got != want {
		p.Errorf("the warehouse holds %s and an undisturbed one %s", got, want)
	}
}

func (p *project) startSweep(args ...string) (*exec.Cmd, *bytes.Buffer) {
	p.Helper()
	return p.start(append([]string{"run", "p.toml", "--no-plots"}, args...))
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
	_ = sweep.Process.Kill()
	_ = sweep.Wait()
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

// The probe sleeps for an hour, and takes no notice of its context.
func TestAnInterruptDoesNotWaitForADeafStudy(t *testing.T) {
	t.Parallel()
	for setting, sign := range map[string]string{"PROBE_PAUSE=1h": "warehouse/sweeps/p/1/journal/2", "PROBE_STALL=stalled": "stalled"} {
		p := newProject(t, map[string]string{"p.toml": probeSpec})
		p.env = []string{setting}
		sweep, stderr := p.startSweep()
		p.waitFor(sign)
		_ = sweep.Process.Signal(os.Interrupt)
		timeout := time.AfterFunc(time.Minute, func() { _ = sweep.Process.Kill() })
		if status := exitStatus(sweep.Wait()); status != 130 {
			t.Errorf("%s: exit status %d: %s", setting, status, stderr)
		}
		timeout.Stop()
	}
}

func TestNoChildOutlivesItsSweep(t *testing.T) {
	t.Parallel()
	const holder = `sh -c 'echo > "$0"; exec sleep 600' "$1" 3> "$1"`
	scripts := map[string]string{
		"deaf":                "trap '' INT TERM; " + holder + " & wait",
		"with no environment": "env -i " + holder + " & wait",
	}
	if runtime.GOOS == "linux" {
		scripts["in its own session"] = "setsid " + holder + " & wait"
	}
	for name, script := range scripts {
		for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
			t.Run(fmt.Sprint(name, " ", signal), func(t *testing.T) { expectNoOrphan(t, script, signal) })
		}
	}
}

// expectNoOrphan runs a script whose descendant holds a pipe, which ends only when that process is gone.
func expectNoOrphan(t *testing.T, script string, signal os.Signal) {
	t.Helper()
	t.Parallel()
	// The second run is the script, and the others end at once. Runs are started one at a time,
	// so when the fourth begins, the guard has been told the second's process group.
	const prelude = `for n in 1 2 3 4; do mkdir "$PIPE.$n" && break; done
		[ $n = 2 ] || { echo '{"x": 1}'; exit; }
		set -- "$PIPE"; `
	p := newProject(t, map[string]string{"run.sh": prelude + script, "p.toml": `study = "command"
		command = ["sh", "run.sh", "{seed}"]
		replications = 4`})
	pipe := filepath.Join(p.dir, "pipe")
	if err := syscall.Mkfifo(pipe, 0o666); err != nil {
		t.Fatal(err)
	}
	p.env = []string{"PIPE=" + pipe}
	sweep, _ := p.startSweep("--workers", "2")
	reader, err := os.Open(pipe)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	_ = reader.SetReadDeadline(time.Now().Add(time.Minute))
	if _, err := reader.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	p.waitFor("pipe.4")
	_ = sweep.Process.Signal(signal)
	if _, err := io.Copy(io.Discard, reader); err != nil {
		t.Errorf("the descendant lives on: %v", err)
	}
	if status := exitStatus(sweep.Wait()); signal == os.Interrupt && status != 130 {
		t.Errorf("exit status %d", status)
	}
}
