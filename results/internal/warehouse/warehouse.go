// Package warehouse stores plans and the attempts at their runs, and reads them back in Go.
//
// A plan lists an experiment's runs by id, and Commit stores attempts in batches. Neither names the other: they meet
// only when they are read, so experiments can share runs and every earlier plan stays readable. A run may have several
// attempts, and AttemptOrder picks the one that is shown.
//
// The package knows one format. Package migrate brings older warehouses to it.
package warehouse

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gridsweep/gridsweep/results/internal/store"
)

// Format is the version of the files' layout.
const Format = 3

// A Marker is the content of warehouse.json.
type Marker struct {
	Format int `json:"format"`
}

// A Warehouse is a folder of results. It is safe for concurrent use.
type Warehouse struct {
	Store *store.Store
	// recordsRead has the records that a plan asks for, by the name of the plan's file, which holds its digest.
	recordsRead sync.Map
}

// At returns the warehouse in dir, as seen through an overlay, without looking at it.
func At(dir string, overlay store.Overlay) *Warehouse {
	return &Warehouse{Store: &store.Store{Dir: dir, Overlay: overlay}}
}

// Path is where a file or folder of the warehouse lies.
func (w *Warehouse) Path(names ...string) string {
	return w.Store.Locate(filepath.Join(w.Store.Dir, filepath.Join(names...)))
}

// MarkerPath is the file that gives the format.
func (w *Warehouse) MarkerPath() string { return w.Path("warehouse.json") }

// WriteMarker says that the warehouse has the current format.
func (w *Warehouse) WriteMarker() error { return store.WriteJSON(w.MarkerPath(), Marker{Format}) }

// create makes the folder and its marker, unless they are there.
func (w *Warehouse) create() error {
	if _, err := os.Stat(w.MarkerPath()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(w.Path(), 0o777); err != nil {
		return err
	}
	return w.WriteMarker()
}

// WithListing calls read with the live batches. If it misses a file, which a compaction elsewhere may have
// removed, it is called again with a new listing. A file that stays missing while nothing changes is lost.
func (w *Warehouse) WithListing(read func(live []*store.Manifest) error) error {
	var before []*store.Manifest
	for tries := 1; ; tries++ {
		live, err := w.Store.Live()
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
