package runner

import (
	"context"
	"fmt"

	"github.com/gridsweep/gridsweep/harness/internal/experiment"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

// maxChanges bounds the list of what has changed.
const maxChanges = 10

// changes compares an experiment with its last plan, and so must come before the new one is stored.
func (r *Runner) changes(ctx context.Context, e *experiment.Experiment) []string {
	changes, _ := e.Changes(ctx, r.Warehouse) // An earlier plan that cannot be read stops nothing, and check reports it.
	return changes
}

// sayWhyRepeated tells why runs are to be simulated again, before any is.
func (r *Runner) sayWhyRepeated(name string, backlog experiment.Backlog, changes []string) {
	if backlog.Unrecorded > 0 {
		repeated := plural.Phrase(backlog.Unrecorded, "finished run is repeated, since it lacks", "finished runs are repeated, since they lack")
		r.say("%s: %s a record that the spec now asks for", name, repeated)
	}
	if untried := backlog.Planned - backlog.Finished - backlog.Failed; untried == 0 {
		return
	}
	if len(changes) > maxChanges {
		changes = append(changes[:maxChanges], fmt.Sprintf("and %d more", len(changes)-maxChanges))
	}
	if len(changes) > 0 {
		r.say("%s: stored runs no longer serve, since this has changed:", name)
	}
	for _, change := range changes {
		r.say("  %s", table.Printable(change))
	}
}
