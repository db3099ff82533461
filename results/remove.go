package results

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results/internal/store"
)

// A Removal counts the stored runs of an experiment.
type Removal struct {
	// Deleted are in no plan of another experiment, present or past; Kept are.
	Deleted, Kept int
}

// Remove deletes an experiment's plans, summaries and figures, and the runs that no other experiment
// has planned, with the files that they kept. With dryRun it only counts. If it is interrupted, call it again.
func (w *Warehouse) Remove(ctx context.Context, experiment string, dryRun bool) (removal Removal, err error) {
	if err := CheckName(experiment); err != nil {
		return removal, err
	}
	alone, err := w.plannedBy(experiment)
	if err != nil {
		return removal, err
	}
	released := map[string]bool{}
	err = w.withListing(func(live []*store.Manifest) error {
		affected, counted, err := w.batchesWith(live, alone)
		removal = counted
		if err != nil || dryRun {
			return err
		}
		return w.dropRuns(ctx, affected, alone, released)
	})
	if err != nil || dryRun {
		return removal, err
	}
	// One rename takes all the plans away at once, to a name that no experiment can have.
	aside := filepath.Join(w.dir, "plans", "."+store.NewID())
	if err := os.Rename(w.planDir(experiment), aside); err != nil {
		return removal, err
	}
	return removal, errors.Join(
		os.RemoveAll(aside),
		os.RemoveAll(filepath.Join(w.dir, "derived", experiment)),
		w.removeFigures(experiment),
		w.collectKept(released),
	)
}

// dropRuns rewrites batches without the dropped runs, and adds to released the stored files that the batches named.
//
// A new batch does not name the old as replaced. If it did, it would hide the old one when a backup brought that back.
func (w *Warehouse) dropRuns(ctx context.Context, batches []*store.Manifest, dropped, released map[string]bool) error {
	// What these batches replace would show again once they were gone.
	if err := w.store.Collect(0, grace); err != nil {
		return err
	}
	for _, batch := range batches {
		kept, err := w.keptIn(batch)
		if err != nil {
			return err
		}
		for path := range kept {
			released[path] = true
		}
		if err := w.merge(ctx, []*store.Manifest{batch}, dropped, false); err != nil {
			return err
		}
		if err := w.store.Delete(batch.ID); err != nil {
			return err
		}
	}
	return nil
}

// removeFigures deletes the figures of the current plan and of earlier ones.
func (w *Warehouse) removeFigures(experiment string) error {
	parent := filepath.Dir(w.FigureDir(experiment))
	names, err := store.Names(parent)
	for _, name := range names {
		if name == experiment || strings.HasPrefix(name, experiment+"@") {
			err = errors.Join(err, os.RemoveAll(filepath.Join(parent, name)))
		}
	}
	return err
}

// plannedBy maps each run in any of an experiment's plans to whether no other experiment has planned it.
func (w *Warehouse) plannedBy(experiment string) (map[string]bool, error) {
	alone := map[string]bool{}
	if err := w.eachPlannedRun(experiment, func(id string) { alone[id] = true }); err != nil {
		return nil, err
	}
	names, err := w.Names()
	if err != nil {
		return nil, err
	}
	for _, other := range slices.DeleteFunc(names, func(name string) bool { return name == experiment }) {
		err := w.eachPlannedRun(other, func(id string) {
			if alone[id] {
				alone[id] = false
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return alone, nil
}

func (w *Warehouse) eachPlannedRun(experiment string, visit func(id string)) error {
	versions, err := w.History(experiment)
	for _, version := range versions {
		ids, err := w.plannedRuns(version)
		if err != nil {
			return err
		}
		for _, id := range ids {
			visit(id)
		}
	}
	return err
}

// batchesWith counts the stored runs among the keys of alone, and returns the batches that have any to delete.
func (w *Warehouse) batchesWith(live []*store.Manifest, alone map[string]bool) (affected []*store.Manifest, removal Removal, err error) {
	counted := map[string]bool{}
	planned := store.NewRunSet(slices.Collect(maps.Keys(alone)))
	for _, batch := range live {
		if !w.store.MayHold(batch, planned) {
			continue
		}
		runs, err := w.readRuns(batch, nil)
		if err != nil {
			return nil, removal, err
		}
		for _, id := range runs.ids {
			deleted, isPlanned := alone[id]
			if !isPlanned || counted[id] {
				continue
			}
			counted[id] = true
			if deleted {
				removal.Deleted++
			} else {
				removal.Kept++
			}
		}
		if slices.ContainsFunc(runs.ids, func(id string) bool { return alone[id] }) {
			affected = append(affected, batch)
		}
	}
	return affected, removal, nil
}
