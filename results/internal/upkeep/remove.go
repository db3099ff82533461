package upkeep

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/gridsweep/gridsweep/results/internal/plans"
	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/results/internal/warehouse"
	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// A Removal counts the stored runs of an experiment.
type Removal struct {
	// Deleted are in no plan, present or past, of an experiment that stays; Kept are.
	Deleted, Kept int
}

// Remove deletes the plans, summaries and figures of some experiments, and then every run that is in no plan, with the
// files that it kept. With dryRun it only counts. If it is cut short, the next Remove or Tidy finishes it.
func Remove(ctx context.Context, w *warehouse.Warehouse, experiments []string, dryRun bool) ([]Removal, error) {
	c := newCollector(w)
	var removals []Removal
	err := w.WithListing(func(live []*store.Manifest) (err error) {
		removals, err = c.count(live, experiments)
		return err
	})
	if err != nil || dryRun {
		return removals, err
	}
	for _, experiment := range experiments {
		if err := withdraw(w, experiment); err != nil {
			return nil, err
		}
	}
	return removals, errors.Join(removeAbandoned(w), c.collect(ctx, true))
}

// withdraw takes an experiment out of sight. It needs no free space.
func withdraw(w *warehouse.Warehouse, experiment string) error {
	if !plans.IsName(experiment) {
		return plans.CheckName(experiment)
	}
	for _, dir := range append(store.Glob(w.Path("figures"), experiment+"@*"), w.Path("figures", experiment), w.Path("derived", experiment)) {
		if err := store.Discard(dir); err != nil {
			return err
		}
	}
	// One rename takes all the plans away. Another removal may have been first.
	if err := os.Rename(w.Path("plans", experiment), w.Path("plans", "."+store.NewID())); err != nil && !store.Vanished(err) {
		return err
	}
	return store.SyncDir(w.Path("plans"))
}

// Tidy deletes what is no longer in use, and finishes any removal that was cut short. It changes no view.
func Tidy(w *warehouse.Warehouse) error {
	cutShort := len(withdrawnPlans(w)) > 0
	return errors.Join(removeAbandoned(w), newCollector(w).collect(context.Background(), cutShort))
}

// temporaryName matches what a writer has not yet renamed into place, and the folder of a permit.
var temporaryName = lazy.Regexp(`^\.(permit-)?[0-9a-f]{24}($|\.)|^\.[A-Z2-7]{26}\.|^\..*\.json[0-9]+$|[0-9a-f]{24}\.tmp$`)

// withdrawnPlans lists the hidden folders that have the plans of removed experiments until their runs are gone too.
func withdrawnPlans(w *warehouse.Warehouse) []string {
	return store.Glob(w.Path("plans"), "."+store.IDPattern)
}

// removeAbandoned deletes replaced batches, and what killed processes have left, once they have been idle for a while.
func removeAbandoned(w *warehouse.Warehouse) error {
	err := w.Store.Collect(warehouse.Grace, warehouse.Grace)
	folders := []string{w.Path(), w.Path("derived"), w.Path("figures")}
	for _, folder := range slices.Concat(folders, store.Glob(w.Path("plans"), "[a-z]*"), store.Glob(w.Path("derived"), "[a-z]*")) {
		err = errors.Join(err, store.RemoveAbandoned(folder, temporaryName(), warehouse.Grace))
	}
	return err
}
