package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const docs = "../../docs/"

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// blocks returns a page's code blocks in one language.
func blocks(t *testing.T, page, language string) (found []string) {
	t.Helper()
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(readFile(t, docs+page), -1) {
		found = append(found, match[1])
	}
	if len(found) == 0 {
		t.Fatalf("%s has no %s", page, language)
	}
	return found
}

func (p *project) shell(script string) string {
	p.Helper()
	shell := exec.Command("sh", "-e", "-c", script)
	shell.Dir = p.dir
	output, err := shell.CombinedOutput()
	if err != nil {
		p.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func tutorialProject(t *testing.T, specPrefix string) *project {
	t.Helper()
	t.Parallel()
	specs := blocks(t, "tutorial.md", "toml")
	files := map[string]string{"backfill.toml": specPrefix + specs[0], "site.toml": specs[1], "more_gpus.toml": specs[2]}
	for _, name := range []string{"jobs.txt", "cluster/sacct.txt", "cluster/slurm.conf", "cluster/assoc.txt"} {
		files[strings.TrimPrefix(name, "cluster/")] = readFile(t, docs+"examples/"+name)
	}
	return newProject(t, files)
}

func TestTheTutorialGoesFromSacctToAReport(t *testing.T) {
	if testing.Short() {
		t.Skip("draws many figures")
	}
	p := tutorialProject(t, "")
	output := p.shell(strings.Join(blocks(t, "tutorial.md", "sh"), ""))
	for _, want := range []string{`format +sacct`, `450 runs planned, 270 already done`, `\n1 +holds +Either kind`, `backfill +20 +20 +0`, `\nslurm +(0\.9[5-9]|1\.0[0-4])\d* +0\.(79|80)`} {
		if !regexp.MustCompile(want).MatchString(output) {
			t.Errorf("the output lacks %s:\n%s", want, output)
		}
	}
	for _, made := range []string{"look/sizes.png", "tails.pdf", "warehouse/figures/site/logged_waits.png", "warehouse/report.html", "warehouse/results.duckdb", "jobs.swf.gz"} {
		if len(p.matches(made)) == 0 {
			t.Errorf("there is no %s", made)
		}
	}
}

func TestTheDocumentedGridRuns(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"own.toml": blocks(t, "ems.md", "toml")[0]})
	p.run("run", "own.toml", "--no-plots", "--set", "horizon=20000")
	if p.number("select count(*) from segments") == 0 {
		t.Error("no segment ran")
	}
}

func TestThePythonExampleShowsThatPoolingServersCutsWaits(t *testing.T) {
	t.Parallel()
	needProgram(t, "python3")
	p := newProject(t, map[string]string{"sim.py": readFile(t, docs+"examples/command/sim.py"), "servers.toml": readFile(t, docs+"examples/command/servers.toml")})
	p.run("run", "servers.toml", "--no-plots", "--replications", "2", "--set", "load=0.7")
	if ratio := p.number("select max(mean) / min(mean) from servers_summary where metric = 'mean_wait' and warmup_method = 'yucesan'"); ratio < 3 {
		t.Errorf("one server waits %v times as long as four", ratio)
	}
}

func TestEveryLinkInTheDocsLeadsToAFile(t *testing.T) {
	pages, _ := filepath.Glob(docs + "*.md")
	for _, page := range append(pages, docs+"../README.md", docs+"../CHANGELOG.md") {
		for _, match := range regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`).FindAllStringSubmatch(readFile(t, page), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), match[1])); err != nil {
				t.Errorf("%s links to %s, which is not there", filepath.Base(page), match[1])
			}
		}
	}
}
