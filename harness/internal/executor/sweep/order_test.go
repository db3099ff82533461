package sweep

import (
	"testing"
)

func TestAPauseWaitsForAJobToStopButNotForALocalRunToEnd(t *testing.T) {
	for _, c := range []struct {
		site    string
		phase   Phase
		pending int
	}{
		{Local, Running, 0},
		{Local, Queued, 1},
		{Local, Paused, 0},
		{"batch", Running, 1},
		{"batch", Paused, 0},
	} {
		s := &State{Tasks: []Task{{ID: 1, Agent: "r", At: c.site, Phase: c.phase, Paused: true}}}
		if got := (Order{Verb: Pause}).Pending(s, []int{1}); got != c.pending {
			t.Errorf("with a task %s at %s, %d are pending, want %d", c.phase, c.site, got, c.pending)
		}
	}
}
