package cli_test

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// These tests are of what real sites do otherwise than a plain cluster. Each runs as a user with no privileges.

// copyProgram puts the program under test in a folder, and returns its path there.
func copyProgram(t *testing.T, dir string) string {
	t.Helper()
	source, err := exec.LookPath(program())
	if err != nil {
		t.Fatal(err)
	}
	target := filepath.Join(dir, "gridsweep")
	if output, err := exec.Command("install", "-m", "755", source, target).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return target
}

// asOrdinaryUser returns a project whose commands are run by nobody, whom the testbed allows five jobs at a time.
func asOrdinaryUser(t *testing.T, runs, open int) turnstile {
	t.Helper()
	p := onSlurm(t, runs, open)
	nobody, err := user.Lookup("nobody")
	if err != nil {
		t.Fatal(err)
	}
	id, _ := strconv.Atoi(nobody.Uid)
	group, _ := strconv.Atoi(nobody.Gid)
	// This folder is removed only after the project's own cleanup has used the program.
	p.program = copyProgram(t, filepath.Dir(p.dir))
	p.tool("chmod", "755", filepath.Dir(p.dir))
	p.tool("chown", "-R", "nobody", p.dir)
	p.user = &syscall.Credential{Uid: uint32(id), Gid: uint32(group)}
	return p
}

func TestSlurmSweepKeepsWithinALimitOnSubmittedJobs(t *testing.T) {
	p := asOrdinaryUser(t, 16, 16)
	sweep, stderr := p.startSweep("--backend", "slurm", "--runs-per-task", "1")
	p.expectExit(sweep, stderr, 0)
	if !strings.Contains(stderr.String(), "main limits the jobs that may be queued") {
		t.Errorf("the sweep said:\n%s", stderr)
	}
	p.expectEachOnce(16)
}

func TestSlurmTaskUsesAndPaysForAWholeNode(t *testing.T) {
	// The first run ends at once. It is alone, since nothing is known of the program's memory.
	p := asOrdinaryUser(t, 5, 0)
	p.write("sim.sh", `mkdir "$TURNSTILE/first" && echo '{"y": 0}' && exit`+"\n"+turnstileScript)
	sweep, stderr := p.startSweep("--backend", "slurm", "--partition", "whole", "--runs-per-task", "5")
	p.until("the other four to begin", func() bool { return len(strings.Fields(p.read("began"))) == 4 })
	p.open(5)
	p.expectExit(sweep, stderr, 0)
	tasks := p.status("--tasks")
	booked, err := strconv.ParseFloat(strings.Split(strings.Fields(p.run("status", "p", "--sites", "--format", "csv"))[1], ",")[5], 64)
	granted := p.job(tasks[0].Job, "%C")
	if err != nil || len(tasks) != 1 || granted != "4" || math.Abs(3600*booked-4*tasks[0].Elapsed) > 0.01 {
		t.Errorf("%v core-hours are booked for %s cores and the tasks %+v (%v)", booked, granted, tasks, err)
	}
}

func TestSlurmPauseStopsAProgramAndItsTimeout(t *testing.T) {
	p := asOrdinaryUser(t, 1, 0)
	const timeout = 12 * time.Second
	p.write("p.toml", fmt.Sprintf("timeout = '%s'\n%s", timeout, p.read("p.toml")))
	p.write("sim.sh", "echo $$ > \"$TURNSTILE/pid\"\n"+turnstileScript)
	sweep, stderr := p.startSweep("--backend", "slurm")
	p.untilBegun("1")
	p.run("steer", "pause", "p")
	if state := p.tool("ps", "-o", "state=", "-p", strings.TrimSpace(p.read("pid"))); state != "T" {
		t.Errorf("the program's state is %s", state)
	}
	p.open(1)
	time.Sleep(timeout)
	if p.read("ran") != "" {
		t.Error("the program went on during the pause")
	}
	p.run("steer", "resume", "p")
	p.expectExit(sweep, stderr, 0)
	p.expectEachOnce(1)
}

