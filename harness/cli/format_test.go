package cli_test

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// Each fixture is a warehouse, the specs that made it, and queries with the answers of the release that wrote it.
// None may ever be made again.
//
//   - format1 has no checksums. It has replaced batches, a rerun, failed runs, and summaries both stored and not.
//   - format1_checksums has what was added to that format: checksums, lists of runs, texts and kept files.
//   - format1_names has experiments and parameters with names that are now reserved, a search, and text in Latin-1.
//   - format2 has a divided file of series, and no summary.
//   - format3, the current one, has NaN, infinity and a metric called Δt.
var oldFixtures = []string{"format1", "format1_checksums", "format1_names", "format2"}

func openFixture(t *testing.T, name string) *project {
	t.Helper()
	t.Parallel()
	p := newProject(t, nil)
	if err := os.CopyFS(p.dir, os.DirFS(filepath.Join("testdata", name))); err != nil {
		t.Fatal(err)
	}
	return p
}

func (p *project) expectFixtureWhole() {
	p.Helper()
	queries := p.matches("expected/*.sql")
	if len(queries) == 0 {
		p.Fatal("the fixture has no queries")
	}
	for _, path := range queries {
		query, want := readFile(p.T, path), readFile(p.T, strings.TrimSuffix(path, ".sql")+".csv")
		if got := p.run("sql", "--format", "csv", query); got != want {
			p.Errorf("%sgives\n%swant\n%s", query, got, want)
		}
	}
}

// expectSaid runs a command, and looks for a pattern in all that it prints.
func (p *project) expectSaid(command, pattern string) {
	p.Helper()
	said, _ := p.command(strings.Fields(command)...).CombinedOutput()
	if !regexp.MustCompile(pattern).Match(said) {
		p.Errorf("%s prints no %s:\n%s", command, pattern, said)
	}
}

// eachStored calls visit for every file and folder of the warehouse.
func (p *project) eachStored(visit func(path string, entry fs.DirEntry) error) {
	p.Helper()
	err := filepath.WalkDir(filepath.Join(p.dir, "warehouse"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return visit(path, entry)
	})
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) storedFiles() map[string]string {
	p.Helper()
	files := map[string]string{}
	p.eachStored(func(path string, entry fs.DirEntry) error {
		files[path] = "a folder"
		if !entry.IsDir() {
			files[path] = readFile(p.T, path)
		}
		return nil
	})
	return files
}

// forbidWrites makes the warehouse read-only. That does not stop root, so another user then runs the commands.
func (p *project) forbidWrites() {
	p.Helper()
	setMode := func(mode fs.FileMode) {
		p.eachStored(func(path string, _ fs.DirEntry) error { return os.Chmod(path, mode) })
	}
	setMode(0o555)
	p.Cleanup(func() { setMode(0o755) })
	if os.Geteuid() == 0 {
		const nobody = 65534
		p.program, p.user = copyProgram(p.T, p.dir), &syscall.Credential{Uid: nobody, Gid: nobody}
		if err := os.Chmod(filepath.Dir(p.dir), 0o755); err != nil {
			p.Fatal(err)
		}
	}
}

func TestAnOldWarehouseIsMigratedAndOpensWhole(t *testing.T) {
	t.Parallel()
	for _, name := range oldFixtures {
		t.Run(name, func(t *testing.T) {
			p := openFixture(t, name)
			p.expectSaid("plans", "now has format 3")
			p.expectFixtureWhole()
			p.run("check", "--repair")
			if aside := p.matches("warehouse/damaged/*"); len(aside) > 0 && name != "format1_names" {
				t.Errorf("a repair has set aside %v", aside)
			}
		})
	}
}

func TestAWarehouseOfFormat3OpensWholeAsItIs(t *testing.T) {
	p := openFixture(t, "format3")
	before := p.storedFiles()
	p.expectFixtureWhole()
	p.expectSaid("run own.toml --dry-run", `own +2 +2 +2 +0`)
	p.run("check")
	if !maps.Equal(p.storedFiles(), before) {
		t.Error("the warehouse was written")
	}
}

