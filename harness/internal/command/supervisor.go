package command

import "context"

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

type supervisorKey struct{}

// WithSupervisor returns a context under which runs of the study ask s before each start.
func WithSupervisor(ctx context.Context, s Supervisor) context.Context {
	return context.WithValue(ctx, supervisorKey{}, s)
}

func admit(ctx context.Context, key string) (Ticket, error) {
	if s, ok := ctx.Value(supervisorKey{}).(Supervisor); ok {
		return s.Admit(ctx, key)
	}
	return unwatched{}, nil
}

type unwatched struct{}

func (unwatched) Started(int) {}
func (unwatched) Done()       {}
