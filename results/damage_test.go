package results

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/plans"
	"github.com/gridsweep/gridsweep/results/internal/schema"
	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/results/internal/warehouse"
	"github.com/gridsweep/gridsweep/results/invalid"
	"github.com/gridsweep/gridsweep/simcore"
)

// means is an analyser that takes each run's metric as it is.
var means = Analyser{Version: "test", Analyse: func(_ context.Context, outcomes *Outcomes) (Derived, error) {
	// table has that many rows of zeros and empty texts.
	table := func(fields []columnar.Field, rows int) (columns []Column) {
		kinds := map[columnar.Type]simcore.Kind{
			columnar.Bigint: simcore.KindInt, columnar.Double: simcore.KindFloat, columnar.Boolean: simcore.KindBool,
		}
		for _, f := range fields {
			column := Column{Name: f.Name, Kind: simcore.KindText, Texts: make([]string, rows)}
			if f.Type != columnar.Varchar {
				column = Column{Name: f.Name, Kind: kinds[f.Type], Numbers: make([]float64, rows)}
			}
			columns = append(columns, column)
		}
		return columns
	}
	plan := outcomes.Plan()
	steady := table(slices.Concat(schema.DerivedFields["steady"], plans.MetricFields(plan)), plan.RunCount())
	scenarios := table(schema.DerivedFields["scenarios"], len(plan.Scenarios))
	row := 0
	for s, scenario := range plan.Scenarios {
		scenarios[0].Numbers[s] = float64(s)
		for r := range scenario.Runs {
			steady[0].Numbers[row], steady[1].Numbers[row] = float64(s), float64(r+1)
			for m := range plan.Metrics {
				steady[2+m].Numbers[row] = outcomes.Run(s, r).Metric(m)
			}
			row++
		}
	}
	estimates, claims := table(schema.DerivedFields["estimates"], 1), table(schema.DerivedFields["claims"], 0)
	return Derived{"scenarios": scenarios, "estimates": estimates, "steady": steady, "claims": claims}, nil
}}

// planOf is the plan of newWarehouse under another name, with other runs.
func planOf(like *Plan, name string, first, count int) *Plan {
	plan := *like
	plan.Experiment, plan.Scenarios = name, []Scenario{{}}
	for r := range count {
		plan.Scenarios[0].Runs = append(plan.Scenarios[0].Runs, PlannedRun{ID: fmt.Sprint("r", first+r), Seed: uint64(r + 1)})
	}
	return &plan
}

// complete does what a sweep would: it saves the plan, commits the missing runs two at a time, and keeps the summary.
// Each run keeps a file. It returns the runs that it did.
func complete(t *testing.T, w *Warehouse, plan *Plan) (done []int) {
	t.Helper()
	generations := map[int]int{}
	_, err := w.SavePlan(plan)
	err = errors.Join(err, w.Read(plan, func(outcomes *Outcomes) error {
		for r, run := range plan.Scenarios[0].Runs {
			var number int
			_, _ = fmt.Sscanf(run.ID, "r%d", &number)
			if outcome := outcomes.Run(0, r); !outcome.OK() {
				done = append(done, number)
				generations[number] = max(0, outcome.Generation())
			}
		}
		return nil
	}))
	for pair := range slices.Chunk(done, 2) {
		var attempts []Attempt
		for _, run := range pair {
			attempt := marked(run, float64(run), true)
			attempt.Generation = generations[run]
			attempt.Files = map[string][]byte{"out.csv": fmt.Appendf(nil, "run %d", run)}
			attempts = append(attempts, attempt)
		}
		err = errors.Join(err, w.Commit(Producer{Study: "s", Experiment: plan.Experiment}, attempts))
	}
	err = errors.Join(err, w.Read(plan, func(outcomes *Outcomes) error {
		derived, err := means.Analyse(t.Context(), outcomes)
		return errors.Join(err, outcomes.KeepDerived(means.Version, derived))
	}))
	if err != nil {
		t.Fatal(err)
	}
	return done
}

