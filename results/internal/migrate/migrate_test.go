package migrate

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gridsweep/gridsweep/results/internal/plans"
	"github.com/gridsweep/gridsweep/results/internal/query"
	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/results/internal/warehouse"
	"github.com/gridsweep/gridsweep/simcore"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// oldWarehouse writes a warehouse as format 1 had it, with no checksums. It has the experiments optima and optima_1,
// with two plans and a figure each. Each has one run, with a record called files.
func oldWarehouse(t *testing.T) string {
	t.Helper()
	w := warehouse.At(t.TempDir(), store.Overlay{})
	for i, name := range []string{"optima", "optima_1"} {
		rows := simcore.NewRows(simcore.Record{Columns: []simcore.Column{{Name: "x", Kind: simcore.KindInt}}}, 1)
		rows.Append(simcore.Int(10 + i))
		result := simcore.Result{Metrics: map[string]float64{"m": float64(i)}, Records: map[string]*simcore.Rows{"files": rows}}
		id := fmt.Sprint("r", i)
		must(t, w.Commit(warehouse.Producer{Study: "s"}, []warehouse.Attempt{{RunID: id, Result: result}}))
		plan := &plans.Plan{
			Experiment: name, Study: "s", Metrics: []plans.PlanMetric{{Name: "m"}},
			Records:   []plans.PlanRecord{{Name: "files", Columns: []plans.PlanColumn{{Name: "x", Kind: simcore.KindInt}}}},
			Scenarios: []plans.Scenario{{Runs: []plans.PlannedRun{{ID: id}}}},
			Analysis:  []byte(`{"search": {"direction": "highest"}}`),
		}
		for number := 1; number <= 2; number++ {
			must(t, w.WriteVersion(&plans.Version{Number: number, Digest: store.NewID(), Scenarios: 1, Runs: 1, Plan: plan}))
		}
		must(t, os.MkdirAll(w.Path("figures", name+"@1"), 0o777), os.WriteFile(w.Path("figures", name+"@1", "a.svg"), nil, 0o666))
	}
	newKeys := regexp.MustCompile(`"(seal|crc32c)": "\w+",|,\s+"runs": \{\s+"0"[^}]*\}`)
	for _, name := range slices.Concat(list(w, "manifests/*"), list(w, "plans/*/*.json")) {
		content, err := os.ReadFile(w.Path(name))
		must(t, err, os.WriteFile(w.Path(name), newKeys.ReplaceAll(content, nil), 0o666))
	}
	for _, name := range list(w, "batches/*/committed") {
		must(t, os.Remove(w.Path(name)))
	}
	must(t, os.WriteFile(w.MarkerPath(), []byte(`{"format": 1}`), 0o666))
	return w.Path()
}

// list returns the paths under the warehouse that match a pattern.
func list(w *warehouse.Warehouse, pattern string) []string {
	names, _ := fs.Glob(os.DirFS(w.Path()), pattern) // The patterns are valid.
	return names
}

func copyOf(t *testing.T, dir string) *warehouse.Warehouse {
	t.Helper()
	w := warehouse.At(t.TempDir(), store.Overlay{})
	must(t, os.CopyFS(w.Path(), os.DirFS(dir)))
	return w
}

// contents returns every file under a folder.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(content)
		return err
	}))
	return files
}

// expectWhole opens what was once an oldWarehouse, and reads all its rows under their new names.
func expectWhole(t *testing.T, dir string) {
	t.Helper()
	w, err := Open(dir)
	must(t, err)
	const sql = `select run_id, m, experiment, x from (from optima_2 union all from "optima_2@1" union all from optima_1)
		join _files_record using (run_id) order by all`
	var got string
	must(t, query.Run(t.Context(), w, query.Query{SQL: sql}, func(rows *query.Rows) error {
		for cells, ok := rows.Next(); ok; cells, ok = rows.Next() {
			got += fmt.Sprint(cells)
		}
		return nil
	}))
	if want := "[r0 0 optima_2 10][r0 0 optima_2 10][r1 1 optima_1 11]"; got != want {
		t.Errorf("the rows are %s, want %s", got, want)
	}
	version, err := w.Version("optima_2")
	must(t, err)
	if !bytes.Contains(version.Plan.Analysis, []byte(`"higher"`)) || !store.Exists(w.Path("figures", "optima_2@1")+"/a.svg") {
		t.Errorf("the figure is gone, or the analysis is %s", version.Plan.Analysis)
	}
}

func run(dir string) (said string) {
	Run(dir, func(line string) { said += line + "\n" })
	return said
}

// migrated returns the files of a copy of the warehouse after an undisturbed migration.
func migrated(t *testing.T, dir string) map[string]string {
	t.Helper()
	w := copyOf(t, dir)
	run(w.Path())
	return contents(t, w.Path())
}

