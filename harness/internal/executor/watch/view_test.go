package watch

import (
	"testing"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
)

func TestALostSweepCountsOnlyTheRunsThatItStored(t *testing.T) {
	const agent = "pool"
	folder, err := sweep.Create(t.TempDir(), "p", &sweep.State{
		Header: sweep.Header{
			Executor: agent, Sites: []sweep.Site{{Name: sweep.Local}}, Settings: sweep.Settings{Workers: 1, TaskWorkers: 1}, Submitted: time.Now(),
		},
		Tasks: []sweep.Task{{ID: 1, Runs: 10, Weight: 10, Site: sweep.Local, At: sweep.Local, Agent: agent, Tries: 1, Phase: sweep.Running}},
	})
	if err != nil {
		t.Fatal(err)
	}
	progress := map[int]sweep.Progress{1: {Number: 1, Started: time.Now(), Ran: 7, Stored: 4}}
	for _, c := range []struct {
		gone     bool
		state    sweep.Phase
		finished int
	}{{false, sweep.Running, 7}, {true, sweep.Lost, 4}} {
		if err := folder.Publish(agent, sweep.Report{Tasks: progress, Gone: c.gone}); err != nil {
			t.Fatal(err)
		}
		view, err := new(Monitor).View(t.Context(), folder, 0)
		if err != nil {
			t.Fatal(err)
		}
		if got := view.Sweep; got.State != c.state || got.Finished != c.finished {
			t.Errorf("the sweep is %s with %d runs finished, want %s with %d", got.State, got.Finished, c.state, c.finished)
		}
	}
}
