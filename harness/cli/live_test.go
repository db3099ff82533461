package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A turnstile is a project whose run number n waits until the test has opened the way that far.
type turnstile struct{ *project }

const turnstileScript = `#!/bin/sh
echo "$1" >> "$TURNSTILE/began"
until [ "$1" -le "$(cat "$TURNSTILE/open")" ] 2>/dev/null; do
	[ -d "$TURNSTILE" ] || exit 1
	sleep 0.05
done
[ "$1" != "$BROKEN" ] || { echo "no luck at <b>$1</b>" >&2; exit 3; }
echo "$1" >> "$TURNSTILE/ran"
echo "{\"y\": $1}"
`

func newTurnstile(t *testing.T, runs, open int) turnstile {
	t.Helper()
	var levels []string
	for n := range runs {
		levels = append(levels, fmt.Sprint(n+1))
	}
	p := turnstile{newProject(t, map[string]string{
		"p.toml": "study = 'command'\ncommand = ['sh', 'sim.sh', '{step}']\n[sweep]\nstep = [" + strings.Join(levels, ", ") + "]\n",
		"sim.sh": turnstileScript,
	})}
	p.env = []string{"TURNSTILE=" + p.dir}
	p.open(open)
	// Nothing may be left running in the background, or writing to the folder as it is removed.
	t.Cleanup(func() {
		_ = p.command("steer", "kill", "p").Run()
		p.until("the watcher to leave", func() bool { return len(p.watchers()) == 0 })
	})
	return p
}

func (p *project) write(name, content string) {
	p.Helper()
	if err := os.WriteFile(filepath.Join(p.dir, name), []byte(content), 0o777); err != nil {
		p.Fatal(err)
	}
}

func (p *project) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(p.dir, name))
	return string(text)
}

func (p turnstile) open(upTo int) { p.write("open", fmt.Sprint(upTo)) }

func (p *project) until(what string, holds func() bool) {
	p.Helper()
	for deadline := time.Now().Add(90 * time.Second); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			status, _ := p.command("status", "--tasks").CombinedOutput()
			p.Fatalf("waited in vain for %s\n%s", what, status)
		}
	}
}

func (p turnstile) untilBegun(steps ...string) {
	p.Helper()
	p.until(fmt.Sprint("runs ", steps, " to begin"), func() bool {
		began := strings.Fields(p.read("began"))
		return !slices.ContainsFunc(steps, func(step string) bool { return !slices.Contains(began, step) })
	})
}

// watchers returns the background processes of this project's sweeps.
func (p *project) watchers() (pids []int) {
	lines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range lines {
		var pid int
		line, _ := os.ReadFile(path)
		_, err := fmt.Sscanf(path, "/proc/%d/", &pid)
		isWatcher := strings.HasPrefix(string(line), p.dir+"/") && strings.Contains(string(line), "\x00watch\x00")
		if err == nil && isWatcher {
			pids = append(pids, pid)
		}
	}
	return pids
}