// allOf reads every view of an experiment.
func allOf(w *Warehouse, name string) (string, error) {
	query := fmt.Sprintf(`select x.m, y.m, value, marks.m, bytes from %[1]s x join %[1]s_steady y using (run_id)
		join series using (run_id) join marks using (run_id, experiment) join files using (run_id, experiment)
		where experiment = '%[1]s' order by all`, name)
	return ask(func(ctx context.Context, q Query, read func(*Rows) error) error {
		q.Analyser = means
		return w.Query(ctx, q, read)
	}, query)
}

func filesUnder(t *testing.T, dir string) (names []string) {
	t.Helper()
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}

var harms = map[string]func(path string, content []byte, rng *rand.Rand) error{
	"delete": func(path string, _ []byte, _ *rand.Rand) error { return os.Remove(path) },
	"truncate": func(path string, content []byte, rng *rand.Rand) error {
		return os.Truncate(path, int64(rng.IntN(len(content))))
	},
	"flip": func(path string, content []byte, rng *rand.Rand) error {
		content[rng.IntN(len(content))] ^= 1 << rng.IntN(8)
		return os.WriteFile(path, content, 0o666)
	},
}

// A victim is a file to harm, and the runs that are lost with it.
type victim struct {
	name string
	lost []int
}

// victimsIn returns one file of each kind that the experiment "a" uses. Its first batch has the runs 0 and 1.
func victimsIn(t *testing.T, w *Warehouse) []victim {
	t.Helper()
	live, err := w.inner.Store.Live()
	if err != nil {
		t.Fatal(err)
	}
	batch := warehouse.Holding(live, "s", store.NewRunSet([]string{"r0"}))[0]
	var victims []victim
	for _, name := range filesUnder(t, w.Dir()) {
		content, _ := os.ReadFile(filepath.Join(w.Dir(), name))
		switch {
		case len(content) == 0:
		case strings.Contains(name, batch.ID):
			victims = append(victims, victim{name, []int{0, 1}})
		case string(content) == "run 2":
			victims = append(victims, victim{name, []int{2}})
		case strings.HasPrefix(name, "plans/a/"),
			strings.HasPrefix(name, "derived/a/") && slices.Contains([]string{"steady.parquet", store.ChecksumsFile}, filepath.Base(name)):
			victims = append(victims, victim{name: name})
		}
	}
	return victims
}

func TestDamageToAnyFileIsFoundContainedAndRepaired(t *testing.T) {
	sound := at(t.TempDir())
	_, like := newWarehouse(t, 1)
	like.OpenMetrics = true
	a, b := planOf(like, "a", 0, 4), planOf(like, "b", 4, 2)
	complete(t, sound, a)
	complete(t, sound, b)
	wantA, errA := allOf(sound, "a")
	victims := victimsIn(t, sound)
	if errA != nil || strings.Count(wantA, "[") != 4 || len(victims) != 10 {
		t.Fatalf("the sound warehouse gives %s (%v) and the victims %v", wantA, errA, victims)
	}
	for i, victim := range victims {
		for how, harm := range harms {
			if testing.Short() && how != "flip" {
				continue
			}
			t.Run(how+" "+victim.name, func(t *testing.T) {
				t.Parallel()
				w := copyOf(t, sound)
				path := filepath.Join(w.Dir(), victim.name)
				content, err := os.ReadFile(path)
				err = errors.Join(err, harm(path, content, rand.New(rand.NewPCG(uint64(i), 1))))
				if err != nil {
					t.Fatal(err)
				}
				expectRightOrNamed(t, w, path, wantA)
				expect(t, w, "select sum(value), sum(m) from series join b using (run_id) where experiment = 'b'", "[9 9]")
				if len(complete(t, w, b)) > 0 {
					t.Error("the other experiment lost runs")
				}
				// A summary that has lost its checksums is never read, and is no fault.
				if how != "delete" || filepath.Base(path) != store.ChecksumsFile {
					expectRepair(t, w, "a")
				}
				if again := complete(t, w, a); !slices.Equal(again, victim.lost) {
					t.Errorf("the runs %v were repeated, want %v", again, victim.lost)
				}
				if got, want := shownInGo(t, w, a), shownInGo(t, sound, a); got != want {
					t.Errorf("after the repair it shows %s, want %s", got, want)
				}
			})
		}
	}
}

