package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// needTestbed skips a test unless make has put it inside that testbed's namespace.
func needTestbed(t *testing.T, name string) {
	t.Helper()
	if os.Getenv("GRIDSWEEP_TESTBED") != name {
		t.Skipf("needs a real scheduler; run make test-%s as root", name)
	}
}

// tool runs one of the scheduler's commands.
func (p *project) tool(name string, args ...string) string {
	p.Helper()
	command := exec.Command(name, args...)
	command.Dir, command.Env = p.dir, append(os.Environ(), p.env...)
	output, err := command.CombinedOutput()
	if err != nil {
		p.Fatalf("%s %q: %v\n%s", name, args, err, output)
	}
	return strings.TrimSpace(string(output))
}

// onSlurm is for a test that has the cluster to itself.
func onSlurm(t *testing.T, runs, open int) turnstile {
	t.Helper()
	needTestbed(t, "slurm")
	return newTurnstile(t, runs, open)
}

func (p *project) job(id, format string) string {
	p.Helper()
	return p.tool("squeue", "-h", "-r", "-t", "all", "-j", id, "-o", format)
}

func TestSlurmRowsEqualALocalSweepsBitForBit(t *testing.T) {
	needTestbed(t, "slurm")
	t.Parallel()
	files := map[string]string{
		"p.toml": "study = 'replay'\nreplications = 150\nrecord = ['jobs']\n[fixed]\njobs = 20\nbins = 2\n[sweep]\npolicy = ['fcfs', 'easy']",
	}
	local := newProject(t, files)
	local.run("run", "p.toml", "--no-plots")
	p := newProject(t, files)
	// Each of these means something to Slurm or to a shell.
	for i, name := range []string{`it's 100%j $(x)`, `back\slash %a`} {
		sweep, stderr := p.startSweep("--backend", "slurm", "--runs-per-task", strconv.Itoa(22+200*i), "-w", name)
		p.expectExit(sweep, stderr, 0)
		if arrays := strings.Count(stderr.String(), "submitted to main"); arrays != 3-2*i {
			t.Errorf("%d arrays under a MaxArraySize of 6:\n%s", arrays, stderr)
		}
		if log := p.run("status", "p", "--log", "2", "-w", name); !strings.Contains(log, "task 2, try 1") {
			t.Errorf("the task's output is %q", log)
		}
		_ = os.Remove(filepath.Join(p.dir, "warehouse"))
		if err := os.Symlink(name, filepath.Join(p.dir, "warehouse")); err != nil || p.number("select count(*) from p") != 300 {
			t.Fatal("some runs are missing", err)
		}
		if got, want := p.contents("jobs"), local.contents("jobs"); got != want {
			t.Errorf("the warehouse holds %s and a local one %s", got, want)
		}
	}
}

func TestSlurmsRefusalIsShownAsItIs(t *testing.T) {
	t.Parallel()
	p := onSlurm(t, 2, 2)
	for option, said := range map[string]string{
		"--partition=nowhere": "\nsbatch: error: invalid partition specified: nowhere\n", "--memory=1T": "\nsbatch: error: Memory specification can not be satisfied\n",
	} {
		sweep, stderr := p.startSweep("--backend", "slurm", option, "--hook", `echo "$GRIDSWEEP_STATE" >> hook`)
		p.expectExit(sweep, stderr, 1)
		if !strings.Contains(stderr.String(), said) {
			t.Errorf("%s gave:\n%s", option, stderr)
		}
	}
	if hook := p.read("hook"); hook != "failed\nfailed\n" {
		t.Errorf("the hook wrote %q", hook)
	}
}

func TestSlurmTasksThatTimeOutGoOnUpToTheLimit(t *testing.T) {
	t.Parallel()
	p := onSlurm(t, 3, 1)
	sweep, stderr := p.startSweep("--backend", "slurm", "--runs-per-task", "3", "--time", "5m", "--retries", "1")
	p.untilBegun("2")
	// Slurm's shortest limit is a minute, but an operator can bring the end forward.
	p.tool("scontrol", "update", "jobid="+p.untilTasks("running")[0].Job, "endtime=now+2")
	p.until("a second try", func() bool { return strings.Count(p.read("began"), "2") == 2 })
	task := p.untilTasks("running")[0]
	if task.Tries != 2 || !strings.Contains(task.Note, "timeout") {
		t.Errorf("the task is %+v", task)
	}
	p.tool("scancel", task.Job)
	p.expectExit(sweep, stderr, 1)
	if !strings.Contains(stderr.String(), "try 2 was lost: Slurm ended it as cancelled; it is given up") {
		t.Errorf("the sweep said:\n%s", stderr)
	}
	p.expectEachOnce(1)
}

func TestSlurmTasksRunTheScriptAsItWasAtLaunch(t *testing.T) {
	t.Parallel()
	p := onSlurm(t, 2, 0)
	sweep, stderr := p.startSweep("--backend", "slurm", "--runs-per-task", "1", "--throttle", "1", "--retries", "0")
	p.untilBegun("1")
	p.write("sim.sh", "exit 1")
	p.open(2)
	p.expectExit(sweep, stderr, 0)
	p.expectEachOnce(2)
}