// spyOn puts scripts ahead of Slurm's commands, which add each call to the file "calls".
func (p *project) spyOn(commands ...string) {
	p.Helper()
	for _, name := range commands {
		path, err := exec.LookPath(name)
		if err != nil {
			p.Fatal(err)
		}
		p.write(name, fmt.Sprintf("#!/bin/sh\necho %s \"$@\" >> '%s/calls'\nexec %s \"$@\"\n", name, p.dir, path))
	}
	p.env = append(p.env, "PATH="+p.dir+":"+os.Getenv("PATH"))
}

func TestSlurmSweepFollowsTheClusterThatSbatchNames(t *testing.T) {
	p := asOrdinaryUser(t, 2, 0)
	p.env = append(p.env, "SBATCH_CLUSTERS=far")
	p.spyOn("squeue")
	sweep, stderr := p.startSweep("--backend", "slurm", "--runs-per-task", "1", "--retries", "0")
	p.untilBegun("1", "2")
	p.until("a few looks", func() bool { return strings.Count(p.read("calls"), "\n") >= 3 })
	for call := range strings.Lines(p.read("calls")) {
		if !strings.Contains(call, "--clusters=far") || !strings.Contains(call, fmt.Sprint("--user=", p.user.Uid)) {
			t.Errorf("the sweep called %s", call)
		}
	}
	p.run("steer", "kill", "p", "--task", "2")
	p.untilTasks("running killed")
	p.open(1)
	p.expectExit(sweep, stderr, 1)
	if strings.Contains(stderr.String(), "was lost") {
		t.Errorf("the sweep said:\n%s", stderr)
	}
	p.expectEachOnce(1)
}

func TestSlurmJobThatCanNeverStartIsToldOfAtOnce(t *testing.T) {
	p := asOrdinaryUser(t, 2, 2)
	for _, mode := range []string{"--detach", "--detach=false"} {
		sweep, stderr := p.startSweep("--backend", "slurm", "--partition", "brief", "--time", "2h", mode)
		p.expectExit(sweep, stderr, 1)
		if !strings.Contains(stderr.String(), "(PartitionTimeLimit); give a shorter --time") {
			t.Errorf("%s: the sweep said:\n%s", mode, stderr)
		}
		if left := p.tool("squeue", "-h", "-p", "brief"); left != "" {
			t.Errorf("%s: these jobs are left:\n%s", mode, left)
		}
	}
}

func TestSlurmTasksAreSizedByTheDefaultTime(t *testing.T) {
	p := asOrdinaryUser(t, 400, 1)
	// One run of a second or more predicts the others, so that half of the partition's default minute holds 30 at most.
	p.write("sim.sh", "sleep 1\n"+turnstileScript)
	p.run("run", "p.toml", "--no-plots", "--set", "step=1")
	p.run("run", "p.toml", "--backend", "slurm", "--partition", "brief", "--throttle", "1", "--detach")
	if tasks := p.status("--tasks"); len(tasks) < 400/30 || p.job(tasks[0].Job, "%l") != "1:00" {
		t.Errorf("there are %d tasks, with a limit of %s", len(tasks), p.job(tasks[0].Job, "%l"))
	}
}

// A build that needs no library starts on any Linux, however old its C library is.
func TestSlurmNodesNeedNoSharedLibrary(t *testing.T) {
	needTestbed(t, "slurm")
	if os.Getenv("GRIDSWEEP_DIST") == "" {
		t.Skip("needs the program of make dist; run make test-slurm")
	}
	t.Parallel()
	p := newProject(t, map[string]string{"q.toml": "study = 'mm1'\nreplications = 3"})
	copyProgram(t, p.dir)
	p.tool("mkdir", "tmp")
	for _, args := range [][]string{{"run", "q.toml"}, {"sql", "select count(*), max(finished_at)::text from runs"}, {"export"}, {"check"}} {
		inRoot := exec.Command("/gridsweep", args...)
		inRoot.Dir, inRoot.Env, inRoot.SysProcAttr = "/", []string{}, &syscall.SysProcAttr{Chroot: p.dir}
		if output, err := inRoot.CombinedOutput(); err != nil {
			t.Fatalf("%q in an empty root: %v\n%s", args, err, output)
		}
	}
	if len(p.matches("warehouse/figures/q/*.pdf")) == 0 {
		t.Error("no figure was drawn")
	}
}