func TestAnOldWarehouseThatIsReadOnlyOpensWhole(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"format1", "format1_names"} {
		t.Run(name, func(t *testing.T) {
			p := openFixture(t, name)
			p.forbidWrites()
			before := p.storedFiles()
			p.expectFixtureWhole()
			if !maps.Equal(p.storedFiles(), before) {
				t.Error("the warehouse was written")
			}
		})
	}
}

func TestADryRunCountsOldRunsAsDoneAndWritesNothing(t *testing.T) {
	p := openFixture(t, "format1")
	before := p.storedFiles()
	p.expectSaid("run queue.toml --dry-run", `queue +2 +16 +16 +0`)
	p.expectSaid("run log.toml --dry-run", `log +2 +2 +0 +2`) // Its study has a new version.
	p.expectSaid("run own.toml --dry-run", `own +2 +4 +2 +2`)
	p.expectSaid("remove queue --dry-run", `queue +16 +0`)
	p.run("check")
	if !maps.Equal(p.storedFiles(), before) {
		t.Error("the warehouse was written")
	}
}

func TestWorkGoesOnInAMigratedWarehouse(t *testing.T) {
	p := openFixture(t, "format1")
	p.expectSaid("status", `queue\.8 +done`)
	p.expectSaid("status own --log 2", `level 2 is too high`)
	p.run("plot", "queue")
	if len(p.matches("warehouse/figures/queue/waits.*")) != 4 {
		t.Error("the stored spec's figure was not drawn")
	}
	p.expectSaid("run queue.toml --replications 9 --no-plots", "18 runs planned, 16 already done")
	if runs := p.number("select count(*) from queue"); runs != 18 {
		t.Errorf("the grown experiment has %v runs, want 18", runs)
	}
}

func TestAReservedNameIsRefusedAndAStoredOneRenamed(t *testing.T) {
	p := openFixture(t, "format1_names")
	p.expectSaid("plans", `(?s)files is now called files_1.*optima is now called optima_2`)
	for _, name := range []string{"optima", "sensitivities", "files"} {
		p.expectSaid("run plain.toml --name "+name, name+`" is taken by the warehouse`)
	}
	p.expectSaid("run named.toml", `"level_name" is taken`)
	p.expectSaid("run plain.toml --name files_1 --no-plots", "2 already done, 0 to do")
}

func TestCheckFindsAndMendsStoredTextThatIsNotUTF8(t *testing.T) {
	p := openFixture(t, "format1_names")
	p.expectSaid("export", "check --repair")
	p.expectSaid("check", `jobs.parquet +is damaged: it has text that is not UTF-8 +latin1`)
	p.run("check", "--repair")
	p.run("export")
	if jobs := p.number("select count(*) from jobs join latin1 using (run_id) where partition = 'g\uFFFDn'"); jobs != 2 {
		t.Errorf("%v jobs are left, want 2", jobs)
	}
}

// A limit of 0 on a file's size stands in for a full disk, on which the migration fails too.
func TestRemoveFreesAFullDiskThatHoldsAnOldWarehouse(t *testing.T) {
	p := openFixture(t, "format1")
	limited := exec.Command("sh", "-c", "ulimit -f 0; exec gridsweep remove log own queue")
	limited.Dir = p.dir
	output, err := limited.CombinedOutput()
	if left := p.matches("warehouse/batches/*"); err != nil || len(left) > 0 || !strings.Contains(string(output), "keeps its old format") {
		t.Errorf("%v, and %v are left: %s", err, left, output)
	}
}

func TestAnOldWarehouseIsMergedWholeAndNotWritten(t *testing.T) {
	t.Parallel()
	for _, name := range oldFixtures {
		t.Run(name, func(t *testing.T) {
			p := openFixture(t, name)
			before := p.storedFiles()
			p.run("merge", "warehouse", "-w", "merged")
			if !maps.Equal(p.storedFiles(), before) {
				t.Error("the other warehouse was written")
			}
			p.shell("rm -r warehouse; mv merged warehouse")
			p.expectFixtureWhole()
		})
	}
}
