package command

import (
	"cmp"
	"context"
	"errors"
)

// A Supervisor decides when each child may start, and may watch it.
type Supervisor interface {
	// Admit waits until the job may start. Its error fails the run, with no retry.
	// The key is the same for all runs of a program with the same arguments but for the seed.
	Admit(ctx context.Context, key string) (Ticket, error)
}

// A Ticket is a job's admission.
type Ticket interface {
	// Started gives the child's process id, which is also that of its process group.
	Started(pid int)
	// Done is called once, after the child has ended or failed to start.
	Done()
}

type (
	supervisorKey struct{}
	holdKey       struct{}
)

// WithSupervisor returns a context under which runs of the study ask s before each start.
func WithSupervisor(ctx context.Context, s Supervisor) context.Context {
	return context.WithValue(ctx, supervisorKey{}, s)
}

// ErrHeld is the error of a run that was put on hold before its program started. The run is still to do.
var ErrHeld = errors.New("the run was put on hold")

// WithHold returns a context under which no program starts once hold has been called: a run that is waiting for admission
// then ends with ErrHeld. Programs that have started go on.
func WithHold(ctx context.Context) (_ context.Context, hold func()) {
	unheld, hold := context.WithCancel(ctx)
	return context.WithValue(ctx, holdKey{}, unheld), hold
}

// admit waits until a run's program may start.
func admit(ctx context.Context, key string) (ticket Ticket, err error) {
	unheld, ok := ctx.Value(holdKey{}).(context.Context)
	if !ok {
		unheld = ctx
	}
	ticket = unwatched{}
	if s, ok := ctx.Value(supervisorKey{}).(Supervisor); ok {
		ticket, err = s.Admit(unheld, key)
	}
	if unheld.Err() == nil {
		return ticket, err
	}
	if err == nil {
		ticket.Done()
	}
	return nil, cmp.Or(ctx.Err(), ErrHeld)
}

type unwatched struct{}

func (unwatched) Started(int) {}
func (unwatched) Done()       {}
