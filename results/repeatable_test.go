package results

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
)

func TestARepeatableQueryGivesBinsInOrderHoweverTheyWereStored(t *testing.T) {
	// The lengths lie on both sides of the pieces in which series are sorted.
	lengths := []int{1, 15, 16, 17, 33, 200}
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
		repeatably := func(ctx context.Context, q Query, read func(*Rows) error) error {
			q.Repeatable = true
			return w.Query(ctx, q, read)
		}
		if got, err := ask(repeatably, "select run_id, time, value from series"); err != nil || got != want.String() {
			t.Errorf("stored in the order %v, the bins are %s (%v)", order, got, err)
		}
	}
}
