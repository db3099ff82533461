package upkeep

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/gridsweep/gridsweep/results/internal/schema"
	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/results/internal/warehouse"
)

func (c *checker) checkBatches(ctx context.Context) error {
	live, err := c.warehouse.Store.Live()
	if err != nil {
		return err
	}
	for _, batch := range live {
		if err := c.checkBatch(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

// usersOf returns a function that names the experiments with a run in a batch.
func (c *checker) usersOf(batch *store.Manifest) func() []string {
	return func() []string { return c.experimentsWhere(batch.MayHold) }
}

func (c *checker) experimentsWhere(uses func(store.RunSet) bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.planned)), func(name string) bool { return !uses(c.planned[name]) })
}

func (c *checker) checkBatch(ctx context.Context, batch *store.Manifest) error {
	setAside := func(_ context.Context, aside string) error { return c.setBatchAside(batch, aside) }
	before := len(c.Faults)
	if err := c.note(batch.Damage, c.usersOf(batch), setAside); err != nil {
		return err
	}
	for _, table := range slices.Sorted(maps.Keys(batch.Tables)) {
		err := c.readThrough(batch, table)
		repair := setAside
		if errors.Is(err, store.ErrText) {
			repair = func(ctx context.Context, aside string) error { return c.rewriteBatch(ctx, batch, aside) }
		}
		if err := c.note(err, c.usersOf(batch), repair); err != nil {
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

// readThrough verifies a table's checksum, and that DuckDB can read its text.
func (c *checker) readThrough(batch *store.Manifest, table string) error {
	file, err := c.warehouse.Store.Open(batch, table)
	if err != nil {
		return err
	}
	defer file.Close()
	return file.CheckText(batch.Tables[table].Fields[len(schema.KeyFields):])
}

// checkKept verifies the files that a batch's runs keep. A damaged one costs only the runs that have it.
func (c *checker) checkKept(ctx context.Context, batch *store.Manifest) error {
	kept, err := c.warehouse.KeptIn(batch)
	if store.Vanished(err) {
		return nil // The batch was sound a moment ago, and so has been compacted since.
	}
	if err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(kept)) {
		users := func() []string { return c.experimentsWhere(store.NewRunSet(kept[path]).Meets) }
		repair := func(_ context.Context, aside string) error {
			shown, err := c.warehouse.ShownFrom(batch, kept[path])
			if store.IsDamage(err) {
				return nil // The other damage is repaired first, and the next round comes back to this.
			}
			for id := range shown {
				shown[id]++
			}
			if err := cmp.Or(err, c.failRuns(batch, shown)); err != nil {
				return err
			}
			// The file stays until no batch names it, since a sweep may have written a sound one there by now.
			return store.CopyInto(aside, c.warehouse.Path(), path)
		}
		damage := warehouse.VerifyKept(path)
		if damage != nil {
			// The file of an attempt that no view shows is not missed.
			if shown, err := c.warehouse.ShownFrom(batch, kept[path]); err == nil && len(shown) == 0 {
				damage = nil
			}
		}
		if err := errors.Join(c.note(damage, users, repair), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}