func TestSlurmSweepIsSteeredWhileDetachedAndThenAttachedTo(t *testing.T) {
	p := onSlurm(t, 16, 1)
	p.tool("sacctmgr", "--immediate", "add", "account", "physics")
	p.tool("sacctmgr", "--immediate", "add", "user", "root", "account=physics")
	p.run("run", "p.toml", "--backend", "slurm", "--detach", "--runs-per-task", "2", "--throttle", "2",
		"--partition", "first", "--account", "physics", "--time", "1:30:00", "--memory", "300M", "--hook", "echo ended >> hook")
	tasks := p.untilTasks("running running queued queued queued queued queued queued")
	if got := p.job(tasks[0].Job, "%P %a %l %m"); got != "first physics 1:30:00 300M" || *tasks[3].Position != 2 {
		t.Errorf("the job is %s, and the fourth task is %d in the queue", got, *tasks[3].Position)
	}
	p.untilBegun("2", "3")
	p.killWatcher()
	p.run("steer", "pause", "p")
	if running, waiting := p.job(tasks[0].Job, "%T"), p.job(tasks[7].Job, "%r"); running != "STOPPED" || waiting != "JobHeldUser" {
		t.Errorf("the paused jobs are %s and %s", running, waiting)
	}
	p.run("steer", "resume", "p")
	p.run("steer", "priority", "p", "--task", "6", "--to", "7")
	p.until("task 6 to lead the queue", func() bool { first := p.status("--tasks")[5].Position; return first != nil && *first == 1 })
	p.run("steer", "move", "p", "--task", "1", "--to", "second")
	p.run("steer", "move", "p", "--task", "8", "--to", "local")
	// A larger plan adds a sweep for the new runs only.
	p.write("p.toml", strings.Replace(p.read("p.toml"), "16]", "16, 17]", 1))
	sweep, stderr := p.startSweep("--backend", "slurm")
	p.waitFor("warehouse/sweeps/p/2/journal/0")
	p.open(17)
	p.expectExit(sweep, stderr, 0)
	p.expectEachOnce(17)
	tasks = p.status("p.1", "--tasks")
	if first := tasks[0]; first.Site != "second" || first.Tries != 2 || first.CPU <= 0 || first.Memory <= 0 || first.Read <= 0 || tasks[7].Site != "local" {
		t.Errorf("the tasks are %+v", tasks)
	}
	p.until("the hook", func() bool { return p.read("hook") == "ended\n" })
}

func TestSlurmPreemptionLosesNoFinishedRun(t *testing.T) {
	p := onSlurm(t, 3, 2)
	sweep, stderr := p.startSweep("--backend", "slurm", "--partition", "first", "--runs-per-task", "3")
	p.untilBegun("3")
	p.tool("sbatch", "--partition=urgent", "--nodelist=n1", "--cpus-per-task=4", "--output=/dev/null", "--wrap=true")
	p.until("a second try", func() bool { return p.status("--tasks")[0].Tries == 2 })
	p.open(3)
	p.expectExit(sweep, stderr, 0)
	p.expectEachOnce(3)
}

func TestSlurmOptimiserTakesTheCheapSiteAndLeavesAFullOne(t *testing.T) {
	p := onSlurm(t, 2, 2)
	sites := func() string { return p.status()[0].Site }
	common := []string{"run", "p.toml", "--no-plots", "--rerun", "--backend", "slurm", "--site", "first,price=1", "--site", "second,price=3"}
	p.run(append(common, "--partition", "second", "--optimise", "cheap")...)
	if sites() != "first" {
		t.Errorf("the cheap sweep ran at %s", sites())
	}
	hog := p.tool("sbatch", "--parsable", "--partition=first", "--cpus-per-task=4", "--time=60", "--output=/dev/null", "--wrap=sleep 600")
	defer p.tool("scancel", hog)
	p.until("the partition to fill", func() bool { return p.job(hog, "%T") == "RUNNING" })
	p.run(append(common, "--detach")...)
	if task := p.untilTasks("queued")[0]; task.Left == nil || *task.Left < 3000 || *task.Left > 3700 {
		t.Errorf("behind an hour's job, the task is %+v", task)
	}
	p.run("steer", "optimise", "p", "--to", "fast")
	if task := p.untilTasks("done")[0]; task.Site != "second" {
		t.Errorf("the task is %+v", task)
	}
}

func TestSlurmWorkOfADeadNodeGoesElsewhere(t *testing.T) {
	p := onSlurm(t, 6, 1)
	sweep, stderr := p.startSweep("--backend", "slurm", "--partition", "second", "--site", "first", "--runs-per-task", "2", "--throttle", "2")
	p.untilBegun("2", "3")
	text, _ := os.ReadFile(filepath.Join(filepath.Dir(os.Getenv("SLURM_CONF")), "slurmd-n2.pid"))
	var slurmd int
	if _, err := fmt.Sscan(string(text), &slurmd); err != nil || syscall.Kill(slurmd, syscall.SIGKILL) != nil {
		t.Fatalf("slurmd %q could not be killed", text)
	}
	defer func() {
		p.tool("slurmd", "-N", "n2")
		p.until("the node to return", func() bool { return p.tool("sinfo", "-h", "-p", "second", "-o", "%T") == "idle" })
	}()
	p.until("all tasks to move", func() bool {
		return !slices.ContainsFunc(p.status("--tasks"), func(task statusRow) bool { return task.Site != "first" })
	})
	p.open(6)
	p.expectExit(sweep, stderr, 0)
	p.expectEachOnce(6)
}
