package policy

import (
	"context"

	"github.com/gridsweep/gridsweep/simcore"
)

// A Configurable policy has parameters of its own, which a spec fixes, sweeps or samples like the study's.
type Configurable interface {
	// Params declares them. Each needs a Default or an Unset word, since other policies' scenarios have them too.
	// Policies that declare the same name share the parameter.
	Params() []simcore.Param
	// Configure returns the policy for one scenario, given all its parameters. An error is reported as bad input.
	Configure(params simcore.Params) (Policy, error)
}

// A Reader is a policy that reads files. Their contents are part of its runs' ids.
type Reader interface {
	Inputs() []simcore.File
}

// A Seeded policy may draw random numbers, so its scenarios get replications even on a log as it stands.
// If the policy that Begin returns is an io.Closer, it is closed when the run ends, and an error from that fails the run.
type Seeded interface {
	// Begin returns the policy for one run, in place of Stateful's NewRun. The context is the run's.
	Begin(ctx context.Context, replication simcore.Replication) (Policy, error)
}

// An Observer is told of every job that ends, before the pass of that instant. The job ran from its Start to now.
// To remember what it is told, a policy must be Stateful or Seeded.
type Observer interface {
	Finished(job Job, now float64)
}

// An Engine is the Machine that gridsweep passes to Schedule, with the methods that Machine lacks:
//
//	machine.(policy.Engine).Backfill(queue[0], queue[1:])
//
// Gridsweep implements it, and may add methods.
type Engine interface {
	Machine
	// Arrived lists the jobs that were submitted at this instant, oldest first, on the terms of Waiting.
	// A policy that keeps a queue of its own need not call Waiting, which copies the whole of it.
	Arrived() []Job
	// Backfill is EASY's: it reserves for head, a waiting job, and starts in the order given each candidate
	// that fits now and cannot delay it. Candidates that are not waiting, and head itself, are passed over.
	// It returns the jobs that it started, on the terms of Waiting.
	Backfill(head Job, candidates []Job) []Job
	// Fits reports whether a waiting job could start now. On a machine of nodes that takes more than being within Free.
	Fits(job Job) bool
	// Fail ends the run when Schedule returns. The reason completes the sentence "the policy NAME ...".
	Fail(reason error)
}
