package cli_test

import "testing"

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
