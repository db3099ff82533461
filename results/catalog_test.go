package results

import (
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
)

func TestAUsersRecordKeepsANameThatAViewHasSinceTaken(t *testing.T) {
	for _, name := range []string{"optima", "sensitivities", "files"} {
		w, plan := newWarehouse(t, 1)
		plan.Records[0].Name = name
		if _, err := w.SavePlan(plan); err != nil {
			t.Fatal(err)
		}
		attempt := marked(0, 7, true)
		attempt.Result.Records = map[string]*simcore.Rows{name: attempt.Result.Records["marks"]}
		mustCommit(t, w, attempt)
		expect(t, w, "select m from "+name, "[7]")
	}
}
