package cli_test

import (
	"encoding/json"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// quoted returns the text of a report's block of that class.
func quoted(t *testing.T, page, class string) string {
	t.Helper()
	match := regexp.MustCompile(`(?s)<pre class="` + class + `">(.*?)</pre>`).FindStringSubmatch(page)
	if match == nil {
		t.Fatalf("the report has no %s", class)
	}
	return html.UnescapeString(match[1])
}

func TestAReportsCommandAndSpecGiveItsVeryNumbers(t *testing.T) {
	t.Parallel()
	const log = "; MaxProcs: 4\n1 0 0 100 3 -1 -1 3 100 -1 1 1 1 1 1 1 -1 -1\n2 1 0 200 4 -1 -1 4 300 -1 1 1 1 1 1 1 -1 -1\n"
	for name, c := range map[string]struct {
		spec  string
		flags []string
	}{
		"settings and a swept parameter": {queueSpec, []string{"--replications", "3", "--seed=-7", "--set", "customers=300", "--confidence", "0.9"}},
		"a list and a file given by flags": {
			"study = 'steering'\n[fixed]\nload_spell = 50\n",
			[]string{"--replications", "2", "--set", "trace=it's.swf", "--set", `sites=[{name = "a: b", slots = 1}]`},
		},
		"a file beside the spec": {"study = 'replay'\n[fixed]\ntrace = \"it's.swf\"\n[sweep]\npolicy = ['fcfs', 'easy']\n", nil},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, map[string]string{"first.toml": c.spec, "it's.swf": log})
			p.run(append([]string{"run", "first.toml", "--name", "mine", "--no-plots"}, c.flags...)...)
			page := p.run("report", "-o", "-")
			elsewhere := newProject(t, map[string]string{"mine.toml": quoted(t, page, "spec"), "it's.swf": log})
			elsewhere.shell(quoted(t, page, "command") + " --no-plots")
			const numbers = "select metric, mean, ci_low, ci_high, n from mine_summary"
			if got, want := elsewhere.run("sql", "--format", "csv", numbers), p.run("sql", "--format", "csv", numbers); got != want {
				t.Errorf("%s gives\n%s\nand the report is of\n%s", quoted(t, page, "command"), got, want)
			}
		})
	}
}

func TestATablesLaTeXCompilesWithEveryRow(t *testing.T) {
	t.Parallel()
	needProgram(t, "pdflatex")
	needProgram(t, "pdftotext")
	labels, _ := json.Marshal([]string{`50% & $x_1^2 #{~}\`, "[γ] ± 待 é", "*a<b>|"})
	p := newProject(t, map[string]string{
		"p.toml":   "study = 'probe'\nreplications = 3\n[sweep]\nlevel = {from = 101, to = 220, step = 1}\nlabel = " + string(labels),
		"main.tex": `\documentclass{article}\usepackage{booktabs,graphicx,longtable}\begin{document}\input{long}\input{short}See Table \ref{tab:short_1}.\end{document}`,
	})
	p.run("run", "p.toml", "--no-plots")
	p.write("long.tex", p.run("table", "--rows", "level", "--columns", "label", "--format", "latex"))
	p.write("short.tex", p.run("table", "--rows", "label", "--where", "level=101", "--where", "level=220", "--baseline", "level=101",
		"--format", "latex", "--caption", "Up by 5% & more.", "--label", "tab:short_1"))
	p.tool("pdflatex", "-halt-on-error", "-interaction=nonstopmode", "main.tex")
	rows := regexp.MustCompile(`(?m)^\s*[12]\d\d .*[±[]`).FindAllString(p.tool("pdftotext", "-layout", "main.pdf", "-"), -1)
	if aux := p.read("main.aux"); !strings.Contains(aux, `\newlabel{tab:short_1}{{2}`) || !strings.Contains(aux, `Up by 5\% \& more.}`) {
		t.Errorf("the second table lacks its label or caption:\n%s", aux)
	}
	log, _ := os.ReadFile(filepath.Join(p.dir, "main.log"))
	if len(rows) != 120 || strings.Contains(string(log), `Overfull \hbox`) {
		t.Errorf("the document has %d of 120 rows, or is too wide", len(rows))
	}
}
