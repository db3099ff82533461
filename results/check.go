package results

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/store"
)

// ErrDamaged is wrapped by errors that come from a missing or damaged file. Check lists all such files.
var ErrDamaged = store.ErrDamaged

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
	// Files counts those that were read, and Unsealed those of them that are too old to have a checksum.
	Files, Unsealed int
	Faults          []Fault
	// SetAside is the folder into which a repair moved files, or is empty.
	SetAside string
}

// Check reads every file on which a result in the warehouse at dir depends, and changes nothing.
// It takes a folder, since damage can keep a warehouse from opening.
func Check(ctx context.Context, dir string) (Checkup, error) {
	w := at(dir)
	// A compaction, a new summary or a removal elsewhere makes files vanish. Those that are lost are missed twice.
	var missedBefore []string
	for passes := 1; ; passes++ {
		c := &checker{warehouse: w, planned: map[string]store.RunSet{}, plannedIDs: map[string]bool{}}
		if err := c.checkAll(ctx); err != nil {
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
	warehouse *Warehouse
	// planned has the runs of each experiment's sound plans, and plannedIDs those of all.
	planned    map[string]store.RunSet
	plannedIDs map[string]bool
	// missed has the paths of the faults that are missing files.
	missed []string
}

func (c *checker) checkAll(ctx context.Context) error {
	for _, part := range []func(context.Context) error{c.checkMarker, c.checkPlans, c.checkBatches, c.checkSummaries} {
		if err := part(ctx); err != nil {
			return err
		}
	}
	return nil
}

// note counts a file, and records it as a fault if err is damage. It returns any other error.
func (c *checker) note(err error, sealed bool, experiments func() []string, repair func(context.Context, string) error) error {
	c.Files++
	if !sealed {
		c.Unsealed++
	}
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
			err = errors.Join(err, store.MoveInto(aside, c.warehouse.dir, path))
		}
		return err
	}
}

func (c *checker) checkMarker(context.Context) error {
	w := c.warehouse
	err := w.checkFormat()
	names, _ := w.Names() // checkPlans meets the same error.
	if err == nil && !store.Exists(w.markerPath()) {
		if len(names) == 0 {
			return nil
		}
		err = store.Damaged(w.markerPath(), fs.ErrNotExist)
	}
	return c.note(err, true, only(names...), func(_ context.Context, aside string) error {
		if err := store.CopyInto(aside, w.dir, w.markerPath()); err != nil {
			return err
		}
		// Which it was is not known, and the newest keeps out any program that could misread a file.
		return w.raiseFormat()
	})
}

func (c *checker) checkSummaries(ctx context.Context) error {
	root := filepath.Join(c.warehouse.dir, "derived")
	for _, experiment := range slices.Sorted(maps.Keys(c.planned)) {
		keys, err := store.Names(filepath.Join(root, experiment))
		for _, key := range keys {
			dir := filepath.Join(root, experiment, key)
			if err != nil || strings.HasSuffix(key, ".tmp") {
				continue
			}
			sealed := store.Exists(filepath.Join(dir, store.FolderSeal))
			err = c.note(verifySummary(dir, sealed), sealed, only(experiment), c.moving(dir))
		}
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func verifySummary(dir string, sealed bool) error {
	if sealed {
		return store.VerifyFolder(dir)
	}
	for _, path := range summaryFiles(dir) {
		if _, err := columnar.ReadFile(path); err != nil {
			return store.Damaged(path, err)
		}
	}
	return nil
}
