package results

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/store"
)

func mustRemove(ctx context.Context, t *testing.T, w *Warehouse, experiments ...string) []Removal {
	t.Helper()
	removals, err := w.Remove(ctx, experiments, false)
	if err != nil {
		t.Fatal(err)
	}
	return removals
}

// age makes every file and folder look as if nothing had touched it for an hour.
func age(t *testing.T, w *Warehouse) {
	t.Helper()
	past := time.Now().Add(-time.Hour)
	err := filepath.Walk(w.Dir(), func(path string, _ os.FileInfo, err error) error {
		return errors.Join(err, os.Chtimes(path, past, past))
	})
	if err != nil {
		t.Fatal(err)
	}
}

// expectOnly checks that a warehouse is sound, and has on disk these runs with their kept files and no others.
func expectOnly(t *testing.T, w *Warehouse, runs ...int) {
	t.Helper()
	if found, err := Check(t.Context(), w.Dir()); err != nil || len(found.Faults) > 0 {
		t.Errorf("the check finds %v (%v)", found.Faults, err)
	}
	var want, stored, kept []string
	for _, run := range runs {
		want = append(want, fmt.Sprint("r", run))
	}
	for _, name := range filesUnder(t, w.Dir()) {
		path := filepath.Join(w.Dir(), name)
		switch {
		case strings.HasPrefix(name, "files/"):
			content, _ := os.ReadFile(path)
			kept = append(kept, strings.Replace(string(content), "run ", "r", 1))
		case strings.HasPrefix(name, "batches/") && strings.HasSuffix(name, "/runs.parquet"):
			table, err := columnar.ReadFile(path, "run_id")
			if err != nil {
				t.Fatal(err)
			}
			stored = append(stored, table[0].Texts...)
		case strings.Contains("/"+name, "/."):
			t.Errorf("%s is left", name)
		}
	}
	for _, list := range [][]string{want, stored, kept} {
		slices.Sort(list)
	}
	if !slices.Equal(slices.Compact(stored), want) || !slices.Equal(kept, want) {
		t.Errorf("the runs %v and the files of %v are stored, want %v", stored, kept, want)
	}
}

// atEachStep removes "e", which has the runs 0 to 5, from a new warehouse once for each step of a removal, and calls
// meanwhile at that step. The experiment "f" shares the runs 1 and 2, which lie in different batches.
func atEachStep(t *testing.T, meanwhile, afterwards func(w *Warehouse, like *Plan)) {
	t.Helper()
	sound, plan := newWarehouse(t, 6)
	complete(t, sound, plan)
	complete(t, sound, planOf(plan, "f", 1, 2))
	for step, reached := 1, true; reached; step++ {
		w := copyOf(t, sound)
		calls := 0
		mustRemove(snapshots{t.Context(), func() {
			calls++
			if calls == step {
				meanwhile(w, plan)
			}
		}}, t, w, "e")
		reached = calls >= step
		if reached {
			afterwards(w, plan)
		} else if step < 8 {
			t.Fatalf("a removal has only %d steps", calls)
		}
	}
}

func TestASweepThatStartsDuringARemovalLosesNoRunThatItCountedAsDone(t *testing.T) {
	atEachStep(t,
		func(w *Warehouse, like *Plan) { complete(t, w, planOf(like, "g", 3, 2)) },
		func(w *Warehouse, _ *Plan) { expectOnly(t, w, 1, 2, 3, 4) })
}

func TestTwoRemovalsAtOnceStrandNothing(t *testing.T) {
	atEachStep(t,
		func(w *Warehouse, _ *Plan) { mustRemove(t.Context(), t, w, "f") },
		func(w *Warehouse, _ *Plan) { expectOnly(t, w) })
}

func TestTidyingFinishesARemovalThatWasKilled(t *testing.T) {
	var killed *Warehouse
	atEachStep(t,
		func(w *Warehouse, _ *Plan) { killed = copyOf(t, w) },
		func(*Warehouse, *Plan) {
			age(t, killed)
			if err := killed.Tidy(); err != nil {
				t.Fatal(err)
			}
			expectOnly(t, killed, 1, 2)
		})
}

func TestACompactionDoesNotBringBackWhatIsRemovedMeanwhile(t *testing.T) {
	for _, step := range []int{1, 2 * fanIn, 4 * fanIn} {
		w, plan := newWarehouse(t, 2*fanIn)
		complete(t, w, plan)
		complete(t, w, planOf(plan, "f", 1, 2))
		calls := 0
		err := w.Compact(snapshots{t.Context(), func() {
			calls++
			if calls == step {
				mustRemove(t.Context(), t, w, "e")
			}
		}})
		if err != nil {
			t.Fatal(err)
		}
		expectOnly(t, w, 1, 2)
	}
}

// Every experiment keeps a file of one content, so each removal would like to delete what a sweep is committing.
func TestARemovalNeverTakesAFileFromACommitUnderWay(t *testing.T) {
	w, like := newWarehouse(t, 0)
	var sweeps sync.WaitGroup
	for sweep := range 3 {
		sweeps.Go(func() {
			own := at(w.Dir())
			for round := range 25 {
				run := 100*sweep + round
				name := fmt.Sprint("x", run)
				attempt := marked(run, 1, false)
				attempt.Files = map[string][]byte{"same.txt": []byte("the same")}
				_, err := own.SavePlan(planOf(like, name, run, 1))
				err = errors.Join(err, own.Commit(Producer{Study: "s"}, []Attempt{attempt}))
				time.Sleep(rand.N(3 * time.Millisecond))
				if files, _ := store.Names(filepath.Join(w.inner.Path("files"), sameDigest[:2])); !slices.Contains(files, sameDigest+".txt") {
					t.Errorf("the file of %s is gone", name)
				}
				_, removeErr := own.Remove(t.Context(), []string{name}, false)
				if err := errors.Join(err, removeErr); err != nil {
					t.Error(err)
				}
			}
		})
	}
	sweeps.Wait()
	expectOnly(t, w)
}

