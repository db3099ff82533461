package results

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/limits"
	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/results/invalid"
	"github.com/gridsweep/gridsweep/simcore"
)

// opened returns the names of the files that DuckDB is given for a query, and the views that are made.
func opened(t *testing.T, w *Warehouse, sql string) (files []string, views []string) {
	t.Helper()
	err := w.withViews(t.Context(), Query{SQL: sql}, func(db *database) error {
		for _, path := range db.catalog.files {
			if strings.HasPrefix(path, w.Dir()) {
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

func threeExperiments(t *testing.T) (*Warehouse, *Plan) {
	t.Helper()
	w, plan := newWarehouse(t, 4)
	complete(t, w, plan)
	complete(t, w, planOf(plan, "f", 4, 4))
	complete(t, w, planOf(plan, "g", 3, 2))
	return w, plan
}

func TestAQueryOpensOnlyWhatItNeeds(t *testing.T) {
	w, _ := threeExperiments(t)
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
	expect(t, w, "select count(*) from (show tables) where name similar to '[efg](_.*)?'", "[9]")
	if _, err := ask(w.Query, "from f_stedy"); !errors.Is(err, invalid.Err) || !strings.Contains(err.Error(), "f_steady") {
		t.Errorf("a misspelt view gives %v", err)
	}
}

// The twin of a query is the same one through query(), which hides it, so that every view is made whole.
func TestANarrowedQueryGivesWhatTheWholeViewsDo(t *testing.T) {
	w, _ := threeExperiments(t)
	for _, sql := range []string{
		"select experiment, value from series where experiment = 'g' or value = 0",
		"select experiment, value from series where not experiment in ('g')",
		"select a.value, b.experiment from series a join series b using (run_id) where a.experiment = 'g'",
		"select value, (select count(*) from series) from series where 'g' = experiment",
		"select r.run_id, s.experiment from runs r left join series s on r.run_id = s.run_id where r.experiment = 'g'",
		"select run_id from runs anti join series using (run_id) where experiment = 'g'",
		"select experiment from series t(run_id, experiment) where experiment = 'r3'",
		"select value from (select 'g' as experiment, value from series) where experiment = 'g'",
		"with series as (select 'g' as experiment, count(*) n from main.series) from series where experiment = 'g'",
		"select m from marks where run_id in ('r3', 'r4') and experiment = 'g' union all select value from SERIES",
		"select count(*) from query_table('se' || 'ries')",
		"select count(*) from information_schema.columns where table_name = 'f'",
	} {
		sql = "from (" + sql + ") order by all"
		want, err := ask(w.Query, "from query("+literal(sql)+")")
		if err != nil {
			t.Fatal(err)
		}
		expect(t, w, sql, want)
	}
}

func TestALargeResultComesInPagesUnderItsOwnNames(t *testing.T) {
	w, _ := newWarehouse(t, 1)
	mustCommit(t, w, marked(0, 7, false))
	for _, count := range []int64{0, pageRows, pageRows + 1} {
		sql := fmt.Sprintf("select range as rowid, value, value from series, range(%d) order by 1 desc", count)
		err := w.Query(t.Context(), Query{SQL: sql}, func(rows *Rows) error {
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

// long is an attempt with a series of that many bins, whose values are the run's number.
func long(run, bins int) Attempt {
	tally := simcore.NewTally(0, float64(bins), bins)
	for bin := range bins {
		tally.Observe(float64(bin), float64(run))
	}
	attempt := Attempt{RunID: fmt.Sprint("r", run), FinishedAt: time.Now()}
	attempt.Result.AddSeries("m", tally)
	return attempt
}

// With nowhere to spill, a query fails if a join's hash table is built of the bins or of their lists.
func TestSeriesAreStreamedPastJoins(t *testing.T) {
	const runs = 3000
	w, _ := newWarehouse(t, runs)
	var attempts []Attempt
	for run := range runs {
		attempts = append(attempts, long(run, 200))
	}
	mustCommit(t, w, attempts...)
	for _, sql := range []string{
		"select count(*) from series",
		"select count(*) from series join e using (run_id) where experiment = 'e' and metric = 'm' and value = m",
		"select count(*) from e join runs using (run_id) join series using (run_id) where value = m and time >= 0 and weight > 0",
	} {
		tight := "set temp_directory = ''; set memory_limit = '60MB'; set threads = 1; "
		expect(t, w, tight+sql, fmt.Sprint([]int{runs * 200}))
	}
}

func TestNoOrderOfReadingDecodesARowGroupOverAndOver(t *testing.T) {
	const batches, each = 12, 20
	w, plan := newWarehouse(t, batches*each)
	// As when a sweep grows by one replication at a time, each batch has a run of every stretch of the plan.
	for batch := range batches {
		var attempts []Attempt
		for i := range each {
			attempts = append(attempts, long(i*batches+batch, 1+i))
		}
		mustCommit(t, w, attempts...)
	}
	inOrder := make([]int, batches*each)
	for i := range inOrder {
		inOrder[i] = i
	}
	for _, order := range [][]int{inOrder, rand.New(rand.NewPCG(1, 2)).Perm(batches * each)} {
		err := w.Read(plan, func(outcomes *Outcomes) error {
			outcomes.series.budget = 500
			for _, r := range slices.Concat(order, order) {
				got, err := outcomes.Run(0, r).Series()
				if want := long(r, 1+r/batches).Result.Series["m"]; err != nil || fmt.Sprint(got[0]) != fmt.Sprint(want) {
					t.Fatalf("run %d has %v (%v), want %v", r, got, err, want)
				}
			}
			if outcomes.series.decoded > 2*batches {
				t.Errorf("%d groups were decoded %d times", batches, outcomes.series.decoded)
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestReplacedFilesGoAfterTheirGracePeriod(t *testing.T) {
	w, plan := newWarehouse(t, 2*fanIn)
	complete(t, w, plan)
	if err := w.Compact(t.Context()); err != nil {
		t.Fatal(err)
	}
	if folders, _ := store.Names(filepath.Join(w.Dir(), "batches")); len(folders) != fanIn+1 {
		t.Fatalf("%d batches are there within the period", len(folders))
	}
	past := time.Now().Add(-grace)
	for _, name := range filesUnder(t, w.Dir()) {
		if err := os.Chtimes(filepath.Join(w.Dir(), name), past, past); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Tidy(); err != nil {
		t.Fatal(err)
	}
	if folders, _ := store.Names(filepath.Join(w.Dir(), "batches")); len(folders) != 1 {
		t.Errorf("%d batches are left", len(folders))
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
	fields := []columnar.Field{field("range", columnar.Bigint), field("padding", columnar.Varchar)}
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
