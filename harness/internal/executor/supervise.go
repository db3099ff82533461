package executor

import (
	"context"

	"github.com/gridsweep/gridsweep/harness/internal/command"
	"github.com/gridsweep/gridsweep/harness/internal/executor/gate"
	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/harness/internal/experiment"
)

// supervise returns a context under which outside commands wait for memory, and a function to call after the last.
func supervise(ctx context.Context, host Host, e *experiment.Experiment, settings sweep.Settings) (context.Context, func()) {
	if !e.RunsPrograms() {
		return ctx, func() {}
	}
	supervisor, err := gate.Supervise(host.Warehouse.Dir(), e.Plan.Experiment, settings.Memory, host.Say)
	if err != nil {
		host.Say("warning: runs start whatever memory is free: " + err.Error())
		return ctx, func() {}
	}
	return command.WithSupervisor(ctx, supervisor), supervisor.Close
}
