package cli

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

	"github.com/gridsweep/gridsweep/harness/internal/conduct"
	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/harness/internal/progress"
	"github.com/gridsweep/gridsweep/harness/internal/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results"
)

// attend conducts sweeps to their end, under one meter.
func (a *app) attend(ctx context.Context, name string, conductors []*conduct.Conductor) (failed int, err error) {
	runs, states := 0, make([]*sweep.State, len(conductors))
	for _, conductor := range conductors {
		state, err := conductor.Folder().Journal().Read()
		if err != nil {
			return 0, err
		}
		count, _, _ := state.Counts()
		runs += count
	}
	meter := progress.Start(a.stderr, name, runs)
	speakThrough(meter, conductors)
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
	finished, open := 0, false
	for i, state := range states {
		_, ended, count := state.Counts()
		finished, failed, open = finished+ended-count, failed+count, open || state.Outcome == ""
		err = errors.Join(err, a.handOver(conductors[i].Folder(), state))
	}
	switch {
	case ctx.Err() != nil && !open:
		a.say("%s: %d finished runs are stored; run again for the other %d", name, finished, runs-finished)
	case ctx.Err() == nil && err == nil:
		a.say("%s: %d runs finished in %s", name, finished, elapsed.Round(10*time.Millisecond))
	}
	return failed, errors.Join(err, ctx.Err())
}

// speakThrough gives a meter the news of conductors.
func speakThrough(meter *progress.Meter, conductors []*conduct.Conductor) {
	type tally struct {
		ended, failed int
		left          float64
	}
	var mu sync.Mutex
	var listed atomic.Int64
	tallies := make([]tally, len(conductors))
	for i, conductor := range conductors {
		conductor.Say = meter.Println
		conductor.Finished = func(e *experiment.Experiment, task experiment.Task, attempt *results.Attempt) {
			if meter.Add(attempt.Error != ""); attempt.Error != "" && listed.Add(1) <= maxListed/3 {
				cause, _, _ := strings.Cut(attempt.Error, "\n")
				meter.Println(fmt.Sprintf("failed: %s: %.300s", e.Describe(task), table.Printable(cause)))
			}
		}
		conductor.Progress = func(ended, failed int, left float64) {
			mu.Lock()
			defer mu.Unlock()
			var sum tally
			tallies[i] = tally{ended, failed, left}
			for _, t := range tallies {
				sum = tally{sum.ended + t.ended, sum.failed + t.failed, math.Max(sum.left, t.left)}
			}
			meter.Set(sum.ended, sum.failed, sum.left)
		}
	}
}
