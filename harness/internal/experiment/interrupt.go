package experiment

import (
	"context"
	"time"
)

// StopPatience is how long a study has to notice that its context has ended, before the harness goes on without it.
const StopPatience = 250 * time.Millisecond

// Await waits until done is closed, but for no more than StopPatience after ctx ends. It reports whether done was closed.
// Go cannot stop a goroutine, so one that is given up runs on until it returns or the process exits.
func Await(ctx context.Context, done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-ctx.Done():
	}
	select {
	case <-done:
		return true
	case <-time.After(StopPatience):
		return false
	}
}

// Interruptibly returns what work returns, or the context's error if work takes no notice of that.
func Interruptibly[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var result, none T
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		result, err = work()
	}()
	if !Await(ctx, done) {
		return none, ctx.Err()
	}
	return result, err
}
