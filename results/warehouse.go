// Package results is the warehouse: it stores plans and finished runs as Parquet,
// compacts them, and answers SQL over them through DuckDB. docs/storage.md
// describes the format.
//
// Any number of processes may use one warehouse at once, since no file changes once it is written.
//
// A [Plan] lists an experiment's runs by id, and [Warehouse.Commit] stores attempts at runs in batches. Neither names
// the other: they meet only when they are read, so experiments can share runs and every earlier plan stays readable.
// There are two ways to read, which choose the same attempt of each run. [Warehouse.Read] gives Go the outcomes of one
// plan, and [Warehouse.Query] gives SQL a new DuckDB with the views that it names.
//
// Both open only the batches that hold the runs in question, and verify each file before they use it. Damage thus
// gives an error that names the file, to those who need that file and to nobody else. [Check] finds it all,
// and [Repair] sets it aside.
package results

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gridsweep/gridsweep/results/internal/store"
)

// A warehouse has the first format until it gets a file of series that is divided by metric (see store.Part).
// A program that knows only the first format would miss some series in such a file.
const (
	firstFormat   = 1
	formatVersion = 2
)

// A Warehouse is a folder of results. It is safe for concurrent use.
type Warehouse struct {
	dir   string
	store *store.Store
	// recordsRead has, by the name of a plan's file, which holds its digest, the records that it asks for.
	recordsRead *sync.Map
	// assumed has, by experiment, the unsaved plans that Bind takes as current. It is a pointer so that a Warehouse is comparable.
	assumed *map[string]*Plan
}

// A marker is the content of warehouse.json.
type marker struct {
	Format int `json:"format"`
}

// Open checks the format of the warehouse in dir. It writes nothing: a folder
// that does not exist is an empty warehouse until a plan is saved.
func Open(dir string) (*Warehouse, error) {
	w := at(dir)
	if err := w.checkFormat(); err != nil {
		return nil, err
	}
	return w, nil
}

// at returns the warehouse in dir without looking at it.
func at(dir string) *Warehouse {
	return &Warehouse{dir: dir, store: &store.Store{Dir: dir}, recordsRead: &sync.Map{}}
}

func (w *Warehouse) checkFormat() error {
	if info, err := os.Stat(w.dir); err == nil && !info.IsDir() {
		return fmt.Errorf("the warehouse %s is a file, not a folder", w.dir)
	}
	var found marker
	_, err := store.ReadSealed(w.markerPath(), &found)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return store.Damaged(w.markerPath(), err)
	case found.Format > formatVersion:
		return fmt.Errorf("the warehouse %s has format version %d and this program reads up to %d; use a newer gridsweep",
			w.dir, found.Format, formatVersion)
	case found.Format < 1:
		return store.Damaged(w.markerPath(), errors.New("it names no format version"))
	}
	return nil
}

// Dir is the warehouse's folder, as given to Open.
func (w *Warehouse) Dir() string { return w.dir }

func (w *Warehouse) markerPath() string { return filepath.Join(w.dir, "warehouse.json") }

// create makes the folder and its marker, unless they are there.
func (w *Warehouse) create() error {
	if _, err := os.Stat(w.markerPath()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(w.dir, 0o777); err != nil {
		return err
	}
	return store.WriteSealed(w.markerPath(), marker{Format: firstFormat})
}

func (w *Warehouse) raiseFormatFor(manifest *store.Manifest) error {
	if manifest.Tables[seriesTable].Parts == nil {
		return nil
	}
	return w.raiseFormat()
}

func (w *Warehouse) raiseFormat() error {
	var found marker
	_, err := store.ReadSealed(w.markerPath(), &found)
	if err == nil && found.Format >= formatVersion {
		return nil
	}
	return store.WriteSealed(w.markerPath(), marker{Format: formatVersion})
}

// withListing calls read with the live batches. If it misses a file, which a compaction elsewhere may have
// removed, it is called again with a new listing. A file that stays missing while nothing changes is lost.
func (w *Warehouse) withListing(read func(live []*store.Manifest) error) error {
	var before []*store.Manifest
	for tries := 1; ; tries++ {
		live, err := w.store.Live()
		if err != nil {
			return err
		}
		unchanged := tries > 1 && slices.EqualFunc(live, before, func(a, b *store.Manifest) bool { return a.ID == b.ID })
		err = read(live)
		if !store.Vanished(err) || unchanged || tries == 20 {
			return err
		}
		before = live
	}
}

// FigureDir is the folder of the figures of an experiment's current plan.
func (w *Warehouse) FigureDir(experiment string) string {
	return filepath.Join(w.dir, "figures", experiment)
}
