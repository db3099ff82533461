package runner

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gridsweep/gridsweep/harness/internal/executor"
	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results"
)

// attend conducts sweeps to their end, under one meter.
func (r *Runner) attend(ctx context.Context, name string, conductors []*executor.Conductor) (failed int, err error) {
	defer r.Listener.Protect()()
	runs := 0
	for _, conductor := range conductors {
		state, err := conductor.Folder().Journal().Read()
		if err != nil {
			return 0, err
		}
		count, _, _ := state.Counts()
		runs += count
	}
	meter := r.Listener.Follow(name, runs)
	speakThrough(meter, conductors)
	states := make([]*sweep.State, len(conductors))
	var group errgroup.Group
	for i, conductor := range conductors {
		group.Go(func() (err error) {
			states[i], err = conductor.Run(ctx)
			return err
		})
	}
	err = group.Wait()
	elapsed := meter.Stop()
	if err != nil {
		return 0, err
	}
	finished := 0
	open := false
	for i, state := range states {
		_, ended, count := state.Counts()
		finished += ended - count
		failed += count
		open = open || state.Outcome == ""
		err = errors.Join(err, r.handOver(conductors[i].Folder(), state))
	}
	switch {
	case ctx.Err() != nil && !open:
		r.say("%s: %d finished runs are stored; run again for the other %d", name, finished, runs-finished)
	case ctx.Err() == nil && err == nil:
		r.sayRoutine("%s: %d runs finished in %s", name, finished, elapsed.Round(10*time.Millisecond))
	}
	return failed, errors.Join(err, ctx.Err())
}

// speakThrough gives a meter the news of conductors.
func speakThrough(meter Meter, conductors []*executor.Conductor) {
	type tally struct {
		ended, failed int
		left          float64
	}
	var mu sync.Mutex
	var listed atomic.Int64
	tallies := make([]tally, len(conductors))
	for i, conductor := range conductors {
		conductor.Say = meter.Println
		conductor.Finished = func(e *experiment.Experiment, run experiment.Run, attempt *results.Attempt) {
			meter.Add(attempt.Error != "")
			if attempt.Error != "" && listed.Add(1) <= MaxListed/3 {
				cause, _, _ := strings.Cut(attempt.Error, "\n")
				meter.Println(fmt.Sprintf("failed: %s: %.300s", e.Describe(run), table.Printable(cause)))
			}
		}
		conductor.Progress = func(ended, failed int, left float64) {
			mu.Lock()
			defer mu.Unlock()
			tallies[i] = tally{ended, failed, left}
			var sum tally
			for _, t := range tallies {
				sum = tally{sum.ended + t.ended, sum.failed + t.failed, math.Max(sum.left, t.left)}
			}
			meter.Set(sum.ended, sum.failed, sum.left)
		}
	}
}
