package gate

import (
	"testing"

	"github.com/gridsweep/gridsweep/simcore/admission"
)

func TestARunThatWasCutShortCanOnlyRaiseAPrediction(t *testing.T) {
	var h history
	for _, step := range []struct {
		memory float64
		whole  bool
		times  int
		want   float64
	}{{10, false, 1, 0}, {100, true, 1, 100}, {10, false, 9, 100}, {150, false, 1, 150}, {50, true, remembered - 1, 150}, {50, true, 1, 50}} {
		for range step.times {
			h.add(admission.Flat(step.memory, 1), step.whole)
		}
		if got := h.profile().Peak(); got != step.want {
			t.Fatalf("after %+v the prediction is %v", step, got)
		}
	}
}

func TestSmallJobsCannotStarveALargeOne(t *testing.T) {
	claims := []*claim{{History: admission.Flat(30, 1), Admitted: true}, {History: admission.Flat(90, 1)}}
	passed := 0
	for ; passed <= overtakes; passed++ {
		small := &claim{History: admission.Flat(30, 1)}
		if verdicts(append(claims, small), 100)[small] != admission.Start {
			break
		}
		admit(append(claims, small), small)
	}
	if passed != overtakes {
		t.Errorf("%d small jobs went first", passed)
	}
}

func FuzzHistory(f *testing.F) {
	f.Add([]byte(`{"runs": [[{"cpu": 0, "memory": 5}, {"cpu": 2, "memory": 9}], []]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		job := &claim{History: parseHistory("j", data).profile()}
		if verdicts([]*claim{job}, 1<<62)[job] != admission.Start {
			t.Errorf("%v would not start on an empty host", job.History)
		}
	})
}
