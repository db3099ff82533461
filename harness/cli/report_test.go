package cli_test

import (
	"encoding/json"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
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

func TestAPrintedReportLosesNothing(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	b := p.openTab()
	p.run("run", "ems_stale", "--replications", "2", "--set", "horizon=3000", "--set", "bins=40")
	b.visit("file://" + filepath.Join(p.dir, "warehouse/figures/ems_stale/report.html"))
	// A4 is narrower than Letter. Within the page's margins it has 180 mm, or 680 pixels.
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
	if err != nil {
		t.Fatal(err)
	}
	lost := b.text(`(document.body.style.width = "680px", document.body.style.margin = 0, [...document.body.querySelectorAll("*")]
		.filter((e) => e.getBoundingClientRect().right > 680.5 || e.scrollWidth > e.clientWidth + 1 || !e.checkVisibility())
		.map((e) => e.outerHTML.slice(0, 80)))`)
	if lost != "" || b.text(`document.querySelector("h3").textContent`) != "Conclusions" {
		t.Errorf("the report does not begin with its conclusions, or these are cut or hidden: %.500s", lost)
	}
}

func TestATablesLaTeXCompilesWithEveryRow(t *testing.T) {
	t.Parallel()
	needProgram(t, "pdflatex")
	needProgram(t, "pdftotext")
	labels, _ := json.Marshal([]string{`50% & $x_1^2 #{~}\`, "[γ] ± 待 é", "*a<b>|"})
	p := newProject(t, map[string]string{
		"p.toml":   "study = 'probe'\nreplications = 3\n[sweep]\nlevel = {from = 101, to = 220, step = 1}\nlabel = " + string(labels),
		"main.tex": `\documentclass{article}\usepackage{booktabs,graphicx,longtable}\begin{document}\input{long}\input{short}\end{document}`,
	})
	p.run("run", "p.toml", "--no-plots")
	p.write("long.tex", p.run("table", "--rows", "level", "--columns", "label", "--format", "latex"))
	p.write("short.tex", p.run("table", "--rows", "label", "--where", "level=101", "--where", "level=220", "--baseline", "level=101", "--format", "latex"))
	p.tool("pdflatex", "-halt-on-error", "-interaction=nonstopmode", "main.tex")
	rows := regexp.MustCompile(`(?m)^\s*[12]\d\d .*[±[]`).FindAllString(p.tool("pdftotext", "-layout", "main.pdf", "-"), -1)
	log, _ := os.ReadFile(filepath.Join(p.dir, "main.log"))
	if len(rows) != 120 || strings.Contains(string(log), `Overfull \hbox`) {
		t.Errorf("the document has %d of 120 rows, or is too wide", len(rows))
	}
}
