// Package canceltest tests cancellation without a clock. Its context counts how often it is asked
// whether it is cancelled, so a test can stop a study at any point of its work, or see how finely the work is checked.
package canceltest

import (
	"context"
	"errors"
	"math"
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/studytest"
)

// A Context is cancelled once Err has been called a set number of times. It is for one goroutine.
type Context struct {
	context.Context
	// Checks counts the calls of Err.
	Checks  int
	allowed int
}

// After returns a context whose Err is nil that many times, and context.Canceled from then on.
func After(checks int) *Context { return &Context{Context: context.Background(), allowed: checks} }

// Never returns a context that only counts.
func Never() *Context { return After(math.MaxInt) }

// Err implements context.Context.
func (c *Context) Err() error {
	c.Checks++
	if c.Checks > c.allowed {
		return context.Canceled
	}
	return nil
}

// simulate prepares a scenario, whose settings replace the study's defaults, and runs it once with every record.
func simulate(ctx context.Context, study simcore.Study, settings simcore.Params) error {
	model, err := study.Prepare(ctx, studytest.Params(study, settings), new(simcore.Shared))
	if err != nil {
		return err
	}
	_, err = model.Run(ctx, studytest.Replication(study))
	return err
}

// Stops checks that a scenario which is cancelled after that many checks returns the context's error.
// It suits scenarios that are too large to finish.
func Stops(tb testing.TB, study simcore.Study, settings simcore.Params, checks int) {
	tb.Helper()
	err := simulate(After(checks), study, settings)
	if !errors.Is(err, context.Canceled) {
		tb.Fatalf("cancelled after %d checks, the study returns %v", checks, err)
	}
}

// StopsAnywhere checks that a small scenario checks its context at least that often, and that
// wherever it is cancelled it returns the context's error, never a result of work left half done.
func StopsAnywhere(tb testing.TB, study simcore.Study, settings simcore.Params, leastChecks int) {
	tb.Helper()
	whole := Never()
	err := simulate(whole, study, settings)
	if err != nil {
		tb.Fatal(err)
	}
	if whole.Checks < leastChecks {
		tb.Fatalf("the study checks its context %d times, want at least %d", whole.Checks, leastChecks)
	}
	const places = 40
	for place := range places + 1 {
		Stops(tb, study, settings, place*(whole.Checks-1)/places)
	}
}
