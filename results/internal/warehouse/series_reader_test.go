package warehouse

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/gridsweep/gridsweep/results/internal/plans"
	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/simcore"
)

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

func TestNoOrderOfReadingDecodesARowGroupOverAndOver(t *testing.T) {
	const batches, each = 12, 20
	w := At(t.TempDir(), store.Overlay{})
	plan := &plans.Plan{Study: "s", Metrics: []plans.PlanMetric{{Name: "m"}}, Scenarios: []plans.Scenario{{}}}
	for run := range batches * each {
		plan.Scenarios[0].Runs = append(plan.Scenarios[0].Runs, plans.PlannedRun{ID: fmt.Sprint("r", run)})
	}
	// As when a sweep grows by one replication at a time, each batch has a run of every stretch of the plan.
	for batch := range batches {
		var attempts []Attempt
		for i := range each {
			attempts = append(attempts, long(i*batches+batch, 1+i))
		}
		if err := w.Commit(Producer{Study: "s"}, attempts); err != nil {
			t.Fatal(err)
		}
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
