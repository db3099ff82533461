package pool

import (
	"context"

	"github.com/gridsweep/gridsweep/results"
)

// A compactor merges batches beside the sweep, so that a long merge never holds up a commit.
type compactor struct{ requests, done chan struct{} }

func startCompactor(ctx context.Context, warehouse *results.Warehouse, options Options) compactor {
	c := compactor{requests: make(chan struct{}, 1), done: make(chan struct{})}
	// An earlier sweep may have been killed before it could tidy up.
	c.request()
	go func() {
		defer close(c.done)
		warned := options.Warn == nil
		for range c.requests {
			if options.NoCompaction || ctx.Err() != nil {
				continue
			}
			if err := warehouse.Compact(ctx); err != nil && ctx.Err() == nil && !warned {
				options.Warn(err)
				warned = true
			}
		}
	}()
	return c
}

func (c compactor) request() { signal(c.requests) }

// finish waits for the merges that were requested.
func (c compactor) finish() {
	close(c.requests)
	<-c.done
}
