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

// A Reporter is the policy of one run, as Begin returned it, that has metrics of its own. It is asked after it has been closed.
// The spec must declare each name, as docs/reference/metrics.md says.
type Reporter interface {
	Metrics() map[string]float64
}

// A Deterministic policy is a Seeded one that says it draws no random numbers.
// A log as it stands then runs once, where otherwise it gets replications.
type Deterministic interface {
	Deterministic() bool
}

// An Observer is told of every job that ends, before the pass of that instant. The job ran from its Start to now.
// It is also told of one that has Failed, which then arrives again. To remember what it is told, a policy must be Seeded.
type Observer interface {
	Finished(job Job, now float64)
}

// A MoveObserver is told of every waiting job that the router takes away under the parameter move_after, or that hold does.
// Only a policy that keeps a queue of its own needs that.
type MoveObserver interface {
	Withdrawn(job Job, now float64)
}

// A Router is a policy that can also be the value of the parameter routing. If it is Seeded, the router gets a policy of its own.
type Router interface {
	// Route returns the place among sites of the one that a job is to go to. An error completes the sentence "the router NAME ...".
	// The job's ID counts the arrivals at the whole grid, and its times are those of a site of speed 1.
	Route(now float64, job Job, sites []Site) (int, error)
}

// A Site is what a router knows of one that can hold the job. It may be as old as the parameter information_age allows.
type Site struct {
	Name       string
	Processors int
	Speed      float64
	Price      float64 // of a processor-hour
	// Jobs counts those that wait or run there, and Free the processors that none of them has.
	Jobs, Free int
	// Backlog is the time in which all its processors would do the work that is expected of those jobs.
	Backlog float64
	// Start is the time from now until the job is expected to start there.
	Start float64
	// IsCurrent says that the job has been waiting there, and stays if the site is chosen.
	IsCurrent bool
}
