package query

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/limits"
	"github.com/gridsweep/gridsweep/results/internal/plans"
	"github.com/gridsweep/gridsweep/results/internal/schema"
	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/results/internal/warehouse"
	"github.com/gridsweep/gridsweep/simcore"
)

// stocked returns a warehouse in which "e" has the runs r0 to r3 and "f" r4 to r7, two to a batch. Each has one bin.
func stocked(t *testing.T) *warehouse.Warehouse {
	t.Helper()
	w := warehouse.At(t.TempDir(), store.Overlay{})
	result := simcore.Result{Series: map[string]simcore.Series{"m": {Time: []float64{0}, Value: []float64{7}, Weight: []float64{1}}}}
	for i, name := range []string{"e", "f"} {
		plan := &plans.Plan{Experiment: name, Study: "s", Metrics: []plans.PlanMetric{{Name: "m"}}, Scenarios: []plans.Scenario{{}}}
		for batch := range 2 {
			a, b := fmt.Sprint("r", 4*i+2*batch), fmt.Sprint("r", 4*i+2*batch+1)
			plan.Scenarios[0].Runs = append(plan.Scenarios[0].Runs, plans.PlannedRun{ID: a}, plans.PlannedRun{ID: b})
			attempts := []warehouse.Attempt{{RunID: a, Result: result}, {RunID: b, Result: result}}
			if err := w.Commit(warehouse.Producer{Study: "s"}, attempts); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := w.SavePlan(plan); err != nil {
			t.Fatal(err)
		}
	}
	return w
}

// opened returns the names of the files that DuckDB is given for a query, and the views that are made.
func opened(t *testing.T, w *warehouse.Warehouse, sql string) (files []string, views []string) {
	t.Helper()
	err := withViews(t.Context(), w, Query{SQL: sql}, func(db *database) error {
		for _, path := range db.catalog.files {
			if strings.HasPrefix(path, w.Path()) {
				files = append(files, filepath.Base(path))
			}
		}
		views = db.catalog.views
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return files, views
}

func TestAQueryOpensOnlyWhatItNeeds(t *testing.T) {
	w := stocked(t)
	for sql, want := range map[string]int{
		"from e":      0,
		"from series": 4,
		"from series where experiment = 'e' and time > 0":                     2,
		"from series s join e using (run_id) where s.experiment in ('e', '')": 2,
		"from series where run_id = 'r7'":                                     1,
		"select m as series from e":                                           0,
	} {
		files, _ := opened(t, w, sql)
		if got := strings.Count(strings.Join(files, " "), "series.parquet"); got != want {
			t.Errorf("%s opens %d files of series, want %d", sql, got, want)
		}
	}
	if files, views := opened(t, w, "select count(*) from f"); len(files) != 3 || !slices.Equal(views, []string{"f"}) {
		t.Errorf("a query of one experiment opens %v and makes %v", files, views)
	}
	if files, _ := opened(t, w, "show tables"); len(files) > 0 {
		t.Errorf("show tables opens %v", files)
	}
}

func TestALargeResultComesInPagesUnderItsOwnNames(t *testing.T) {
	w := stocked(t)
	for _, count := range []int64{0, pageRows, pageRows + 1} {
		sql := fmt.Sprintf("select range as rowid, value, value from series, range(%d) where run_id = 'r0' order by 1 desc", count)
		err := Run(t.Context(), w, Query{SQL: sql}, func(rows *Rows) error {
			next := count
			for cells, ok := rows.Next(); ok && cells[0] == next-1; cells, ok = rows.Next() {
				next--
			}
			if next != 0 || !slices.Equal(rows.Columns, []string{"rowid", "value", "value"}) {
				t.Errorf("%d of %d rows are missing or out of order, under %v", next, count, rows.Columns)
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestAPageFarIntoAnOrderIsFoundByASortThatSpills(t *testing.T) {
	e, err := openEngine(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer e.close()
	// With no more than this to fall back on, only spilling can succeed.
	e.limits = limits.Limits{Memory: 60 << 20, Threads: 1}
	fields := []columnar.Field{schema.Int("range"), schema.Text("padding")}
	rows := weighted("SELECT range, repeat('x', 100) || range AS padding FROM range(1000000)", fields)
	page := "CREATE TABLE page AS FROM (" + rows + ") ORDER BY 1 DESC LIMIT 1 OFFSET 900000"
	if err := e.executeWithin(t.Context(), e.limits, "", page); !outOfMemory(err) {
		t.Fatalf("the heap gives %v, so this tests nothing", err)
	}
	var found int
	err = errors.Join(e.frugally(t.Context(), page), e.QueryRowContext(t.Context(), "SELECT range FROM page").Scan(&found))
	if err != nil || found != 99_999 {
		t.Errorf("found %d (%v)", found, err)
	}
}