func TestAMigrationSaysWhatItDidOnce(t *testing.T) {
	dir := oldWarehouse(t)
	said := run(dir)
	for _, want := range []string{"now has format 3", "8 files had no checksum", "optima is now called optima_2", "called _files_record"} {
		if strings.Count(said, want) != 1 {
			t.Errorf("%q is not said once in:\n%s", want, said)
		}
	}
	if again := run(dir); again != "" {
		t.Errorf("the second time it says %q", again)
	}
	expectWhole(t, dir)
}

func TestOpeningWritesNothing(t *testing.T) {
	dir := oldWarehouse(t)
	before := contents(t, dir)
	expectWhole(t, dir)
	if !maps.Equal(contents(t, dir), before) {
		t.Error("a file has changed")
	}
}

func TestAKillAfterAnyStepLosesNothing(t *testing.T) {
	old := oldWarehouse(t)
	want := migrated(t, old)
	for done, steps := 0, 1; done <= steps; done++ {
		w := copyOf(t, old)
		permit, err := w.Store.NewPermit()
		found, surveyErr := survey(w)
		must(t, err, surveyErr)
		steps = len(found.steps)
		for _, step := range found.steps[:done] {
			must(t, step(permit))
		}
		expectWhole(t, w.Path())
		run(w.Path())
		if !maps.Equal(contents(t, w.Path()), want) || len(list(w, ".*")) > 0 {
			t.Errorf("a kill after %d of %d steps leads to other files", done, steps)
		}
	}
}

func TestSeveralMigrationsAtOnceGiveWhatOneDoes(t *testing.T) {
	old := oldWarehouse(t)
	want := migrated(t, old)
	for range 8 {
		w := copyOf(t, old)
		var processes sync.WaitGroup
		for range 4 {
			processes.Go(func() {
				if said := run(w.Path()); strings.Contains(said, "keeps its old format") || strings.Contains(said, "is missing") {
					t.Error(said)
				}
			})
		}
		processes.Wait()
		if !maps.Equal(contents(t, w.Path()), want) {
			t.Fatal("the files differ")
		}
	}
}

func TestASlowMigrationDoesNotBringBackWhatWasDeletedAfterAnother(t *testing.T) {
	w := copyOf(t, oldWarehouse(t))
	_, err := apply(w, func(*changes) {
		run(w.Path())
		for _, name := range list(w, "manifests/*") {
			must(t, os.Remove(w.Path(name)))
		}
	})
	if left := list(w, "manifests/*"); !store.Vanished(err) || len(left) > 0 {
		t.Errorf("it ends with %v and leaves %v", err, left)
	}
}

func TestADamagedFileGetsNoChecksumUntilItIsPutBack(t *testing.T) {
	w := copyOf(t, oldWarehouse(t))
	path := w.Path(list(w, "batches/*/runs.parquet")[0])
	sound, err := os.ReadFile(path)
	must(t, err, os.WriteFile(path, make([]byte, len(sound)), 0o666))
	if said := run(w.Path()); !strings.Contains(said, path+" is damaged") || !strings.Contains(said, "now has format") {
		t.Errorf("it says:\n%s", said)
	}
	live, err := w.Store.Live()
	must(t, err)
	if !w.Store.Unsound(live[0]) || w.Store.Unsound(live[1]) {
		t.Error("the first batch should be unsound, and only that")
	}
	must(t, os.WriteFile(path, sound, 0o666), Again(w.Path()))
	expectWhole(t, w.Path())
}

func TestAFileThatHasLostItsChecksumToDamageIsNotGivenANewOne(t *testing.T) {
	w := copyOf(t, oldWarehouse(t))
	run(w.Path())
	for _, name := range slices.Concat(list(w, "manifests/*"), list(w, "plans/*/*.json")) {
		content, err := os.ReadFile(w.Path(name))
		must(t, err, os.WriteFile(w.Path(name), bytes.Replace(content, []byte("seal"), []byte("seam"), 1), 0o666))
	}
	if found, err := survey(w); err != nil || len(found.steps) > 0 {
		t.Errorf("there are %d steps (%v)", len(found.steps), err)
	}
}

func TestANewerFormatIsRefusedAndLeftAlone(t *testing.T) {
	w := copyOf(t, oldWarehouse(t))
	must(t, store.WriteJSON(w.MarkerPath(), warehouse.Marker{Format: 4}))
	before := contents(t, w.Path())
	run(w.Path())
	_, err := Open(w.Path())
	for _, err := range []error{err, Again(w.Path())} {
		if err == nil || !strings.Contains(err.Error(), "format version 4") || !maps.Equal(contents(t, w.Path()), before) {
			t.Errorf("got %v, or a file has changed", err)
		}
	}
}
