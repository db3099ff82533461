// Package upkeep finds and repairs damage in a warehouse, and deletes from it what is no longer wanted.
//
// All of it may run beside sweeps and beside itself, and may be killed at any point. A check only reads. A repair moves
// files aside and deletes none. A removal first takes the plans away in one rename, and a collector then deletes the
// runs that are in no plan, under a permit that any sweep can revoke.
package upkeep

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/gridsweep/gridsweep/results/internal/migrate"
	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/results/internal/warehouse"
)

// A Fault is a file that is missing, or is not as it was written.
type Fault struct {
	Path string
	// Problem says what is wrong, to follow the file's name.
	Problem string
	// Experiments are those with a plan, present or past, that uses the file.
	Experiments []string

	// repair puts the warehouse in order again, and moves what it cannot use into the folder aside.
	repair func(ctx context.Context, aside string) error
}

// A Checkup is what Check found.
type Checkup struct {
	// Files counts those that were read.
	Files  int
	Faults []Fault
	// SetAside is the folder into which a repair moved files, or is empty.
	SetAside string
}

// Check reads every file on which a result in the warehouse at dir depends, and changes nothing.
// It takes a folder, since damage can keep a warehouse from opening.
func Check(ctx context.Context, dir string) (Checkup, error) {
	w, markerErr := migrate.Open(dir)
	if w == nil {
		return Checkup{}, markerErr
	}
	// A compaction, a new summary or a removal elsewhere makes files vanish. Those that are lost are missed twice.
	var missedBefore []string
	for passes := 1; ; passes++ {
		c := &checker{warehouse: w, planned: map[string]store.RunSet{}, plannedIDs: map[string]bool{}}
		if err := c.checkAll(ctx, markerErr); err != nil {
			return Checkup{}, err
		}
		missedOnce := func(fault Fault) bool {
			return slices.Contains(c.missed, fault.Path) && !slices.Contains(missedBefore, fault.Path)
		}
		if passes == 10 || !slices.ContainsFunc(c.Faults, missedOnce) {
			c.Faults = slices.DeleteFunc(c.Faults, missedOnce)
			return c.Checkup, nil
		}
		missedBefore = c.missed
	}
}

// A checker is one pass over a warehouse.
type checker struct {
	Checkup
	warehouse *warehouse.Warehouse
	// planned has the runs of each experiment's sound plans, and plannedIDs those of all.
	planned    map[string]store.RunSet
	plannedIDs map[string]bool
	// missed has the paths of the faults that are missing files.
	missed []string
}

func (c *checker) checkAll(ctx context.Context, markerErr error) error {
	if err := c.checkMarker(markerErr); err != nil {
		return err
	}
	for _, part := range []func(context.Context) error{c.checkPlans, c.checkBatches, c.checkSummaries} {
		if err := part(ctx); err != nil {
			return err
		}
	}
	return nil
}

// note counts a file, and records it as a fault if err is damage. It returns any other error.
func (c *checker) note(err error, experiments func() []string, repair func(context.Context, string) error) error {
	c.Files++
	damage, ok := errors.AsType[*store.Damage](err)
	if !ok {
		return err
	}
	if store.Vanished(damage) {
		c.missed = append(c.missed, damage.Path)
	}
	c.Faults = append(c.Faults, Fault{damage.Path, damage.Problem(), experiments(), repair})
	return nil
}

// only returns the function that names these experiments, for a file whose users take no work to find.
func only(experiments ...string) func() []string { return func() []string { return experiments } }

// moving returns the repair that sets these files aside.
func (c *checker) moving(paths ...string) func(context.Context, string) error {
	return func(_ context.Context, aside string) (err error) {
		for _, path := range paths {
			err = errors.Join(err, store.MoveInto(aside, c.warehouse.Path(), path))
		}
		return err
	}
}

func (c *checker) checkMarker(err error) error {
	w := c.warehouse
	names, _ := w.Names() // checkPlans meets the same error.
	if err == nil && !store.Exists(w.MarkerPath()) {
		if len(names) == 0 {
			return nil
		}
		err = store.Damaged(w.MarkerPath(), fs.ErrNotExist)
	}
	return c.note(err, only(names...), func(_ context.Context, aside string) error {
		if err := store.CopyInto(aside, w.Path(), w.MarkerPath()); err != nil {
			return err
		}
		return w.WriteMarker()
	})
}

// checkSummaries passes over a folder with no checksums. It is never read, and goes when the next summary is stored.
func (c *checker) checkSummaries(ctx context.Context) error {
	for _, experiment := range slices.Sorted(maps.Keys(c.planned)) {
		for _, checksums := range store.Glob(c.warehouse.Path("derived", experiment), store.IDPattern+"/"+store.ChecksumsFile) {
			dir := filepath.Dir(checksums)
			if err := errors.Join(c.note(store.VerifyFolder(dir), only(experiment), c.moving(dir)), ctx.Err()); err != nil {
				return err
			}
		}
	}
	return nil
}
