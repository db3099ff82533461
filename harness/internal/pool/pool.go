// Package pool executes runs on every core and commits them as they finish, in bounded memory.
//
// Runs are added in groups, each of which can be held, reordered or stopped. Workers take runs from the foremost group,
// and put the results in a buffer. One goroutine commits the buffer every few seconds, or sooner when it is half full,
// and workers wait when it is full, so a slow disk slows the sweep and does not fill memory. Another goroutine compacts.
//
// A run counts as stored only once its commit has returned. A run that is interrupted leaves nothing, one that fails
// is stored as failed, and a failed commit stops the pool.
package pool

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gridsweep/gridsweep/harness/internal/command"
	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/results"
)

// Options adjust a pool. The zero value uses every core and commits every two seconds.
type Options struct {
	Workers     int
	FailFast    bool
	CommitEvery time.Duration
	// NoCompaction leaves merging to another process.
	NoCompaction bool
	// Finished is called from the workers, for each run that ends without being interrupted.
	Finished func(*experiment.Experiment, experiment.Run, *results.Attempt)
	// Committed is called after each commit.
	Committed func()
	// Warn is told of a failed compaction, which harms no result.
	Warn func(error)
}

// A Pool has workers that take runs from its groups. It is safe for concurrent use.
type Pool struct {
	options   Options
	buffer    *buffer
	compactor compactor
	// outer is the context that the pool was given.
	outer context.Context
	// running ends on an interruption, a failed write, or the first failed run under FailFast.
	running   context.Context
	stop      context.CancelFunc
	finished  chan struct{}
	committer errgroup.Group
	workers   sync.WaitGroup

	// handover is held to read while a worker passes on a result. Close takes it to set closed.
	handover sync.RWMutex
	closed   bool

	mu sync.Mutex
	// queue has the groups with runs still to start, in the order that they will.
	queue []*Group
	busy  int // workers
}

// Start makes an empty pool. Close must follow.
func Start(ctx context.Context, warehouse *results.Warehouse, producer results.Producer, options Options) *Pool {
	options.Workers = cmp.Or(options.Workers, runtime.GOMAXPROCS(0))
	p := &Pool{options: options, compactor: startCompactor(ctx, warehouse, options), finished: make(chan struct{})}
	p.outer = ctx
	p.running, p.stop = context.WithCancel(ctx)
	p.buffer = newBuffer(func(attempts []results.Attempt) error {
		defer p.compactor.request()
		return warehouse.Commit(producer, attempts)
	})
	p.buffer.afterCommit = options.Committed
	p.committer.Go(func() error {
		defer p.stop()
		return p.buffer.drain(cmp.Or(options.CommitEvery, 2*time.Second), p.running.Done(), p.finished)
	})
	return p
}

// Changed gets a token when finished runs have been stored, or a probe has failed.
func (p *Pool) Changed() <-chan struct{} { return p.buffer.committed }

// Stopped reports whether the pool will start no more runs.
func (p *Pool) Stopped() bool { return p.running.Err() != nil }

// Close interrupts the runs under way and stores those that have finished.
// A failed run is no error; a failed write is. After an interruption it does not wait for a study that takes no notice.
func (p *Pool) Close() error {
	p.stop()
	idle := make(chan struct{})
	go func() {
		defer close(idle)
		p.workers.Wait()
	}()
	experiment.Await(p.outer, idle)
	p.handover.Lock()
	p.closed = true
	p.handover.Unlock()
	close(p.finished)
	err := p.committer.Wait()
	p.compactor.finish()
	return err
}

// work executes runs for as long as there is one to start.
func (p *Pool) work() {
	for ctx, group, run := p.take(); group != nil; ctx, group, run = p.take() {
		attempt, err := group.experiment.Execute(ctx, run)
		if errors.Is(err, command.ErrHeld) {
			group.putBack(run)
			continue
		}
		p.handOver(group, run, &attempt)
	}
}

// handOver passes a run that has ended to the buffer and to those who are told of it.
func (p *Pool) handOver(group *Group, run experiment.Run, attempt *results.Attempt) {
	p.handover.RLock()
	defer p.handover.RUnlock()
	failed := attempt.Error != ""
	if p.closed || failed && group.ctx.Err() != nil {
		group.end(run, nil, 0)
		return
	}
	place := p.buffer.add(*attempt)
	if p.options.Finished != nil {
		p.options.Finished(group.experiment, run, attempt)
	}
	if failed && group.failed != nil {
		group.failed(run, attempt.Error)
	}
	group.end(run, attempt, place)
	if failed && run.Probe {
		signal(p.buffer.committed)
	}
	if failed && p.options.FailFast {
		p.stop()
	}
}
