package pool

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/results"
)

// A Batch is runs that are held, reordered or stopped together. All workers share in it.
type Batch struct {
	pool   *Pool
	ctx    context.Context
	cancel context.CancelFunc
	failed func(experiment.Task, string)

	// The pool's lock guards the rest.
	waiting  []experiment.Task
	rank     int
	held     bool
	progress Progress
	unstored []int64 // places in the buffer
}

// Progress is how far a batch has come.
type Progress struct {
	Started, LastEnded time.Time
	// Ended counts the runs that finished or failed, and Stored those of them that are committed.
	Ended, Failed, Stored int
	Active                int
	// Busy is the wall time of the ended runs.
	Busy time.Duration
	// Held is set once a held batch has no run under way or left to store.
	Held bool
	// Over is set once no more of the batch will run and all that ended is stored.
	Over bool
}

// Add queues runs. Batches of lower rank go first. failed, if not nil, is told of each run that fails.
func (p *Pool) Add(tasks []experiment.Task, rank int, failed func(task experiment.Task, cause string)) *Batch {
	b := &Batch{pool: p, waiting: tasks, rank: rank, failed: failed}
	b.ctx, b.cancel = context.WithCancel(p.running)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.enqueue(b)
	return b
}

// Steer changes the batch's rank, and whether its runs may start. Those under way go on.
func (b *Batch) Steer(rank int, held bool) {
	p := b.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if b.rank == rank && b.held == held {
		return
	}
	b.rank, b.held = rank, held
	p.queue = slices.DeleteFunc(p.queue, func(other *Batch) bool { return other == b })
	if !held {
		p.enqueue(b)
	}
}

// Stop interrupts the batch's runs. Those that have finished are still stored.
func (b *Batch) Stop() { b.cancel() }

// Progress is a snapshot.
func (b *Batch) Progress() Progress {
	b.pool.mu.Lock()
	defer b.pool.mu.Unlock()
	b.forgetStored()
	progress := b.progress
	progress.Stored = progress.Ended - len(b.unstored)
	still := progress.Active == 0 && len(b.unstored) == 0
	progress.Over = still && (len(b.waiting) == 0 || b.ctx.Err() != nil)
	progress.Held = still && b.held
	return progress
}

func (b *Batch) forgetStored() {
	stored := b.pool.buffer.stored.Load()
	b.unstored = slices.DeleteFunc(b.unstored, func(place int64) bool { return place <= stored })
}

func (p *Pool) enqueue(b *Batch) {
	at, _ := slices.BinarySearchFunc(p.queue, b.rank+1, func(other *Batch, rank int) int { return cmp.Compare(other.rank, rank) })
	p.queue = slices.Insert(p.queue, at, b)
	for range min(p.options.Workers-p.busy, len(b.waiting)) {
		p.busy++
		p.workers.Go(p.work)
	}
}

// take gives a worker its next run, or nil to dismiss it.
func (p *Pool) take() (*Batch, experiment.Task) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for ; len(p.queue) > 0; p.queue = p.queue[1:] {
		b := p.queue[0]
		if len(b.waiting) == 0 || b.ctx.Err() != nil {
			continue
		}
		task := b.waiting[0]
		b.waiting = b.waiting[1:]
		if b.progress.Active++; b.progress.Started.IsZero() {
			b.progress.Started = time.Now()
		}
		return b, task
	}
	// With nothing more to come, there is no reason to wait for the next regular commit.
	if p.busy--; p.busy == 0 {
		signal(p.buffer.full)
	}
	return nil, experiment.Task{}
}

// end counts a run, whose attempt is nil if it was interrupted.
func (b *Batch) end(attempt *results.Attempt, place int64) {
	b.pool.mu.Lock()
	defer b.pool.mu.Unlock()
	if b.progress.Active--; attempt == nil {
		return
	}
	if b.progress.Ended++; attempt.Error != "" {
		b.progress.Failed++
	}
	b.progress.Busy += attempt.Wall
	b.progress.LastEnded = attempt.FinishedAt
	b.unstored = append(b.unstored, place)
}
