package results

import (
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
)

func TestADifferenceInAnyStoredNumberIsNamed(t *testing.T) {
	w, plan := newWarehouse(t, 2)
	mustCommit(t, w, marked(0, 1, true), marked(1, 2, true))
	changed := func(change func(to, from *simcore.Result)) simcore.Result {
		result, other := marked(1, 2, true).Result, marked(1, 3, true).Result
		change(&result, &other)
		return result
	}
	for want, result := range map[string]simcore.Result{
		"":                            marked(1, 2, true).Result,
		"m is 3, and was 2":           changed(func(to, from *simcore.Result) { to.Metrics = from.Metrics }),
		"the series of m differs":     changed(func(to, from *simcore.Result) { to.Series = from.Series }),
		"marks.m differs":             changed(func(to, from *simcore.Result) { to.Records = from.Records }),
		"marks has 2 rows, and had 1": changed(func(to, _ *simcore.Result) { to.Records["marks"].Append(simcore.Float(2)) }),
		"the record marks is missing": marked(1, 2, false).Result,
	} {
		err := w.Read(plan, func(outcomes *Outcomes) error {
			got, err := outcomes.Run(0, 1).Difference(result)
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
