package upkeep

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/schema"
	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/results/internal/warehouse"
)

// A collector deletes the runs that are in no plan, and the kept files that no batch names.
//
// It works in passes, each of which looks at the warehouse anew and deletes under a store.Permit. A sweep that stores a
// plan or keeps a file revokes the permit, and the pass starts again. What was read from files that never change is
// remembered, so a later pass is short and a busy sweep cannot hold the collector up for ever.
type collector struct {
	warehouse *warehouse.Warehouse
	permit    store.Permit
	// deleted counts the batches and files that have gone.
	deleted int

	planned map[string]store.RunSet // by the name of a plan's file, which holds its digest
	kept    map[string][]string     // by batch, the paths of its kept files
	copies  map[string]string       // by batch, the one that was made of its planned runs
}

func newCollector(w *warehouse.Warehouse) *collector {
	return &collector{warehouse: w, planned: map[string]store.RunSet{}, kept: map[string][]string{}, copies: map[string]string{}}
}

// collect makes passes until one finds nothing to delete. The first has no permit, so that where there is nothing to
// delete, nothing is written.
func (c *collector) collect(ctx context.Context, runsToo bool) error {
	defer func() { c.permit.Release() }()
	for misses := 0; ctx.Err() == nil; {
		withdrawn := withdrawnPlans(c.warehouse)
		var err error
		before := c.deleted
		if runsToo {
			err = c.dropRuns(ctx, withdrawn)
		}
		// If the disk is too full to copy a batch, the kept files that can go may make room.
		err = errors.Join(err, c.dropFiles())
		switch {
		case errors.Is(err, store.ErrRevoked):
			c.permit, err = c.warehouse.Store.NewPermit(withdrawn...)
			if err != nil {
				return err
			}
		case c.deleted > before:
			misses = 0
		case store.Vanished(err) && misses < 100:
			misses++ // Another process has just compacted or removed something.
		case err != nil || !runsToo:
			return err
		default:
			return forget(withdrawn)
		}
	}
	return ctx.Err()
}

// forget deletes the plans of removed experiments, which is the last step of a removal.
func forget(withdrawn []string) (err error) {
	for _, folder := range withdrawn {
		err = errors.Join(err, os.RemoveAll(folder))
	}
	return err
}

// count says what a removal of these experiments would do.
func (c *collector) count(live []*store.Manifest, experiments []string) ([]Removal, error) {
	names, err := c.warehouse.Names()
	if err != nil {
		return nil, err
	}
	staying, err := c.plannedBy(slices.DeleteFunc(names, func(name string) bool { return slices.Contains(experiments, name) })...)
	if err != nil {
		return nil, err
	}
	var sets []store.RunSet
	for _, batch := range live {
		sets = append(sets, batch.RunSet())
	}
	stored := store.Union(sets...)
	removals := make([]Removal, len(experiments))
	for i, experiment := range experiments {
		own, err := c.plannedBy(experiment)
		if err != nil {
			return nil, err
		}
		own = own.Within(stored)
		removals[i] = Removal{Deleted: len(own.Without(staying)), Kept: len(own.Within(staying))}
	}
	return removals, nil
}

// plannedBy returns the runs in any plan, present or past, of these experiments.
func (c *collector) plannedBy(experiments ...string) (store.RunSet, error) {
	var sets []store.RunSet
	for _, experiment := range experiments {
		files, err := c.warehouse.PlanFiles(experiment)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			if c.planned[file] == nil {
				version, err := c.warehouse.ReadVersion(experiment, file)
				if err != nil {
					return nil, err
				}
				ids, err := c.warehouse.PlannedRuns(version)
				if err != nil {
					return nil, err
				}
				c.planned[file] = store.NewRunSet(ids)
			}
			sets = append(sets, c.planned[file])
		}
	}
	return store.Union(sets...), nil
}

// deadRuns returns the function that picks from some runs those to delete: the ones in no plan. While a plan is lost or
// set aside, nothing tells its runs from those, and so only the runs of withdrawn plans are picked.
func (c *collector) deadRuns(withdrawn []string) (func(store.RunSet) store.RunSet, error) {
	w := c.warehouse
	names, err := w.Names()
	if err != nil {
		return nil, err
	}
	planned, err := c.plannedBy(names...)
	if err != nil {
		return nil, err
	}
	if !lacksPlans(w) {
		return func(runs store.RunSet) store.RunSet { return runs.Without(planned) }, nil
	}
	var ids []string
	for _, folder := range withdrawn {
		for _, path := range store.Glob(folder, "*.parquet") {
			ids = append(ids, textsIn(path, "run_id")...)
		}
	}
	dead := store.NewRunSet(ids).Without(planned)
	return func(runs store.RunSet) store.RunSet { return runs.Within(dead) }, nil
}

