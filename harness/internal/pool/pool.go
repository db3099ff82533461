// Package pool executes runs on every core and commits them as they finish, in bounded memory.
package pool

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/results"
)

// Options adjust Run. The zero value uses every core and commits every two seconds.
type Options struct {
	Workers     int
	FailFast    bool
	CommitEvery time.Duration
	// NoCompaction leaves merging to another process.
	NoCompaction bool
	// Finished is called from the workers, for each run that ends without being interrupted.
	Finished func(experiment.Task, *results.Attempt)
	// Warn is told of a failed compaction, which harms no result.
	Warn func(error)
}

// errStop ends a sweep at its first failed run.
var errStop = errors.New("a run failed")

// Run executes tasks in order and stores their attempts. Once ctx is cancelled it
// stores what has finished and returns ctx's error. A failed run is no error; a failed write is.
func Run(ctx context.Context, warehouse *results.Warehouse, e *experiment.Experiment, tasks []experiment.Task, options Options) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	compactor := startCompactor(ctx, warehouse, options)
	producer := e.Producer()
	buffer := newBuffer(func(attempts []results.Attempt) error {
		defer compactor.request()
		return warehouse.Commit(producer, attempts)
	})

	finished := make(chan struct{})
	var committer errgroup.Group
	committer.Go(func() error {
		defer stop()
		return buffer.drain(cmp.Or(options.CommitEvery, 2*time.Second), running.Done(), finished)
	})

	var next atomic.Int64
	workers, working := errgroup.WithContext(running)
	for range min(cmp.Or(options.Workers, runtime.GOMAXPROCS(0)), len(tasks)) {
		workers.Go(func() error {
			for i := next.Add(1) - 1; i < int64(len(tasks)) && working.Err() == nil; i = next.Add(1) - 1 {
				attempt := e.Execute(working, tasks[i])
				if attempt.Error != "" && working.Err() != nil {
					return nil
				}
				buffer.add(attempt)
				if options.Finished != nil {
					options.Finished(tasks[i], &attempt)
				}
				if attempt.Error != "" && options.FailFast {
					return errStop
				}
			}
			return nil
		})
	}
	_ = workers.Wait() // Only errStop is possible, and Finished has told the caller.
	close(finished)
	err := committer.Wait()
	compactor.finish()
	return cmp.Or(err, ctx.Err())
}
