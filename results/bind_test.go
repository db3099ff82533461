package results

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/gridsweep/gridsweep/results/invalid"
)

func TestBindSeesUnsavedPlansAndWritesNothing(t *testing.T) {
	w, err := Open(filepath.Join(t.TempDir(), "none"))
	if err != nil {
		t.Fatal(err)
	}
	plan := &Plan{Experiment: "e", Study: "s", Metrics: []PlanMetric{{Name: "m"}}}
	other := &Plan{Experiment: "other", Study: "s"}
	columns, err := w.Assuming(other).Bind(t.Context(), plan, "select m, metric, error('ran') is null as b from e, e_summary, other")
	if got := fmt.Sprint(columns); err != nil || got != "[{m DOUBLE} {metric VARCHAR} {b BOOLEAN}]" {
		t.Errorf("got %s (%v)", got, err)
	}
	for _, query := range []string{"selec 1", "select typo from e_steady", "from other", "select 1; select 2"} {
		if _, err := w.Bind(t.Context(), plan, query); !errors.Is(err, invalid.Err) {
			t.Errorf("%s gave %v", query, err)
		}
	}
	plan.OpenMetrics = true
	if columns, err := w.Bind(t.Context(), plan, "select later from e"); columns != nil || err != nil {
		t.Errorf("a metric that the runs may yet name gave %v (%v)", columns, err)
	}
	if _, err := os.Stat(w.Dir()); err == nil {
		t.Error("the warehouse was created")
	}
}

func TestAnEarlierPlanIsLoadedByItsNumber(t *testing.T) {
	w, plan := newWarehouse(t, 3)
	plan.Scenarios[0].Runs = plan.Scenarios[0].Runs[:1]
	if _, err := w.SavePlan(plan); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]int{"e": 1, "e@1": 3, "e@2": 1} {
		version, err := w.Version(name)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := w.LoadPlan(version); err != nil || got.RunCount() != want {
			t.Errorf("%s does not have %d runs: %v", name, want, err)
		}
	}
	for _, name := range []string{"f", "e@3", "e@", "e@x", "../e"} {
		if _, err := w.Version(name); !errors.Is(err, invalid.Err) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}
