package results

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/gridsweep/gridsweep/results/internal/store"
)

func (c *checker) checkBatches(ctx context.Context) error {
	live, replaced, err := c.warehouse.store.List()
	if err != nil {
		return err
	}
	for _, batch := range live {
		if err := c.checkBatch(ctx, batch); err != nil {
			return err
		}
	}
	return c.checkHidden(live, replaced)
}

// usersOf returns a function that names the experiments with a run in a batch.
func (c *checker) usersOf(batch *store.Manifest) func() []string {
	return func() []string {
		return c.experimentsWhere(func(runs store.RunSet) bool { return c.warehouse.store.MayHold(batch, runs) })
	}
}

func (c *checker) experimentsWhere(uses func(store.RunSet) bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.planned)), func(name string) bool { return !uses(c.planned[name]) })
}

func (c *checker) checkBatch(ctx context.Context, batch *store.Manifest) error {
	setAside := func(_ context.Context, aside string) error { return c.setBatchAside(batch, aside) }
	before := len(c.Faults)
	// A manifest that lists no runs is from before there were checksums.
	manifestSealed := batch.Runs != nil || batch.Damage != nil
	if err := c.note(batch.Damage, manifestSealed, c.usersOf(batch), setAside); err != nil {
		return err
	}
	for _, table := range slices.Sorted(maps.Keys(batch.Tables)) {
		sealed := batch.Tables[table].Checksum != ""
		err := c.readThrough(batch, table, sealed)
		repair := setAside
		if errors.Is(err, store.ErrText) {
			repair = func(ctx context.Context, aside string) error { return c.rewriteBatch(ctx, batch, aside) }
		}
		if err := c.note(err, sealed, c.usersOf(batch), repair); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	if len(c.Faults) > before {
		return nil
	}
	return c.checkKept(ctx, batch)
}

// readThrough verifies a table's checksum or, where it has none, that it can be decoded.
func (c *checker) readThrough(batch *store.Manifest, table string, sealed bool) error {
	file, err := c.warehouse.store.Open(batch, table)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := file.CheckText(batch.Tables[table].Fields[len(keyFields):]); err != nil || sealed {
		return err
	}
	return file.Decode()
}

// checkKept verifies the files that a batch's runs keep. A damaged one costs only the runs that have it.
func (c *checker) checkKept(ctx context.Context, batch *store.Manifest) error {
	kept, err := c.warehouse.keptIn(batch)
	if store.Vanished(err) {
		return nil // The batch was sound a moment ago, and so has been compacted since.
	}
	if err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(kept)) {
		users := func() []string { return c.experimentsWhere(store.NewRunSet(kept[path]).Meets) }
		repair := func(_ context.Context, aside string) error {
			if err := c.failRuns(batch, kept[path]); err != nil {
				return err
			}
			// The file stays until no batch names it, since a sweep may have written a sound one there by now.
			return store.CopyInto(aside, c.warehouse.dir, path)
		}
		damage := c.verifyKeptFor(path, batch, kept[path])
		if err := errors.Join(c.note(damage, true, users, repair), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// checkHidden finds the batches that a backup has brought back after the first release removed their runs.
// That release left a batch that names them as replaced, and lacks the runs.
func (c *checker) checkHidden(live, replaced []*store.Manifest) error {
	w := c.warehouse
	for _, batch := range replaced {
		runs, err := w.readRuns(batch, nil)
		if err != nil {
			continue // Nothing needs a replaced batch, and it may go at any moment.
		}
		missing := map[string]bool{}
		for _, id := range runs.ids {
			if c.plannedIDs[id] {
				missing[id] = true
			}
		}
		for _, other := range w.holding(live, batch.Study, store.NewRunSet(runs.ids)) {
			theirs, err := w.readRuns(other, nil)
			if err != nil {
				clear(missing) // Its repair will bring this one back.
				break
			}
			for _, id := range theirs.ids {
				delete(missing, id)
			}
		}
		if len(missing) == 0 {
			continue
		}
		c.Faults = append(c.Faults, Fault{
			Path: filepath.Dir(w.store.TablePath(batch.ID, runsTable)), Problem: "has planned runs that an earlier remove hides",
			Experiments: c.usersOf(batch)(),
			repair:      func(ctx context.Context, aside string) error { return c.bringBack(ctx, batch, aside) },
		})
	}
	return nil
}