// expectRightOrNamed checks that a query of "a" gives the right answer, or names the damaged file and the way back.
// An experiment with no plan left is unknown.
func expectRightOrNamed(t *testing.T, w *Warehouse, path, want string) {
	t.Helper()
	got, err := allOf(w, "a")
	unknown := filepath.Dir(path) == w.inner.Path("plans", "a") && !store.Exists(path) && errors.Is(err, invalid.Err)
	named := errors.Is(err, ErrDamaged) && strings.Contains(err.Error(), path) && strings.Contains(err.Error(), "check --repair")
	if !unknown && !named && (err != nil || got != want) {
		t.Errorf("the query gives %s (%v)", got, err)
	}
}

// expectRepair checks that a warehouse has faults, all of one experiment, and that a repair ends them and deletes no file.
func expectRepair(t *testing.T, w *Warehouse, experiment string) {
	t.Helper()
	found, err := Check(t.Context(), w.Dir())
	if err != nil || len(found.Faults) == 0 {
		t.Fatalf("the check finds nothing: %v", err)
	}
	for _, fault := range found.Faults {
		if !slices.Equal(fault.Experiments, []string{experiment}) {
			t.Errorf("%s is said to affect %v", fault.Path, fault.Experiments)
		}
	}
	before := filesUnder(t, w.Dir())
	if _, err := Repair(t.Context(), w.Dir()); err != nil {
		t.Fatal(err)
	}
	after := filesUnder(t, w.Dir())
	for _, name := range before {
		if !slices.ContainsFunc(after, func(now string) bool { return strings.HasSuffix(now, name) }) {
			t.Errorf("the repair deleted %s", name)
		}
	}
	if found, err := Check(t.Context(), w.Dir()); err != nil || len(found.Faults) > 0 {
		t.Errorf("after the repair: %v (%v)", found.Faults, err)
	}
}

func TestADamagedMarkerIsWrittenAgain(t *testing.T) {
	for how, harm := range harms {
		w, _ := newWarehouse(t, 1)
		content, err := os.ReadFile(w.inner.MarkerPath())
		err = errors.Join(err, harm(w.inner.MarkerPath(), content, rand.New(rand.NewPCG(1, 1))))
		if err != nil {
			t.Fatal(how, err)
		}
		expectRepair(t, w, "e")
		if _, err := Open(w.Dir()); err != nil {
			t.Errorf("%s: %v", how, err)
		}
	}
}

func TestALostRerunIsRepeatedAndDoesNotBringBackWhatItSuperseded(t *testing.T) {
	for _, lost := range []string{"batches/%s/runs.parquet", "manifests/%s.json"} {
		w, plan := newWarehouse(t, 2)
		complete(t, w, plan)
		rerun := marked(1, 99, true)
		rerun.Generation = 1
		mustCommit(t, w, rerun)
		live, _ := w.inner.Store.Live()
		latest := live[slices.IndexFunc(live, func(batch *store.Manifest) bool { return batch.Runs[1] != nil })]
		if err := os.Remove(w.inner.Path(fmt.Sprintf(lost, latest.ID))); err != nil {
			t.Fatal(err)
		}
		expectRepair(t, w, "e")
		if again := complete(t, w, plan); !slices.Equal(again, []int{1}) {
			t.Errorf("without %s the runs %v were repeated", lost, again)
		}
	}
}

