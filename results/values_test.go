package results

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/gridsweep/gridsweep/simcore"
)

func mustSave(t *testing.T, w *Warehouse, plan *Plan) {
	t.Helper()
	if _, err := w.SavePlan(plan); err != nil {
		t.Fatal(err)
	}
}

// mergeAll rewrites every run, as compaction would.
func mergeAll(t *testing.T, w *Warehouse) {
	t.Helper()
	live, err := w.inner.Store.Live()
	_, mergeErr := w.inner.Merge(t.Context(), live, nil, true)
	if err := errors.Join(err, mergeErr); err != nil {
		t.Fatal(err)
	}
}

// exported returns the start of a query in which x is an export of the warehouse.
func exported(t *testing.T, w *Warehouse) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "x.duckdb")
	if err := w.Export(t.Context(), means, path); err != nil {
		t.Fatal(err)
	}
	return "attach '" + path + "' as x; "
}

func TestAbsentAndNaNAndInfiniteMetricsStayApart(t *testing.T) {
	w, plan := newWarehouse(t, 4)
	plan.OpenMetrics = true
	mustSave(t, w, plan)
	for run, value := range []float64{0, math.NaN(), math.Inf(1), math.Inf(-1)} {
		attempt := marked(run, 0, false)
		attempt.Result = simcore.Result{Metrics: map[string]float64{"never": math.NaN()}}
		if run > 0 {
			attempt.Result.Metrics["m"] = value
		}
		mustCommit(t, w, attempt)
	}
	mergeAll(t, w)
	const want = "[<nil> NaN][NaN NaN][+Inf NaN][-Inf NaN]"
	attach := exported(t, w)
	for _, view := range []string{"e", "e_steady", "x.e", "x.e_steady"} {
		expect(t, w, attach+"select m, never from "+view+" order by replication", want)
	}
}

func TestMetricsInAnyScriptStayApart(t *testing.T) {
	names := []string{"Δt", "δt", "t", "größe", "größé", "待ち"}
	// The second size makes a divided file.
	for _, bins := range []int{1, 6000} {
		w, plan := newWarehouse(t, 1)
		plan.OpenMetrics = true
		mustSave(t, w, plan)
		attempt := Attempt{RunID: "r0", Result: simcore.Result{Metrics: map[string]float64{}, Series: map[string]simcore.Series{}}}
		var study simcore.Description
		for i, name := range names {
			attempt.Result.Metrics[name] = float64(i)
			attempt.Result.Series[name] = long(i, bins).Result.Series["m"]
			study.Metrics = append(study.Metrics, simcore.Metric{Name: name})
		}
		study.Name = "s"
		if err := CheckStudy(study); err != nil {
			t.Fatal(err)
		}
		mustCommit(t, w, attempt)
		for _, view := range []string{"e", "e_steady", "x.e"} {
			expect(t, w, exported(t, w)+"select Δt, δt, T, größe, größé, 待ち from "+view, "[0 1 2 3 4 5]")
		}
		for i, name := range names {
			expect(t, w, "select distinct value from series where metric = '"+name+"'", fmt.Sprint([]int{i}))
		}
	}
	for _, name := range []string{"ΔT", "a b", "1st", "a\xe9", "€", ""} {
		if CheckStudy(simcore.Description{Name: "s", Metrics: []simcore.Metric{{Name: name}}}) == nil {
			t.Errorf("the metric %q is accepted", name)
		}
	}
}

func TestTheLatestFailureShowsItsErrorAndFiles(t *testing.T) {
	w, plan := newWarehouse(t, 1)
	plan.OpenMetrics = true
	mustSave(t, w, plan)
	for _, try := range []int64{1, 3, 5, 2, 4} {
		name := fmt.Sprint("try", try)
		mustCommit(t, w, Attempt{RunID: "r0", Error: name, FinishedAt: time.Unix(try, 0), Files: map[string][]byte{name: []byte(name)}})
	}
	const query = "select error, name from runs join files using (run_id)"
	expect(t, w, query, "[try5 try5]")
	mergeAll(t, w)
	expect(t, w, query, "[try5 try5]")
	if err := w.Tidy(); err != nil {
		t.Fatal(err)
	}
	kept := filesUnder(t, w.inner.Path("files"))
	if len(kept) != 1 || os.Remove(filepath.Join(w.inner.Path("files"), kept[0])) != nil {
		t.Fatalf("the kept files are %v", kept)
	}
	expectRepair(t, w, "e")
}

