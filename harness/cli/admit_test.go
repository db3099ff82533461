package cli_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/gridsweep/gridsweep/harness/internal/executor/usage"
)

// hogScript holds that many MiB, and logs when. It keeps them until as many jobs as its second argument have held theirs.
const hogScript = `import os, sys, time
log = os.environ["HOGS"]
def note(line):
    with open(log, "a") as f:
        f.write(line + "\n")
note("+")
held = b"x" * (int(sys.argv[1]) << 20)
note("=")
while open(log).read().count("=") < int(sys.argv[2]):
    time.sleep(0.02)
time.sleep(0.5)
del held
note("-")
print('{"y": 1}')
`

// With the interpreter, these are about 60% and 30% of the budget.
const budget, large, small = "400M", "232", "112"

func needProc(t *testing.T) {
	t.Helper()
	if _, _, err := usage.Memory(); err != nil {
		t.Skip(err)
	}
}

// needProgram returns a program's path. CI installs them all, so there it may not be missing.
func needProgram(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	return path
}

func newHogs(t *testing.T) *project {
	t.Helper()
	needProc(t)
	needProgram(t, "python3")
	p := newProject(t, map[string]string{"hog.py": hogScript})
	// A version manager's wrapper would add its own memory.
	python := p.tool("python3", "-c", "import sys; print(sys.executable)")
	p.env = []string{"HOGS=" + p.dir + "/log", "PYTHON=" + python}
	p.write("hog", "#!/bin/sh\nexec \"$PYTHON\" -SE '"+p.dir+"/hog.py' \"$@\"\n")
	return p
}

// expectAtOnce checks how many jobs held memory and the most that did together, and clears the log.
func (p *project) expectAtOnce(jobs, want int) {
	p.Helper()
	now, most, log := 0, 0, p.read("log")
	for _, event := range log {
		now += map[rune]int{'+': 1, '-': -1}[event]
		most = max(most, now)
	}
	p.write("log", "")
	if most != want || strings.Count(log, "-") != jobs {
		p.Errorf("%d jobs ran at once, want %d of %d: %q", most, want, jobs, log)
	}
}

func (p *project) admitted(name string, command ...string) []string {
	return append([]string{"admit", "--state", p.dir + "/state", "--memory", budget, "--name", name, "--"}, command...)
}

func (p *project) start(args []string) (*exec.Cmd, *bytes.Buffer) {
	p.Helper()
	command, stderr := p.command(args...), new(bytes.Buffer)
	command.Stderr = stderr
	if err := command.Start(); err != nil {
		p.Fatal(err)
	}
	p.Cleanup(func() { _ = command.Process.Kill() })
	return command, stderr
}

// memoirExperiment is the paper's, scaled down. submit runs that many copies of a job at once.
func (p *project) memoirExperiment(submit func(copies int, name string, args []string)) {
	p.Helper()
	// The first has no history and runs alone; the others then know it.
	submit(3, "large", p.admitted("large", "./hog", large, "0"))
	p.expectAtOnce(3, 1)
	submit(1, "small", p.admitted("small", "./hog", small, "0"))
	p.expectAtOnce(1, 1)
	submit(3, "small", p.admitted("small", "./hog", small, "3"))
	p.expectAtOnce(3, 3)
}

func TestLargeJobsTakeTurnsAndSmallOnesRunSideBySide(t *testing.T) {
	t.Parallel()
	p := newHogs(t)
	p.memoirExperiment(func(copies int, _ string, args []string) {
		for range copies {
			job, stderr := p.start(args)
			defer p.expectExit(job, stderr, 0)
		}
		p.until("the jobs to end", func() bool { return strings.Count(p.read("log"), "-") == copies })
	})
	args := p.admitted("large", "./hog", large, "0")
	args[slices.Index(args, budget)] = "200M"
	job, stderr := p.start(args)
	p.expectExit(job, stderr, 2)
	if !strings.Contains(stderr.String(), "can never fit in 200MiB") || p.read("log") != "" {
		t.Errorf("the job that is too large gave %q", stderr)
	}
}