// lacksPlans reports whether any plan is lost, or lies among what a repair has set aside.
func lacksPlans(w *warehouse.Warehouse) bool {
	folders, err := w.Folders()
	hasLost := func(experiment string) bool { return len(w.LostPlans(experiment)) > 0 }
	return err != nil || len(store.Glob(w.Path(), "damaged/*/plans")) > 0 || slices.ContainsFunc(folders, hasLost)
}

// textsIn returns a column of a file that nothing vouches for, or nil if it cannot be read.
func textsIn(path, column string) []string {
	table, err := columnar.ReadFile(path, column)
	if err != nil || len(table) == 0 {
		return nil
	}
	return table[0].Texts
}

// A doomedBatch has runs to delete.
type doomedBatch struct {
	*store.Manifest
	dead, alive store.RunSet
}

// doomed returns the live batches, and those of them that have dead runs. The ones with the fewest other runs
// come first, since they take the least room to copy.
func (c *collector) doomed(deadOf func(store.RunSet) store.RunSet) (live []*store.Manifest, doomed []doomedBatch, err error) {
	live, err = c.warehouse.Store.Live()
	for _, batch := range live {
		runs := batch.RunSet()
		if dead := deadOf(runs); len(dead) > 0 && batch.Damage == nil {
			doomed = append(doomed, doomedBatch{batch, dead, runs.Without(dead)})
		}
	}
	slices.SortStableFunc(doomed, func(a, b doomedBatch) int { return cmp.Compare(len(a.alive), len(b.alive)) })
	return live, doomed, err
}

func (c *collector) dropRuns(ctx context.Context, withdrawn []string) error {
	batches := c.warehouse.Store
	deadOf, err := c.deadRuns(withdrawn)
	if err != nil {
		return err
	}
	live, doomed, err := c.doomed(deadOf)
	if err == nil && len(doomed) == 0 {
		// A merge that began before its input was deleted would bring the dead runs back.
		if err := batches.AbortMerges(); err != nil {
			return err
		}
		live, doomed, err = c.doomed(deadOf)
	}
	if err != nil || len(doomed) == 0 {
		return err
	}
	if c.permit == (store.Permit{}) {
		return store.ErrRevoked
	}
	// What these batches replace would show again once they were gone.
	if err := batches.Collect(0, warehouse.Grace); err != nil {
		return err
	}
	for _, batch := range doomed {
		if err := c.copyAlive(ctx, batch, live); err != nil {
			return err
		}
		if err := batches.Delete(batch.ID, c.permit); err != nil {
			return err
		}
		c.deleted++
	}
	return nil
}

// copyAlive commits the runs of a batch that must stay as a batch of their own, unless an earlier pass has.
// The copy does not name the batch as replaced. If it did, it would hide the batch when a backup brought that back.
func (c *collector) copyAlive(ctx context.Context, batch doomedBatch, live []*store.Manifest) error {
	missing := batch.alive
	if i := slices.IndexFunc(live, func(other *store.Manifest) bool { return other.ID == c.copies[batch.ID] }); i >= 0 {
		missing = missing.Without(live[i].RunSet())
	}
	if len(missing) == 0 {
		return nil
	}
	copied, err := c.warehouse.Merge(ctx, []*store.Manifest{batch.Manifest}, batch.dead, false)
	if err == nil {
		c.copies[batch.ID] = copied.ID
	}
	return err
}

func (c *collector) dropFiles() error {
	stored := store.Glob(c.warehouse.Path("files"), "*/*")
	if len(stored) == 0 {
		return nil
	}
	used, err := c.usedFiles()
	if used == nil {
		return err
	}
	for _, path := range stored {
		beingWritten := strings.HasPrefix(filepath.Base(path), ".") && !store.IdleFor(warehouse.Grace, path)
		if used[path] || beingWritten {
			continue
		}
		if err := c.permit.Delete(path); err != nil {
			return err
		}
		c.deleted++
	}
	return nil
}

// usedFiles returns the kept files that any batch names, committed or not. It is nil if damage hides which they are.
func (c *collector) usedFiles() (map[string]bool, error) {
	w := c.warehouse
	used := map[string]bool{}
	// These come first, so that a batch that is committed meanwhile is in one listing or the other. If its table
	// cannot be read yet, its writer has still to revoke the permit.
	unfinished, err := w.Store.Unfinished()
	if err != nil {
		return nil, err
	}
	for _, id := range unfinished {
		for _, storedAs := range textsIn(w.Store.TablePath(id, schema.FilesTable), "stored_as") {
			used[w.KeptPath(storedAs)] = true
		}
	}
	err = w.WithListing(func(live []*store.Manifest) error {
		for _, batch := range live {
			if _, known := c.kept[batch.ID]; !known {
				users, err := w.KeptIn(batch)
				if err != nil {
					return err
				}
				c.kept[batch.ID] = slices.Collect(maps.Keys(users))
			}
			for _, path := range c.kept[batch.ID] {
				used[path] = true
			}
		}
		return nil
	})
	if store.IsDamage(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return used, nil
}
