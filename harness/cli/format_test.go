package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The folder holds specs and the warehouse that they made: with replaced batches, a
// rerun, failed runs, and summaries both stored and not. It must never be made again.
func TestAWarehouseOfFormat1OpensWhole(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	if err := os.CopyFS(p.dir, os.DirFS("testdata/format1")); err != nil {
		t.Fatal(err)
	}
	queries, err := filepath.Glob("testdata/format1/expected/*.sql")
	if err != nil || len(queries) == 0 {
		t.Fatalf("no queries: %v", err)
	}
	for _, path := range queries {
		query, want := readFile(t, path), readFile(t, strings.TrimSuffix(path, ".sql")+".csv")
		if got := p.run("sql", "--format", "csv", query); got != want {
			t.Errorf("%sgives\n%swant\n%s", query, got, want)
		}
	}
	for command, want := range map[string]string{
		"run queue.toml --dry-run": `queue +2 +16 +16 +0`,
		"run log.toml --dry-run":   `log +2 +2 +2 +0`,
		"run own.toml --dry-run":   `own +2 +4 +2 +2`,
		"status":                   `queue\.8 +done`,
		"status own --log 2":       `level 2 is too high`,
	} {
		if got := p.run(strings.Fields(command)...); !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%s prints no %s:\n%s", command, want, got)
		}
	}
	p.run("check")
	p.run("plot", "queue")
	if len(p.matches("warehouse/figures/queue/waits.*")) != 4 {
		t.Error("the stored spec's figure was not drawn")
	}
	p.run("run", "queue.toml", "--replications", "9", "--no-plots")
	if runs := p.number("select count(*) from queue"); runs != 18 {
		t.Errorf("the grown experiment has %v runs, want 18", runs)
	}
}

// This one has the files that were added to format 1: checksums, lists of runs, texts and kept files.
// It too must never be made again.
func TestAWarehouseOfFormat1WithChecksumsOpensWhole(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	if err := os.CopyFS(p.dir, os.DirFS("testdata/format1_checksums")); err != nil {
		t.Fatal(err)
	}
	p.run("check")
	query := `select level, height, verdict, name, bytes, (select count(*) from "own@1") as earlier, (select count(*) from series) as bins
		from own_steady join files using (run_id) order by level`
	want := "level,height,verdict,name,bytes,earlier,bins\n1,1,fine,out.csv,4,1,4\n2,2,fine,out.csv,4,1,4\n"
	if got := p.run("sql", "--format", "csv", query); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

// This one has a divided file of series, and no summary. It too must never be made again.
func TestAWarehouseOfFormat2OpensWhole(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	if err := os.CopyFS(p.dir, os.DirFS("testdata/format2")); err != nil {
		t.Fatal(err)
	}
	p.run("check")
	query := `select metric, count(*) as bins, sum(weight)::bigint as weight, round(any_value(mean), 6) as mean
		from series join tiny_summary using (metric) where metric in ('mean_wait', 'utilization') group by all order by all`
	want := "metric,bins,weight,mean\nmean_wait,8400,126,177.666667\nutilization,8400,116953,0.054964\n"
	if got := p.run("sql", "--format", "csv", query); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
