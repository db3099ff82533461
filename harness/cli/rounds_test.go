package cli_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// These specs plan their runs in several rounds.
var specsInRounds = map[string]string{
	"search": `study = "mm1"
		replications = 3
		warmup = "none"
		fixed = {customers = 200}
		search = {minimise = "mean_wait", budget = 100, over = {utilization = {from = 0.3, to = 0.8}}}`,
	"precision": `study = "mm1"
		warmup = "none"
		fixed = {customers = 500, utilization = 0.5}
		precision = {metric = "mean_wait", relative = 0.05}`,
}

func TestADetachedSweepMakesTheSameRoundsAsAnAttachedOne(t *testing.T) {
	t.Parallel()
	for name, text := range specsInRounds {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files := map[string]string{"p.toml": text}
			attached := newProject(t, files)
			attached.run("run", "p.toml", "--no-plots")
			detached := newProject(t, files)
			detached.run("run", "p.toml", "--detach", "--hook", `echo "$GRIDSWEEP_STATE" >> hook`)
			// The watcher has its own copy of the spec.
			detached.write("p.toml", "")
			detached.until("the hook", func() bool { return detached.read("hook") != "" })
			detached.until("the watcher to leave", func() bool { return len(detached.watchers()) == 0 })
			const runs = "select run_id, mean_wait from p order by all"
			if got, want := detached.run("sql", "--format", "csv", runs), attached.run("sql", "--format", "csv", runs); got != want {
				t.Errorf("%d runs when detached, and %d when attached", strings.Count(got, "\n")-1, strings.Count(want, "\n")-1)
			}
			if hook, sweeps := detached.read("hook"), detached.status("--all"); hook != "done\n" || len(sweeps) != 1 {
				t.Errorf("the hook wrote %q, and the sweeps are %+v", hook, sweeps)
			}
		})
	}
}

// newHeldSearch is a search of several rounds. Its runs note that they have begun, and wait while the file "open" has a lower count than that of runs begun.
func newHeldSearch(t *testing.T) *project {
	t.Helper()
	p := newProject(t, map[string]string{
		"s.sh": `echo "$1" >> "$HELD/began"
			until [ $(wc -l < "$HELD/began") -le "$(cat "$HELD/open")" ] 2>/dev/null; do [ -d "$HELD" ] || exit 1; sleep 0.05; done
			echo "$1" >> "$HELD/ran"
			echo "{\"cost\": $((($1 - 70) * ($1 - 70) + $2 % 5))}"`,
		"p.toml": `study = "command"
			command = ["sh", "s.sh", "{x}", "{seed}"]
			replications = 3
			search = {minimise = "cost", budget = 14, batch = 4, over = {x = {from = 0, to = 100}}}`,
	})
	p.env = []string{"HELD=" + p.dir}
	t.Cleanup(func() {
		_ = p.command("steer", "kill", "p").Run()
		p.until("the watcher to leave", func() bool { return len(p.watchers()) == 0 })
	})
	return p
}

func (p *project) lineCount(name string) int { return strings.Count(p.read(name), "\n") }

// expectNoStart watches a paused sweep for several of the executor's steps.
func (p *project) expectNoStart(watch time.Duration) {
	p.Helper()
	before := p.lineCount("began")
	time.Sleep(watch)
	if after := p.lineCount("began"); after != before {
		p.Errorf("%d runs began during the pause", after-before)
	}
}

func TestPauseHoldsTheNextRoundOfASearch(t *testing.T) {
	t.Parallel()
	p := newHeldSearch(t)
	const firstRound = 8
	p.write("open", fmt.Sprint(firstRound-1))
	sweep, stderr := p.startSweep("--workers", "1", "--hook", "echo ended >> hook")
	p.until("the first round's last run", func() bool { return p.lineCount("began") == firstRound })
	p.run("steer", "pause", "p")
	p.write("open", "1000")
	p.until("the second round to be planned", func() bool { return p.status()[0].State == "paused" && len(p.status("--tasks")) > firstRound })
	time.Sleep(time.Second)
	if began := p.lineCount("began"); began != firstRound {
		t.Errorf("%d runs began, and the first round has %d", began, firstRound)
	}
	p.run("steer", "resume", "p")
	p.expectExit(sweep, stderr, 0)
	if hook, sweeps := p.read("hook"), p.status("--all"); hook != "ended\n" || len(sweeps) != 1 || p.number("select n from optima") != 3 {
		t.Errorf("the hook wrote %q, and the sweeps are %+v", hook, sweeps)
	}
}

func TestKillEndsASearchForGood(t *testing.T) {
	t.Parallel()
	p := newHeldSearch(t)
	sweep, stderr := p.startSweep("--workers", "1")
	p.until("a run to begin", func() bool { return p.lineCount("began") == 1 })
	p.run("steer", "kill", "p")
	p.expectExit(sweep, stderr, 1)
	if sweeps := p.status("--all"); len(sweeps) != 1 || sweeps[0].State != "killed" || p.lineCount("began") != 1 {
		t.Errorf("%d runs began, and the sweeps are %+v", p.lineCount("began"), sweeps)
	}
}

func TestPauseHoldsRunsThatWaitForMemory(t *testing.T) {
	t.Parallel()
	p := newTurnstile(t, 4, 0)
	// No host has this much, so a run starts only when no other is under way.
	sweep, stderr := p.startSweep("--workers", "4", "--memory", "1000T")
	p.until("a run to begin", func() bool { return p.lineCount("began") == 1 })
	p.run("steer", "pause", "p")
	p.open(4)
	p.until("that run to end", func() bool { return p.lineCount("ran") == 1 })
	time.Sleep(1500 * time.Millisecond)
	if began := p.lineCount("began"); began != 1 {
		t.Errorf("%d runs began during the pause", began-1)
	}
	p.run("steer", "resume", "p")
	p.expectExit(sweep, stderr, 0)
	p.expectEachOnce(4)
}
