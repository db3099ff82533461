package results

import (
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
)

// counting is an attempt whose deferred record has the numbers from 0, but -1 in the row odd.
func counting(run, count, odd int) Attempt {
	attempt := marked(run, 1, false)
	record := simcore.Record{Columns: []simcore.Column{{Name: "m", Kind: simcore.KindFloat}}}
	rows := simcore.DeferRows(record, count, func(rows *simcore.Rows, i int) {
		if i == odd {
			i = -1
		}
		rows.Append(simcore.Float(float64(i)))
	})
	attempt.Result.Records = map[string]*simcore.Rows{"marks": rows}
	return attempt
}

func TestDeferredRowsAreStoredAndVerifiedAcrossRowGroups(t *testing.T) {
	const count, none = 150_001, -1
	w, plan := newWarehouse(t, 3)
	mustCommit(t, w, counting(0, 3, none), counting(1, count, none), counting(2, 0, none))
	expect(t, w, "select count(*), count(distinct m), max(m) from marks where run_id = 'r1'", "[150001 150001 150000]")
	for want, attempt := range map[string]Attempt{
		"":                                      counting(1, count, none),
		"marks.m differs":                       counting(1, count, 140_000),
		"marks has 70000 rows, and had 150001":  counting(1, 70_000, none),
		"marks has 150002 rows, and had 150001": counting(1, count+1, none),
	} {
		err := w.Read(plan, func(outcomes *Outcomes) error {
			got, err := outcomes.Run(0, 1).Difference(attempt.Result)
			if got != want {
				t.Errorf("the difference is %q, want %q", got, want)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