var sameDigest = fmt.Sprintf("%x", sha256.Sum256([]byte("the same")))

func TestRunsThatOnlyTheRemovedShareAreDroppedWithNoCopy(t *testing.T) {
	w, plan := newWarehouse(t, 4)
	complete(t, w, plan)
	complete(t, w, planOf(plan, "f", 1, 2))
	before, _ := store.Names(filepath.Join(w.Dir(), "batches"))
	removals := mustRemove(snapshots{t.Context(), func() {
		now, _ := store.Names(filepath.Join(w.Dir(), "batches"))
		if slices.ContainsFunc(now, func(id string) bool { return !slices.Contains(before, id) }) {
			t.Error("a batch was written")
		}
	}}, t, w, "e", "f")
	if want := []Removal{{Deleted: 4}, {Deleted: 2}}; !slices.Equal(removals, want) {
		t.Errorf("the counts are %v, want %v", removals, want)
	}
	expectOnly(t, w)
}

func TestARemovalTakesStrayRunsButNotThoseOfALostPlan(t *testing.T) {
	for _, state := range []string{"deleted", "lost", "set aside"} {
		w, plan := newWarehouse(t, 2)
		complete(t, w, plan)
		complete(t, w, planOf(plan, "f", 2, 2))
		files, err := w.inner.PlanFiles("f")
		err = errors.Join(err, os.Remove(filepath.Join(w.inner.Path("plans", "f"), files[0])))
		want := []int{2, 3}
		switch state {
		case "deleted":
			want = nil
			err = errors.Join(err, os.RemoveAll(w.inner.Path("plans", "f")))
		case "set aside":
			expectRepair(t, w, "f")
		}
		if err != nil {
			t.Fatal(err)
		}
		mustRemove(t.Context(), t, w, "e")
		if want != nil && len(complete(t, w, planOf(plan, "f", 2, 2))) > 0 {
			t.Errorf("the runs of a plan that is %s were deleted", state)
		}
		expectOnly(t, w, want...)
	}
}

func TestTidyingTakesTheFilesOfSupersededAttemptsAndOfKilledWriters(t *testing.T) {
	w, plan := newWarehouse(t, 2*fanIn)
	failed := Attempt{RunID: "r0", Error: "broke", Files: map[string][]byte{"stdout": []byte("why")}}
	mustCommit(t, w, failed)
	complete(t, w, plan)
	live, err := w.inner.Store.Live()
	_, mergeErr := w.inner.Merge(t.Context(), live, nil, true)
	err = errors.Join(err, mergeErr)
	id := store.NewID()
	for _, name := range []string{"." + id + ".duckdb", "." + id + ".duckdb.wal", "plans/e/." + id + ".tmp", "derived/e/." + id + ".tmp"} {
		err = errors.Join(err, os.WriteFile(filepath.Join(w.Dir(), name), nil, 0o666))
	}
	err = errors.Join(err, w.Tidy())
	if err != nil || !store.Exists(filepath.Join(w.Dir(), "."+id+".duckdb")) {
		t.Fatalf("an export under way loses its file: %v", err)
	}
	age(t, w)
	if err := w.Tidy(); err != nil {
		t.Fatal(err)
	}
	expectOnly(t, w, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
}

func TestASummaryThatWasHalfDeletedByAKillIsNoDamage(t *testing.T) {
	w, plan := newWarehouse(t, 1)
	complete(t, w, plan)
	summary := store.Glob(w.Dir(), "derived/e/*")[0]
	hidden := store.Temporary(filepath.Dir(summary))
	if err := errors.Join(os.Rename(summary, hidden), os.Remove(filepath.Join(hidden, "steady.parquet"))); err != nil {
		t.Fatal(err)
	}
	if found, err := Check(t.Context(), w.Dir()); err != nil || len(found.Faults) > 0 {
		t.Errorf("the check finds %v (%v)", found.Faults, err)
	}
	age(t, w)
	if err := w.Tidy(); err != nil {
		t.Fatal(err)
	}
	expectOnly(t, w, 0)
}

func TestAnExportTakesWhatAKilledOneLeftInItsFolder(t *testing.T) {
	w, _ := newWarehouse(t, 1)
	elsewhere := at(t.TempDir())
	left := filepath.Join(elsewhere.Dir(), "."+store.NewID()+".duckdb")
	err := errors.Join(os.WriteFile(left, nil, 0o666), os.WriteFile(left+".wal", nil, 0o666), os.WriteFile(left+".mine", nil, 0o666))
	age(t, elsewhere)
	err = errors.Join(err, w.Export(t.Context(), means, filepath.Join(elsewhere.Dir(), "x.duckdb")))
	if files := filesUnder(t, elsewhere.Dir()); err != nil || !slices.Equal(files, []string{filepath.Base(left) + ".mine", "x.duckdb"}) {
		t.Errorf("the folder has %v (%v)", files, err)
	}
}