func TestOneRunMayStandInSeveralScenarios(t *testing.T) {
	w, plan := newWarehouse(t, 2)
	plan.OpenMetrics = true
	plan.Params = []PlanParam{{Name: "alpha", Kind: simcore.KindInt, Axis: 1}}
	runs := plan.Scenarios[0].Runs
	plan.Scenarios = []Scenario{
		{Values: []simcore.Value{simcore.Int(1)}, Runs: runs}, {Values: []simcore.Value{simcore.Int(2)}, Runs: runs},
	}
	mustSave(t, w, plan)
	first := marked(0, 5, true)
	first.Files = map[string][]byte{"out": nil}
	mustCommit(t, w, first, marked(1, 7, true), first)
	attach := exported(t, w)
	for _, prefix := range []string{"", "x."} {
		for _, view := range []string{"e", "e_steady"} {
			expect(t, w, attach+"select alpha, m, value from "+prefix+view+" join "+prefix+"series using (run_id) order by all",
				"[1 5 5][1 7 7][2 5 5][2 7 7]")
		}
		for view, want := range map[string]string{"runs": "[2]", "series": "[2]", "marks": "[2]", "files": "[1]"} {
			expect(t, w, attach+"select count(*) from "+prefix+view, want)
		}
	}
	err := w.Read(plan, func(outcomes *Outcomes) error {
		for s := range plan.Scenarios {
			series, err := outcomes.Run(s, 1).Series()
			if err != nil || outcomes.Finished(s) != 2 || series[0].Value[0] != 7 {
				t.Errorf("scenario %d has %d runs and the series %v (%v)", s, outcomes.Finished(s), series, err)
			}
		}
		return nil
	})
	if removals := mustRemove(t.Context(), t, w, "e"); err != nil || removals[0].Deleted != 2 {
		t.Errorf("the removal counts %v (%v)", removals, err)
	}
}

func TestAChecksumIsNoColumnOfAView(t *testing.T) {
	w, plan := newWarehouse(t, 1)
	plan.Metrics = append(plan.Metrics, PlanMetric{Name: "jobs_checksum", ChecksumOf: "jobs"})
	mustSave(t, w, plan)
	attempt := marked(0, 1, false)
	attempt.Result.Metrics["jobs_checksum"] = 42
	mustCommit(t, w, attempt)
	expect(t, w, exported(t, w)+"select count(*) from information_schema.columns where column_name = 'jobs_checksum'", "[0]")
	err := w.Read(plan, func(outcomes *Outcomes) error {
		if got := outcomes.Run(0, 0).Metric(1); got != 42 {
			t.Errorf("the checksum reads as %v", got)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestNoTextIsStoredThatAReaderRefuses(t *testing.T) {
	// A Latin-1 letter, half a surrogate pair, an overlong encoding, and two that are valid but odd.
	const bad = "caf\xe9 \xed\xa0\x80 \xc0\xaf \uffff \x00"
	mended := string([]rune(bad))
	w := at(filepath.Join(t.TempDir(), "caf\xe9"))
	_, plan := newWarehouse(t, 1)
	plan.OpenMetrics = true
	plan.Spec, plan.Setup = bad, []byte("\"caf\xe9\"")
	plan.Params = []PlanParam{{Name: "p", Kind: simcore.KindText}}
	plan.Scenarios[0].Values = []simcore.Value{simcore.Text(bad)}
	plan.Records[0].Columns[0].Kind = simcore.KindText
	mustSave(t, w, plan)
	rows := simcore.NewRows(simcore.Record{Columns: []simcore.Column{{Name: "m", Kind: simcore.KindText}}}, 1)
	rows.Append(simcore.Text(bad))
	attempt := marked(0, 1, false)
	attempt.Result.Records = map[string]*simcore.Rows{"marks": rows}
	attempt.Texts, attempt.Files = map[string]string{"note": bad}, map[string][]byte{bad: nil}
	if err := w.Commit(Producer{Study: "s", Host: bad}, []Attempt{attempt}); err != nil {
		t.Fatal(err)
	}
	expect(t, w, exported(t, w)+"select distinct unnest([p, note, marks.m, name, host]) from e, marks, x.files, runs", "["+mended+"]")
	for _, name := range filesUnder(t, w.inner.Path("plans", "e")) {
		content, err := os.ReadFile(filepath.Join(w.inner.Path("plans", "e"), name))
		if err != nil || strings.HasSuffix(name, ".json") && !utf8.Valid(content) {
			t.Errorf("%s is not UTF-8 (%v)", name, err)
		}
	}
}

func TestAnEmptyBinIsNullAndOneThatIsNotANumberIsNaN(t *testing.T) {
	w, _ := newWarehouse(t, 1)
	series := simcore.Series{Time: []float64{0, 1, 2}, Value: []float64{math.NaN(), math.NaN(), math.Inf(1)}, Weight: []float64{0, 1, 1}}
	mustCommit(t, w, Attempt{RunID: "r0", Result: simcore.Result{Series: map[string]simcore.Series{"m": series}}})
	expect(t, w, "select value from series order by time", "[<nil>][NaN][+Inf]")
}