func TestGridEngineJobsAreGatedAndSeeded(t *testing.T) {
	needTestbed(t, "sge")
	p := newHogs(t)
	p.memoirExperiment(func(copies int, name string, args []string) {
		p.write("job.sh", "#!/bin/sh\nexec "+needProgram(t, "gridsweep")+" "+strings.Join(args, " ")+"\n")
		p.tool("qsub", "-sync", "y", "-V", "-cwd", "-N", name, "-t", fmt.Sprint("1-", copies), "job.sh")
	})
	p.expectSeeded("qacct")
}

func TestSlurmAccountingSeedsAHistory(t *testing.T) {
	needTestbed(t, "slurm")
	t.Parallel()
	p := newHogs(t)
	p.write("hog.py", strings.Replace(hogScript, "0.5", "3", 1))
	p.tool("sbatch", "--job-name=large", "--mem=500M", "--output=/dev/null", "--wrap=exec ./hog "+large+" 0")
	p.expectSeeded("sacct")
}

// expectSeeded checks that accounting alone shows the job named large to need between 200 and 400 MiB.
func (p *project) expectSeeded(tool string) {
	p.Helper()
	p.until("accounting", func() bool {
		return p.command("admit", "--state", "probe", "--name", "large", "--history", tool).Run() == nil
	})
	for memory, want := range map[string]int{"200M": 2, budget: 0} {
		job, stderr := p.start([]string{"admit", "--state", memory, "--memory", memory, "--name", "large", "--history", tool, "--", "true"})
		p.expectExit(job, stderr, want)
	}
}

func TestThePoolGatesOutsideCommandsAndKeepsTheirProfiles(t *testing.T) {
	t.Parallel()
	p := newHogs(t)
	p.env = append(p.env, "TOGETHER=0")
	p.write("sim", "#!/bin/sh\nexec '"+p.dir+"/hog' \"$1\" \"$TOGETHER\"\n")
	p.write("p.toml", "study = 'command'\ncommand = ['./sim', '{mib}', '{seed}']\nreplications = 3\n[fixed]\nmib = "+large+"\n")
	run := []string{"run", "p.toml", "--no-plots", "--workers", "3", "--memory", budget}
	p.run(run...)
	p.expectAtOnce(3, 1)
	p.run(append(run, "--set", "mib="+small, "--replications", "1")...)
	p.expectAtOnce(1, 1)
	p.env = append(p.env, "TOGETHER=3")
	job, stderr := p.start(append(run, "--set", "mib="+small, "--rerun"))
	p.until("three at once", func() bool { return strings.Count(p.read("log"), "-") == 3 })
	p.expectExit(job, stderr, 0)
	p.expectAtOnce(3, 3)
	job, stderr = p.start(append(run, "--rerun", "--memory", "200M"))
	p.expectExit(job, stderr, 1)
	if !strings.Contains(stderr.String(), "can never fit") {
		t.Errorf("the runs that are too large gave %q", stderr)
	}
}

func TestAdmitPassesOnSignalsAndFreesACrashedHoldersShare(t *testing.T) {
	t.Parallel()
	needProc(t)
	const script = `trap 'echo usr1 >> log' USR1; trap 'exit 42' TERM; echo "$1" >> log; while [ -e job ]; do sleep 0.05; done`
	p := newProject(t, map[string]string{"job": script})
	first, _ := p.start(p.admitted("first", "sh", "job", "first"))
	p.until("the first job", func() bool { return p.read("log") == "first\n" })
	second, stderr := p.start(p.admitted("second", "sh", "job", "second"))
	p.until("the second job to queue", func() bool { return len(p.matches("state/hosts/*/*.lock")) == 3 })
	_ = first.Process.Signal(syscall.SIGUSR1)
	p.until("the signal", func() bool { return p.read("log") == "first\nusr1\n" })
	_ = first.Process.Kill()
	p.until("the second job", func() bool { return p.read("log") == "first\nusr1\nsecond\n" })
	_ = second.Process.Signal(syscall.SIGTERM)
	p.expectExit(second, stderr, 42)
}
