package command

import (
	"context"
	"os"
	"syscall"
	"time"
)

// terminationGrace is how long our own SIGTERM may come after that of a child.
const terminationGrace = time.Second

// awaitOwnTermination waits a little for the context to end if SIGTERM has ended a child.
// Slurm sends that signal to each process of a job in turn, and a run that it stops is interrupted, not failed.
func awaitOwnTermination(ctx context.Context, child *os.ProcessState) {
	if child == nil {
		return
	}
	status, _ := child.Sys().(syscall.WaitStatus)
	// A shell adds 128 to the signal that ended its own child, and exits with that.
	isTerminated := status.Signal() == syscall.SIGTERM || status.ExitStatus() == 128+int(syscall.SIGTERM)
	if !isTerminated {
		return
	}
	select {
	case <-ctx.Done():
	case <-time.After(terminationGrace):
	}
}