func TestADamagedMergeGivesWayToItsInputs(t *testing.T) {
	w, plan := newWarehouse(t, 2*fanIn)
	complete(t, w, plan)
	if err := w.Compact(t.Context()); err != nil {
		t.Fatal(err)
	}
	live, _ := w.inner.Store.Live()
	if err := errors.Join(os.Truncate(w.inner.Store.TablePath(live[0].ID, schema.SeriesTable), 9), w.inner.Store.Collect(0, 0)); err != nil {
		t.Fatal(err)
	}
	expectRepair(t, w, "e")
	if again := complete(t, w, plan); len(again) > 0 {
		t.Errorf("the runs %v were repeated", again)
	}
}

func TestCompactionPassesOverADamagedBatch(t *testing.T) {
	w, plan := newWarehouse(t, 2*fanIn+2)
	complete(t, w, plan)
	live, _ := w.inner.Store.Live()
	path := w.inner.Store.TablePath(live[0].ID, schema.SeriesTable)
	content, err := os.ReadFile(path)
	err = errors.Join(err, harms["flip"](path, content, rand.New(rand.NewPCG(1, 1))), w.Compact(t.Context()))
	if err != nil {
		t.Fatal(err)
	}
	if after, _ := w.inner.Store.Live(); len(after) != 2 || !slices.Contains(after, live[0]) {
		t.Errorf("%d batches are left, want the merged one and the damaged one", len(after))
	}
}

// overlay copies the files of one warehouse over those of another, as cp -a does.
func overlay(t *testing.T, from, to *Warehouse) {
	t.Helper()
	for _, name := range filesUnder(t, from.Dir()) {
		content, err := os.ReadFile(filepath.Join(from.Dir(), name))
		target := filepath.Join(to.Dir(), name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(target), 0o777), os.WriteFile(target, content, 0o666))
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestABackupCopiedOverARemovalComesBackWhole(t *testing.T) {
	w, plan := newWarehouse(t, 4)
	complete(t, w, plan)
	complete(t, w, planOf(plan, "other", 1, 1))
	backup := copyOf(t, w)
	mustRemove(t.Context(), t, w, "e")
	if kept := filesUnder(t, w.inner.Path("files")); len(kept) != 1 {
		t.Errorf("the removal leaves the files %v, want only that of the shared run", kept)
	}
	overlay(t, backup, w)
	if again := complete(t, w, plan); len(again) > 0 {
		t.Errorf("the runs %v were repeated", again)
	}
	expectOnly(t, w, 0, 1, 2, 3)
}

// tar reads one folder after another, so either can be the older.
func TestACopyMadeDuringASweepLosesOnlyWhatItMissed(t *testing.T) {
	for _, older := range []string{"batches", "manifests"} {
		w, plan := newWarehouse(t, 4)
		mustCommit(t, w, marked(0, 0, true), marked(1, 1, true))
		early := copyOf(t, w)
		mustCommit(t, w, marked(2, 2, true), marked(3, 3, true))
		dir := filepath.Join(w.Dir(), older)
		if err := errors.Join(os.RemoveAll(dir), os.Rename(filepath.Join(early.Dir(), older), dir)); err != nil {
			t.Fatal(err)
		}
		expectRepair(t, w, "e")
		if again := complete(t, w, plan); !slices.Equal(again, []int{2, 3}) {
			t.Errorf("with older %s the runs %v were repeated", older, again)
		}
	}
}

func TestAnEarlierPlanDoesNotPassForALatestThatIsLost(t *testing.T) {
	w, plan := newWarehouse(t, 1)
	complete(t, w, planOf(plan, "e", 0, 2))
	if err := os.Remove(store.Glob(w.Dir(), "plans/e/*2-*.json")[0]); err != nil {
		t.Fatal(err)
	}
	if got, err := ask(w.Query, "select count(*) from e"); !errors.Is(err, ErrDamaged) {
		t.Errorf("the query gives %s (%v)", got, err)
	}
	expectRepair(t, w, "e")
	if again := complete(t, w, planOf(plan, "e", 0, 2)); len(again) > 0 {
		t.Errorf("the runs %v were repeated", again)
	}
}
