// Package results is the warehouse: it stores plans and finished runs as Parquet,
// compacts them, and answers SQL over them through DuckDB. docs/storage.md
// describes the format.
//
// Any number of processes may use one warehouse at once.
package results

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gridsweep/gridsweep/results/internal/store"
)

const formatVersion = 1

// A Warehouse is a folder of results. It is safe for concurrent use.
type Warehouse struct {
	dir   string
	store store.Store
	// assumed has, by experiment, the unsaved plans that Bind takes as current. It is a pointer so that a Warehouse is comparable.
	assumed *map[string]*Plan
}

type marker struct {
	Format int `json:"format"`
}

// Open checks the format of the warehouse in dir. It writes nothing: a folder
// that does not exist is an empty warehouse until a plan is saved.
func Open(dir string) (*Warehouse, error) {
	w := &Warehouse{dir: dir, store: store.Store{Dir: dir}}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("the warehouse %s is a file, not a folder", dir)
	}
	var found marker
	switch err := store.ReadJSON(w.markerPath(), &found); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, err
	case found.Format > formatVersion:
		return nil, fmt.Errorf("the warehouse %s has format version %d and this program reads up to %d; use a newer gridsweep", dir, found.Format, formatVersion)
	case found.Format < 1:
		return nil, fmt.Errorf("%s names no format version", w.markerPath())
	}
	return w, nil
}

// Dir is the warehouse's folder, as given to Open.
func (w *Warehouse) Dir() string { return w.dir }

func (w *Warehouse) markerPath() string { return filepath.Join(w.dir, "warehouse.json") }

func (w *Warehouse) create() error {
	if _, err := os.Stat(w.markerPath()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(w.dir, 0o777); err != nil {
		return err
	}
	return store.WriteJSON(w.markerPath(), marker{Format: formatVersion})
}

// withListing calls read with the live batches. If it misses a file, which a
// compaction elsewhere may have removed, it is called again with a new listing.
func (w *Warehouse) withListing(read func(live []*store.Manifest) error) error {
	for tries := 1; ; tries++ {
		live, err := w.store.Live()
		if err != nil {
			return err
		}
		if err = read(live); !store.Vanished(err) || tries == 20 {
			return err
		}
	}
}

// FigureDir is the folder of an experiment's figures.
func (w *Warehouse) FigureDir(experiment string) string {
	return filepath.Join(w.dir, "figures", experiment)
}