func (p *project) killWatcher() {
	p.Helper()
	p.until("a watcher", func() bool { return len(p.watchers()) > 0 })
	for _, pid := range p.watchers() {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	p.until("the watcher to die", func() bool { return len(p.watchers()) == 0 })
}

type statusRow struct {
	Sweep, State, Owner, Site, Job, Note    string
	Priority, Runs, Finished, Failed, Tries int
	Position                                *int `json:"queue_position"`
	Submitted, Started, Ended               *time.Time
	Elapsed                                 float64  `json:"elapsed_seconds"`
	CPU                                     float64  `json:"cpu_seconds"`
	Read                                    int64    `json:"read_bytes"`
	Memory                                  int64    `json:"memory_bytes"`
	Left                                    *float64 `json:"left_seconds"`
}

func (p *project) status(args ...string) (rows []statusRow) {
	p.Helper()
	if err := json.Unmarshal([]byte(p.run(append([]string{"status", "--format", "json"}, args...)...)), &rows); err != nil {
		p.Fatal(err)
	}
	return rows
}

// untilTasks waits for the tasks' states to be these, and returns the tasks.
func (p *project) untilTasks(want string) (tasks []statusRow) {
	p.Helper()
	p.until("the tasks to be "+want, func() bool {
		var states []string
		tasks = p.status("--tasks")
		for _, task := range tasks {
			states = append(states, task.State)
		}
		return strings.Join(states, " ") == want
	})
	return tasks
}

// expectEachOnce checks that the warehouse has that many runs, and that none was executed to its end twice.
func (p turnstile) expectEachOnce(runs int) {
	p.Helper()
	ran := strings.Fields(p.read("ran"))
	distinct := len(slices.Compact(slices.Sorted(slices.Values(ran))))
	if stored := p.number("select count(*) from p where y = step"); len(ran) != runs || distinct != runs || stored != float64(runs) {
		p.Errorf("%v runs are stored and these were executed: %v; want %d, each once", stored, ran, runs)
	}
}

func (p *project) expectExit(command *exec.Cmd, stderr fmt.Stringer, want int) {
	p.Helper()
	if got := exitStatus(command.Wait()); got != want {
		p.Fatalf("exit status %d, want %d\n%s", got, want, stderr)
	}
}

func TestStatusFollowsALocalSweepAndSteeringReordersIt(t *testing.T) {
	t.Parallel()
	p := newTurnstile(t, 8, 2)
	const script = `echo "$GRIDSWEEP_SWEEP $GRIDSWEEP_STATE $GRIDSWEEP_FINISHED" >> hook`
	sweep, stderr := p.startSweep("--workers", "1", "--runs-per-task", "2", "--hook", script)
	tasks := p.untilTasks("done running queued queued")
	done, last := tasks[0], tasks[3]
	if done.Owner == "" || done.Submitted.After(*done.Started) || done.Started.After(*done.Ended) || done.Elapsed <= 0 || done.CPU <= 0 {
		t.Errorf("the finished task is %+v", done)
	}
	if last.Position == nil || *last.Position != 2 || last.Left == nil || *last.Left <= *tasks[2].Left || last.Started != nil {
		t.Errorf("the last task is %+v", last)
	}
	p.run("steer", "priority", "p", "--task", "4", "--to", "5")
	p.run("steer", "pause", "p", "--task", "3")
	p.open(8)
	p.untilTasks("done done paused done")
	if state := p.status()[0]; state.State != "paused" || state.Finished != 6 || state.Left != nil || p.number("select count(*) from p") != 6 {
		t.Errorf("the paused sweep is %+v", state)
	}
	p.run("steer", "resume", "p")
	p.expectExit(sweep, stderr, 0)
	if order := strings.Join(strings.Fields(p.read("ran")), ""); order != "12378456" {
		t.Errorf("the runs ended in the order %s", order)
	}
	if hook := p.read("hook"); hook != "p.1 done 8\n" {
		t.Errorf("the hook wrote %q", hook)
	}
}

func TestKillingASweepKeepsItsFinishedRuns(t *testing.T) {
	t.Parallel()
	p := newTurnstile(t, 6, 3)
	sweep, stderr := p.startSweep("--workers", "1", "--runs-per-task", "2", "--hook", `echo "$GRIDSWEEP_STATE" > hook`)
	p.untilBegun("4")
	p.run("steer", "kill", "p")
	p.expectExit(sweep, stderr, 1)
	p.untilTasks("done killed killed")
	p.expectEachOnce(3)
	if p.read("hook") != "killed\n" {
		t.Errorf("the hook wrote %q", p.read("hook"))
	}
	p.open(6)
	p.run("run", "p.toml", "--no-plots")
	p.expectEachOnce(6)
}

func TestAnExperimentIsRemovedWholeButNotWhileItRuns(t *testing.T) {
	t.Parallel()
	p := newTurnstile(t, 2, 1)
	sweep, stderr := p.startSweep("--workers", "1")
	p.untilBegun("2")
	remove, refusal := p.start([]string{"remove", "p"})
	p.expectExit(remove, refusal, 2)
	if !strings.Contains(refusal.String(), "p.1 has not ended") {
		t.Errorf("remove said %q", refusal)
	}
	p.open(2)
	p.expectExit(sweep, stderr, 0)
	p.run("remove", "p")
	if left := p.matches("warehouse/*/p"); len(left) > 0 {
		t.Errorf("%v are left", left)
	}
}

func TestADetachedSweepIsAttachedToAndNothingRunsTwice(t *testing.T) {
	t.Parallel()
	p := newTurnstile(t, 6, 3)
	p.run("run", "p.toml", "--detach", "--workers", "1", "--hook", "echo ended >> hook")
	p.untilBegun("4")
	p.run("run", "p.toml", "--detach")
	first, firstErrors := p.startSweep()
	second, secondErrors := p.startSweep()
	p.until("all to have attached", func() bool { return len(p.matches("warehouse/sweeps/p/1/reports/*.json")) == 6 })
	p.open(6)
	p.expectExit(first, firstErrors, 0)
	p.expectExit(second, secondErrors, 0)
	p.until("the watchers to leave", func() bool { return len(p.watchers()) == 0 })
	p.expectEachOnce(6)
	if p.read("hook") != "ended\n" || len(p.status("--all")) != 1 || len(p.matches("warehouse/sweeps/p/1/gridsweep")) > 0 {
		t.Errorf("the hook wrote %q, and the sweeps are %+v", p.read("hook"), p.status("--all"))
	}
}

func TestRunsThatAnOpenSweepHasLostAreRepeated(t *testing.T) {
	t.Parallel()
	p := newTurnstile(t, 2, 1)
	p.run("run", "p.toml", "--detach", "--workers", "1")
	p.untilTasks("done running")
	if err := os.Remove(p.matches("warehouse/batches/*/runs.parquet")[0]); err != nil {
		t.Fatal(err)
	}
	p.run("check", "--repair")
	watched := p.matches("warehouse/sweeps/p/1/reports/*.json")
	sweep, stderr := p.startSweep()
	p.until("the attachment", func() bool { return len(p.matches("warehouse/sweeps/p/1/reports/*.json")) > len(watched) })
	p.open(2)
	p.expectExit(sweep, stderr, 0)
	if ran := p.read("ran"); ran != "1\n2\n1\n" || p.number("select count(*) from p") != 2 {
		t.Errorf("the runs were %q:\n%s", ran, stderr)
	}
}
