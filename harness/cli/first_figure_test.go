package cli_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

const firstFigurePage = "guides/first-figure.md"

func firstFigureProject(t *testing.T, specPrefix string) *project {
	t.Helper()
	t.Parallel()
	return newProject(t, map[string]string{
		"backfill.toml": specPrefix + blocks(t, firstFigurePage, "toml")[0],
		"jobs.txt":      readFile(t, docs+"examples/jobs.txt"),
	})
}

func TestTheFirstPageGoesFromALogToAFigure(t *testing.T) {
	if words := len(strings.Fields(readFile(t, docs+firstFigurePage))); words >= 800 {
		t.Errorf("the page has %d words; keep it under 800", words)
	}
	if testing.Short() {
		t.Skip("draws many figures")
	}
	p := firstFigureProject(t, "")
	output := p.shell(strings.Join(blocks(t, firstFigurePage, "sh"), ""))
	for _, want := range []string{`format +sacct`, `270 runs finished`, `270 already done, 180 to do`, `\neasy +0\.3 +mean_wait +0\.\d+ +0\.\d+ +0\.\d+ +50 `} {
		if !regexp.MustCompile(want).MatchString(output) {
			t.Errorf("the output lacks %s:\n%s", want, output)
		}
	}
	for _, made := range []string{"waits.pdf", "waits.svg", "waits.png", "waits.csv", "waits.tex", "warehouse/figures/backfill/report.html"} {
		if len(p.matches(made)) == 0 {
			t.Errorf("there is no %s", made)
		}
	}
}

func TestTheUsefulQueriesGiveRows(t *testing.T) {
	p := firstFigureProject(t, "record = ['jobs']\n")
	p.run("run", "backfill.toml", "--replications", "2", "--no-plots")
	page := p.serve()
	for _, query := range blocks(t, "reference/tables.md", "sql") {
		page.query(query, 200, `"rows":[{`)
		if rows := p.run("sql", "--format", "csv", query); strings.Count(rows, "\n") < 2 {
			t.Errorf("%s gives only %s", query, rows)
		}
	}
	exports := blocks(t, "reference/tables.md", "sh")
	p.shell(exports[slices.IndexFunc(exports, func(block string) bool { return strings.Contains(block, "gridsweep export") })])
}
