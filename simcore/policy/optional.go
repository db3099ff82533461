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
	// Configure returns the policy for one scenario, given its parameters, with defaults for those that the study ignores.
	// An error is reported as bad input.
	Configure(params simcore.Params) (Policy, error)
}

// A Reader is a policy that reads files. Their contents are part of its runs' ids.
type Reader interface {
	Inputs() []simcore.File
}

// A Seeded policy gives each run a policy of its own, which may remember earlier passes and draw random numbers.
// If that is an io.Closer, it is closed when the run ends, and an error from that fails the run.
type Seeded interface {
	// Begin returns the policy for one run. The context is the run's.
	Begin(ctx context.Context, replication simcore.Replication) (Policy, error)
}

// A Deterministic policy is a Seeded one that says it draws no random numbers.
// A log as it stands then runs once, where otherwise it gets replications.
type Deterministic interface {
	Deterministic() bool
}

// An Observer is told of every job that ends, before the pass of that instant. The job ran from its Start to now.
// To remember what it is told, a policy must be Seeded.
type Observer interface {
	Finished(job Job, now float64)
}
