package pool

import (
	"context"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

// budget bounds the bytes of finished runs in memory. Half fills while half is written.
const budget = 64 << 20

// A buffer holds finished runs until they are committed, and makes workers wait when the disk falls behind.
type buffer struct {
	commit func([]results.Attempt) error
	// afterCommit, if not nil, is called once the count of stored attempts includes a commit.
	afterCommit func()
	room        *semaphore.Weighted
	full        chan struct{}
	// committed gets a token after each commit.
	committed chan struct{}
	// open ends when nothing more will be committed.
	open  context.Context
	close context.CancelFunc

	mu       sync.Mutex
	attempts []results.Attempt
	bytes    int64
	added    int64
	// stored counts the attempts that are committed, which are the first that were added.
	stored atomic.Int64
}

func newBuffer(commit func([]results.Attempt) error) *buffer {
	b := &buffer{commit: commit, room: semaphore.NewWeighted(budget), full: make(chan struct{}, 1), committed: make(chan struct{}, 1)}
	b.open, b.close = context.WithCancel(context.Background())
	return b
}

// add returns the count of stored attempts that will include this one.
func (b *buffer) add(attempt results.Attempt) int64 {
	size := min(sizeOf(&attempt), budget/2)
	if b.room.Acquire(b.open, size) != nil {
		return math.MaxInt64
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.attempts = append(b.attempts, attempt)
	b.bytes += size
	if b.bytes >= budget/2 {
		signal(b.full)
	}
	b.added++
	return b.added
}

// signal leaves a token in a channel of capacity 1, unless one is waiting.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// drain commits until finished is closed. It commits at once when interrupted,
// since a run that is slow to stop must not put finished ones at risk.
func (b *buffer) drain(every time.Duration, interrupted, finished <-chan struct{}) error {
	defer b.close()
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	for {
		select {
		case <-finished:
			return b.flush()
		case <-interrupted:
			interrupted = nil
		case <-b.full:
		case <-ticker.C:
		}
		if err := b.flush(); err != nil {
			return err
		}
	}
}

func (b *buffer) flush() error {
	b.mu.Lock()
	attempts, bytes := b.attempts, b.bytes
	b.attempts, b.bytes = make([]results.Attempt, 0, len(attempts)), 0
	b.mu.Unlock()
	if len(attempts) == 0 {
		return nil
	}
	defer b.room.Release(bytes)
	if err := b.commit(attempts); err != nil {
		return fmt.Errorf("%s could not be stored, and will run again next time: %w", plural.Count(len(attempts), "finished run"), err)
	}
	b.stored.Add(int64(len(attempts)))
	if b.afterCommit != nil {
		b.afterCommit()
	}
	signal(b.committed)
	return nil
}

// sizeOf estimates the bytes that an attempt holds.
func sizeOf(attempt *results.Attempt) int64 {
	size := 1024 + len(attempt.Error) + 64*len(attempt.Result.Metrics)
	for _, series := range attempt.Result.Series {
		size += 128 + 24*len(series.Time)
	}
	for _, rows := range attempt.Result.Records {
		size += 16 * rows.Len() * len(rows.Columns())
	}
	for _, text := range attempt.Texts {
		size += 64 + len(text)
	}
	for _, content := range attempt.Files {
		size += 256 + len(content)
	}
	return int64(size)
}
