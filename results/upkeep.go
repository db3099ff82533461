package results

import (
	"context"

	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/results/internal/upkeep"
)

// ErrDamaged is wrapped by errors that come from a missing or damaged file.
var ErrDamaged = store.ErrDamaged

type (
	// A Checkup is what Check found.
	Checkup = upkeep.Checkup
	// A Removal counts the runs of an experiment that go, and those that others still use.
	Removal = upkeep.Removal
)

// Check reads every file on which a result in the warehouse at dir depends, and changes nothing.
// It takes a folder, since damage can keep a warehouse from opening.
func Check(ctx context.Context, dir string) (Checkup, error) { return upkeep.Check(ctx, dir) }

// Repair is Check, but it also moves the damaged files aside, so that the next sweep repeats their runs.
func Repair(ctx context.Context, dir string) (Checkup, error) { return upkeep.Repair(ctx, dir) }

// Remove deletes some experiments, and then every run that is in no plan. With dryRun it only counts.
func (w *Warehouse) Remove(ctx context.Context, experiments []string, dryRun bool) ([]Removal, error) {
	return upkeep.Remove(ctx, w.inner, experiments, dryRun)
}

// Tidy deletes what is no longer in use, and finishes any removal that was cut short. It changes no view.
func (w *Warehouse) Tidy() error { return upkeep.Tidy(w.inner) }
