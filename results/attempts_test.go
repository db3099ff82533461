package results

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gridsweep/gridsweep/results/internal/store"
)

// shownInGo has the same text as shownInSQL, by way of Read.
func shownInGo(t *testing.T, w *Warehouse, plan *Plan) (text string) {
	t.Helper()
	err := w.Read(plan, func(outcomes *Outcomes) error {
		text = ""
		for r := range plan.Scenarios[0].Runs {
			if run := outcomes.Run(0, r); run.OK() {
				series, err := run.Series()
				if err != nil {
					return err
				}
				text += fmt.Sprint([]any{r + 1, run.Metric(0), series[0].Value[0], len(run.Records()) == 1})
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return text
}

const shownInSQL = `select replication, e.m, value, coalesce(marks.m = e.m, false)
	from e join series using (run_id) left join marks using (run_id) order by replication`

func TestEveryViewAndGoShowTheSameAttemptBeforeAndAfterCompaction(t *testing.T) {
	const runs = 60
	w, plan := newWarehouse(t, runs)
	rng := rand.New(rand.NewPCG(1, 2))
	ranks := map[float64]int{}
	best := make([]int, runs)
	for batch := range 10 {
		var attempts []Attempt
		for _, run := range rng.Perm(runs)[:runs/3] {
			generation, quality, mark := rng.IntN(2), rng.IntN(3), float64(100*batch+run)
			attempt := marked(run, mark, quality == 2)
			if quality == 0 {
				attempt = Attempt{RunID: attempt.RunID, Error: "broke"}
			}
			attempt.Generation = generation
			ranks[mark] = 3*generation + quality
			best[run] = max(best[run], ranks[mark])
			attempts = append(attempts, attempt)
		}
		mustCommit(t, w, attempts...)
	}
	err := w.Read(plan, func(outcomes *Outcomes) error {
		for r, rank := range best {
			if run := outcomes.Run(0, r); run.OK() != (rank%3 > 0) || run.OK() && ranks[run.Metric(0)] != rank {
				t.Errorf("run %d shows %v, which is not an attempt of rank %d", r, run.Metric(0), rank)
			}
		}
		return nil
	})
	before := shownInGo(t, w, plan)
	expect(t, w, shownInSQL, before)
	err = errors.Join(err, w.Compact(context.Background()), w.inner.Store.Collect(0, 0))
	if err != nil {
		t.Fatal(err)
	}
	if batches, _ := store.Names(filepath.Join(w.Dir(), "batches")); len(batches) != 1 || shownInGo(t, w, plan) != before {
		t.Errorf("compaction left %d batches, or changed what is shown", len(batches))
	}
	expect(t, w, shownInSQL, before)
}

func TestReadersMissNothingWhileOthersCompactWithNoGrace(t *testing.T) {
	const runs = 60
	w, plan := newWarehouse(t, runs)
	var tidiers sync.WaitGroup
	ctx, stop := context.WithCancel(context.Background())
	defer tidiers.Wait()
	defer stop()
	for range 2 {
		tidiers.Go(func() {
			for ctx.Err() == nil {
				// With no grace one tidier can abort the other's merge, which must do no harm.
				if live, _ := w.inner.Store.Live(); len(live) >= fanIn && w.Compact(ctx) == nil {
					_ = w.inner.Store.Collect(0, 0)
				}
			}
		})
	}
	for run := range runs {
		// It can abort a commit too, which then fails whole.
		for tries := 0; w.Commit(Producer{Study: "s"}, []Attempt{marked(run, 1, false)}) != nil; tries++ {
			if tries == 1000 {
				t.Fatal("no commit succeeds")
			}
		}
		if got := strings.Count(shownInGo(t, w, plan), "["); got != run+1 {
			t.Fatalf("%d runs are shown after %d were committed", got, run+1)
		}
		if run%8 == 0 {
			expect(t, w, "select count(*) from series", fmt.Sprint([]int{run + 1}))
		}
	}
}

// A snapshots is a context that copies the warehouse whenever it is asked for its error, as a merge does between row groups.
type snapshots struct {
	context.Context
	take func()
}

func (s snapshots) Err() error {
	s.take()
	return nil
}

// copyOf returns the warehouse as a kill at this moment would leave it.
func copyOf(t *testing.T, w *Warehouse) *Warehouse {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(w.Dir())); err != nil {
		t.Fatal(err)
	}
	return at(dir)
}

func TestAKillDuringCompactionLosesNothing(t *testing.T) {
	w, plan := newWarehouse(t, fanIn)
	for run := range fanIn {
		mustCommit(t, w, marked(run, float64(run), true))
	}
	want := shownInGo(t, w, plan)
	var killed []*Warehouse
	calls := 0
	err := w.Compact(snapshots{t.Context(), func() {
		calls++
		if calls%fanIn == 1 {
			killed = append(killed, copyOf(t, w))
		}
	}})
	if err != nil || len(killed) != 3 {
		t.Fatalf("%d copies were taken, want one for each table: %v", len(killed), err)
	}
	for _, left := range killed {
		expect(t, left, shownInSQL, want)
		if found, err := Check(t.Context(), left.Dir()); err != nil || len(found.Faults) > 0 {
			t.Errorf("a kill counts as damage: %v (%v)", found.Faults, err)
		}
		if err := left.Compact(t.Context()); err != nil || shownInGo(t, left, plan) != want {
			t.Errorf("the next compaction changes what is shown: %v", err)
		}
	}
}
