package cli_test

import (
	"testing"
	"time"
)

func TestSlurmSearchFindsTheWinnerThatALocalOneDoes(t *testing.T) {
	needTestbed(t, "slurm")
	t.Parallel()
	files := map[string]string{
		"s.sh": `echo "{\"cost\": $((($1 - 70) * ($1 - 70) + $2 % 5))}"`,
		"s.toml": `study = "command"
			command = ["sh", "s.sh", "{x}", "{seed}"]
			replications = 3
			search = {minimise = "cost", budget = 14, batch = 4, over = {x = {from = 0, to = 100}}}`,
	}
	const winner = "select params, mean, ci_low, n from optima"
	local := newProject(t, files)
	local.run("run", "s.toml", "--no-plots")
	p := newProject(t, files)
	p.run("run", "s.toml", "--no-plots", "--backend", "slurm")
	if got, want := p.run("sql", winner), local.run("sql", winner); got != want || p.number("select n from optima") != 3 {
		t.Errorf("on Slurm:\n%s\nlocally:\n%s", got, want)
	}
}

func TestSlurmSearchIsOneSweepThatPausesAndEndsWhileDetached(t *testing.T) {
	needTestbed(t, "slurm")
	t.Parallel()
	p := newHeldSearch(t)
	p.run("run", "p.toml", "--backend", "slurm", "--detach", "--runs-per-task", "100", "--hook", `echo "$GRIDSWEEP_STATE" >> hook`)
	p.write("open", "1000")
	p.until("a second round", func() bool { return len(p.status("--tasks")) > 1 })
	p.run("steer", "pause", "p")
	p.expectNoStart(4 * time.Second)
	if state := p.status()[0].State; state != "paused" {
		t.Errorf("the sweep is %s", state)
	}
	p.run("steer", "resume", "p")
	p.until("the hook", func() bool { return p.read("hook") != "" })
	if hook, sweeps := p.read("hook"), p.status("--all"); hook != "done\n" || len(sweeps) != 1 || p.number("select n from optima") != 3 {
		t.Errorf("the hook wrote %q, and the sweeps are %+v", hook, sweeps)
	}
}
