package results

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/results/internal/schema"
	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/simcore"
)

// The series of threeSeries, and how long each is.
var (
	threeMetrics = []string{"a", "b", "c"}
	threeLengths = []int{100, 200, 300}
)

// threeSeries makes attempts whose series all have the run's number for values.
func threeSeries(from, to int) (attempts []Attempt) {
	for run := from; run < to; run++ {
		attempt := long(run, 1)
		attempt.Result = simcore.Result{Series: map[string]simcore.Series{}}
		for i, metric := range threeMetrics {
			attempt.Result.Series[metric] = long(run, threeLengths[i]).Result.Series["m"]
		}
		attempts = append(attempts, attempt)
	}
	return attempts
}

// onlySeriesFile returns the path and description of the file of series in a warehouse of one batch.
func onlySeriesFile(t *testing.T, w *Warehouse) (string, store.TableFile) {
	t.Helper()
	live, err := w.inner.Store.Live()
	if err != nil || len(live) != 1 {
		t.Fatalf("there are %d batches (%v)", len(live), err)
	}
	return w.inner.Store.TablePath(live[0].ID, schema.SeriesTable), live[0].Tables[schema.SeriesTable]
}

// ruin overwrites the parts of a file that have a key.
func ruin(t *testing.T, path string, parts []store.Part, key string) {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	rest := content
	for _, part := range parts {
		if part.Key == key {
			copy(rest, bytes.Repeat([]byte{0xff}, int(part.Bytes)))
		}
		rest = rest[part.Bytes:]
	}
	if len(rest) > 0 {
		t.Fatalf("%d bytes are in no part", len(rest))
	}
	if err := os.WriteFile(path, content, 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestAFilterOnMetricReadsNoByteOfTheOthers(t *testing.T) {
	const runs = 400
	w, _ := newWarehouse(t, runs)
	mustCommit(t, w, threeSeries(0, runs)...)
	path, file := onlySeriesFile(t, w)
	ruin(t, path, file.Parts, "b")

	const sums = "select count(*), max(value) from series where "
	expect(t, w, sums+"metric = 'a'", fmt.Sprint([]int{100 * runs, runs - 1}))
	expect(t, w, sums+"metric in ('c', 'a', 'it''s') and run_id = 'r7'", "[400 7]")
	for _, filter := range []string{"metric = 'b'", "metric = 'a' or value = 1", "metric = 'a' and value < (select max(value) from series)"} {
		_, err := ask(w.Query, sums+filter)
		if !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s gives %v", filter, err)
		}
	}
	// The footer has no key, and every query needs it but one for a metric that no run has.
	ruin(t, path, file.Parts, "")
	expect(t, w, sums+"metric = 'none'", "[0 <nil>]")
	if _, err := ask(w.Query, sums+"metric = 'a'"); !errors.Is(err, ErrDamaged) {
		t.Errorf("a damaged footer gives %v", err)
	}
}

func TestDividedSeriesAreReadWholeBeforeAndAfterAMerge(t *testing.T) {
	const runs = 500
	w, plan := newWarehouse(t, runs)
	plan.Metrics = nil
	for _, metric := range threeMetrics {
		plan.Metrics = append(plan.Metrics, PlanMetric{Name: metric, Weight: "seconds"})
	}
	want := threeSeries(0, runs)
	// The first batch is too small to be divided, and the second has several groups.
	mustCommit(t, w, want[:10]...)
	mustCommit(t, w, want[10:]...)
	expectWhole := func(outcomes *Outcomes) error {
		for r := range runs {
			got, err := outcomes.Run(0, r).Series()
			if err != nil {
				return err
			}
			for i, metric := range threeMetrics {
				if len(got[i].Value) != threeLengths[i] || got[i].Value[0] != want[r].Result.Series[metric].Value[0] {
					return fmt.Errorf("run %d has %v for %s", r, got[i], metric)
				}
			}
		}
		return nil
	}
	live, err := w.inner.Store.Live()
	err = errors.Join(err, w.Read(plan, expectWhole))
	_, mergeErr := w.inner.Merge(t.Context(), live, nil, true)
	err = errors.Join(err, mergeErr, w.Read(plan, expectWhole))
	if err != nil {
		t.Fatal(err)
	}
	if _, merged := onlySeriesFile(t, w); merged.Parts == nil {
		t.Error("the merged file is not divided")
	}
	expect(t, w, "select count(*), count(distinct run_id) from series where metric = 'b'", fmt.Sprint([]int{200 * runs, runs}))
}
