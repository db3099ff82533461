package results

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
)

func repeatably(w *Warehouse) querier {
	return func(ctx context.Context, q Query, read func(*Rows) error) error {
		q.Repeatable = true
		return w.Query(ctx, q, read)
	}
}

func TestARepeatableQueryGivesBinsInOrderHoweverTheyWereStored(t *testing.T) {
	lengths := []int{1, 2, 15, 40, 200, 5000}
	var attempts []Attempt
	var want strings.Builder
	for run, bins := range lengths {
		tally := simcore.NewTally(0, float64(bins), bins)
		for bin := range bins {
			tally.Observe(float64(bin), float64(1000*run+bin))
			fmt.Fprintf(&want, "[r%d %d %d]", run, bin, 1000*run+bin)
		}
		attempt := marked(run, 0, false)
		attempt.Result.AddSeries("m", tally)
		attempts = append(attempts, attempt)
	}
	for _, order := range [][]int{{0, 1, 2, 3, 4, 5}, {5, 2, 4, 0, 3, 1}} {
		w, _ := newWarehouse(t, len(lengths))
		mustCommit(t, w, attempts[order[0]], attempts[order[1]], attempts[order[2]])
		mustCommit(t, w, attempts[order[3]], attempts[order[4]], attempts[order[5]])
		if got, err := ask(repeatably(w), "select run_id, time, value from series"); err != nil || got != want.String() {
			t.Errorf("stored in the order %v, the bins are %s (%v)", order, got, err)
		}
	}
}

func TestMillionsOfBinsComeInOrderToo(t *testing.T) {
	if testing.Short() {
		t.Skip("sorts five million bins")
	}
	const runs, bins = 1000, 5001
	w, _ := newWarehouse(t, runs)
	tally := simcore.NewTally(0, bins, bins)
	tally.Spread(0, bins, 1, 1)
	var attempts []Attempt
	for run := runs - 1; run >= 0; run-- {
		attempt := marked(run, 0, false)
		attempt.Result.AddSeries("m", tally)
		attempts = append(attempts, attempt)
	}
	mustCommit(t, w, attempts...)
	const outOfOrder = `select count(*), count(*) filter (where run_id < last_id or run_id = last_id and time <> last_time + 1)
		from (select *, lag(run_id) over () as last_id, lag(time) over () as last_time from series)`
	if got, err := ask(repeatably(w), outOfOrder); err != nil || got != "[5001000 0]" {
		t.Errorf("the bins, and those out of order, are %s (%v)", got, err)
	}
}
