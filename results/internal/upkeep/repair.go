package upkeep

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/gridsweep/gridsweep/results/internal/migrate"
	"github.com/gridsweep/gridsweep/results/internal/plans"
	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/results/internal/warehouse"
)

// Repair is Check, but it also moves each damaged file, with those that are useless without it, into a new folder under
// damaged/. It deletes nothing. The runs that were in those files count as not done, so the next sweep repeats them.
func Repair(ctx context.Context, dir string) (Checkup, error) {
	// A file from an old backup, or one that was damaged when the warehouse was migrated, may only lack its checksum.
	if err := migrate.Again(dir); err != nil {
		return Checkup{}, err
	}
	first, err := Check(ctx, dir)
	aside := filepath.Join(dir, "damaged", time.Now().UTC().Format("20060102-150405-")+store.NewID()[:6])
	all := first
	found := first.Faults
	// To set a batch aside brings back those that it replaced, which may be damaged too.
	for round := 0; err == nil && len(found) > 0; round++ {
		if round == 10 {
			return all, errors.New("the repair keeps finding more damage; is the disk failing?")
		}
		for _, fault := range found {
			err = errors.Join(err, fault.repair(ctx, aside))
		}
		next, checkErr := Check(ctx, dir)
		found = next.Faults
		err = errors.Join(err, checkErr)
		all.Faults = append(all.Faults, found...)
	}
	if store.Exists(aside) {
		all.SetAside = aside
	}
	return all, err
}

// setBatchAside takes a batch out of the warehouse. A run that it had done again with --rerun would fall back to the
// attempt that was superseded, and count as done, so a failed attempt takes the lost one's place.
func (c *checker) setBatchAside(batch *store.Manifest, aside string) error {
	if !c.warehouse.Store.Has(batch.ID) {
		return nil // Another of its files was damaged too.
	}
	lost := map[string]int{}
	for generation, runs := range batch.Runs {
		for id := range c.plannedIDs {
			if generation > 0 && runs.Has(id) {
				lost[id] = generation
			}
		}
	}
	if err := c.failRuns(batch, lost); err != nil {
		return err
	}
	return c.warehouse.Store.SetAside(batch.ID, aside)
}

// rewriteBatch commits a batch's runs anew, which mends their text, and sets the original aside.
func (c *checker) rewriteBatch(ctx context.Context, batch *store.Manifest, aside string) error {
	_, err := c.warehouse.Merge(ctx, []*store.Manifest{batch}, nil, false)
	if store.IsDamage(err) || store.Vanished(err) {
		return nil // It has gone meanwhile, or has other damage with a repair of its own.
	}
	if err != nil {
		return err
	}
	return c.warehouse.Store.SetAside(batch.ID, aside)
}

// rewritePlan stores a plan anew under the same number, which mends its text.
func rewritePlan(w *warehouse.Warehouse, version plans.Version, plan *plans.Plan) error {
	version.Plan = plan
	version.Digest = store.NewID()
	return w.WriteVersion(&version)
}

// failRuns commits a failed attempt at some runs of a batch, each in the given generation, so that they are done again.
func (c *checker) failRuns(batch *store.Manifest, generations map[string]int) error {
	var lost []warehouse.Attempt
	for id, generation := range generations {
		const why = "its results were damaged, and have been set aside"
		lost = append(lost, warehouse.Attempt{RunID: id, Generation: generation, Error: why, FinishedAt: time.Now()})
	}
	if lost == nil {
		return nil
	}
	return c.warehouse.Commit(warehouse.Producer{Study: batch.Study, Experiment: batch.Experiment}, lost)
}
