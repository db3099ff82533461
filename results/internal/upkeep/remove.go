package upkeep

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results/internal/plans"
	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/results/internal/warehouse"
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
	if !plans.NamePattern.MatchString(experiment) {
		return plans.CheckName(experiment)
	}
	figures := w.Path("figures")
	names, err := store.Names(figures)
	for _, name := range names {
		if name == experiment || strings.HasPrefix(name, experiment+"@") {
			err = errors.Join(err, store.Discard(filepath.Join(figures, name)))
		}
	}
	if err := errors.Join(err, store.Discard(w.Path("derived", experiment))); err != nil {
		return err
	}
	// One rename takes all the plans away. Another removal may have been first.
	if err := os.Rename(w.Path("plans", experiment), w.Path("plans", "."+store.NewID())); err != nil && !store.Vanished(err) {
		return err
	}
	return store.SyncDir(w.Path("plans"))
}

// Tidy deletes what is no longer in use, and finishes any removal that was cut short. It changes no view.
func Tidy(w *warehouse.Warehouse) error {
	withdrawn, err := withdrawnPlans(w)
	return errors.Join(err, removeAbandoned(w), newCollector(w).collect(context.Background(), len(withdrawn) > 0))
}

var (
	// withdrawnName matches the folder that has a removed experiment's plans until its runs are gone too.
	withdrawnName = regexp.MustCompile(`^\.[0-9a-f]{24}$`)
	// temporaryName matches what a writer has not yet renamed into place, and the folder of a permit.
	temporaryName = regexp.MustCompile(`^\.(permit-)?[0-9a-f]{24}($|\.)|^\.[A-Z2-7]{26}\.|^\..*\.json[0-9]+$|[0-9a-f]{24}\.tmp$`)
)

func withdrawnPlans(w *warehouse.Warehouse) (folders []string, _ error) {
	names, err := store.Names(w.Path("plans"))
	for _, name := range names {
		if withdrawnName.MatchString(name) {
			folders = append(folders, w.Path("plans", name))
		}
	}
	return folders, err
}

// removeAbandoned deletes replaced batches, and what killed processes have left, once they have been idle for a while.
func removeAbandoned(w *warehouse.Warehouse) error {
	err := w.Store.Collect(warehouse.Grace, warehouse.Grace)
	folders := []string{w.Path(), w.Path("derived"), w.Path("figures")}
	for _, parent := range []string{"plans", "derived"} {
		names, listErr := store.Names(w.Path(parent))
		err = errors.Join(err, listErr)
		for _, name := range slices.DeleteFunc(names, func(name string) bool { return !plans.NamePattern.MatchString(name) }) {
			folders = append(folders, w.Path(parent, name))
		}
	}
	for _, folder := range folders {
		err = errors.Join(err, store.RemoveAbandoned(folder, temporaryName, warehouse.Grace))
	}
	return err
}
