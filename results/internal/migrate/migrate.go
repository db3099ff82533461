// Package migrate brings a warehouse of format 1 or 2 to format 3. No other package knows the older formats.
//
// Format 3 promises two things that they did not: every file has a checksum, and no experiment or record has the name
// of a built-in view. So a migration rewrites some JSON files and renames a few others. It changes no Parquet file,
// and so no row and no run id.
//
// A survey finds those changes and writes nothing. Run makes them, one atomic step at a time, and writes the new format
// last. Any subset of the steps leaves a warehouse in which the next survey finds the rest, so a kill does no harm.
// Open leaves them unmade and reads through them, for a warehouse that cannot or must not be written.
package migrate

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"syscall"

	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/results/internal/warehouse"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

// Open returns the warehouse in dir as it would be after a migration, and writes nothing.
// If the file that gives the format is damaged, it returns the warehouse together with that error.
func Open(dir string) (*warehouse.Warehouse, error) {
	w := warehouse.At(dir, store.Overlay{})
	format, markerErr := formatOf(w)
	switch {
	case markerErr != nil && !store.IsDamage(markerErr):
		return nil, markerErr
	case format == warehouse.Format:
		return w, nil
	}
	found, err := retrying(func() (*changes, error) { return survey(w) })
	if err != nil {
		return nil, err
	}
	return warehouse.At(dir, found.Overlay), markerErr
}

// Run migrates the warehouse in dir if it is old, and says what it did. One that it cannot migrate can still be opened.
func Run(dir string, say func(line string)) {
	w := warehouse.At(dir, store.Overlay{})
	format, err := formatOf(w)
	if err != nil || format == warehouse.Format {
		return // Open reports the error.
	}
	// New names are told before they are given, so that a kill cannot keep them from the user.
	told := map[string]bool{}
	tell := func(found *changes) {
		for _, remark := range slices.Sorted(maps.Keys(found.remarks)) {
			if !told[remark] {
				told[remark] = true
				say(remark)
			}
		}
	}
	found, err := retrying(func() (*changes, error) { return apply(w, tell) })
	if err == nil {
		err = w.WriteMarker()
	}
	if err != nil {
		if !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.EROFS) {
			say(fmt.Sprintf("the warehouse %s keeps its old format for now: %v", dir, err))
		}
		return
	}
	say(fmt.Sprintf("the warehouse %s now has format %d, which earlier releases cannot open; no run has changed", dir, warehouse.Format))
	if found.checksums > 0 {
		say(plural.Count(found.checksums, "file") + " had no checksum; that of the present content has been recorded")
	}
}

// Again makes any changes that a survey finds, whatever format the warehouse claims, and leaves that claim as it is.
func Again(dir string) error {
	w := warehouse.At(dir, store.Overlay{})
	if _, err := formatOf(w); err != nil && !store.IsDamage(err) {
		return err
	}
	_, err := retrying(func() (*changes, error) { return apply(w, func(*changes) {}) })
	return err
}

// formatOf returns the format that a warehouse claims, or 0 if it has lost that file. An empty one has the current format.
func formatOf(w *warehouse.Warehouse) (int, error) {
	if info, err := os.Stat(w.Path()); err == nil && !info.IsDir() {
		return 0, fmt.Errorf("the warehouse %s is a file, not a folder", w.Path())
	}
	// A new warehouse gets its marker before its first plan, so the plans are looked for first.
	hasPlans := store.Exists(w.Path("plans"))
	var marker warehouse.Marker
	_, err := readJSON(w.MarkerPath(), &marker)
	switch {
	case errors.Is(err, fs.ErrNotExist) && hasPlans:
		return 0, nil
	case errors.Is(err, fs.ErrNotExist):
		return warehouse.Format, nil
	case err != nil:
		return 0, store.Damaged(w.MarkerPath(), err)
	case marker.Format > warehouse.Format:
		return 0, fmt.Errorf("the warehouse %s has format version %d and this program reads up to %d; use a newer gridsweep",
			w.Path(), marker.Format, warehouse.Format)
	case marker.Format < 1:
		return 0, store.Damaged(w.MarkerPath(), errors.New("it names no format version"))
	}
	return marker.Format, nil
}

// A jsonFile is a file of JSON as it was when it was read.
type jsonFile struct {
	path    string
	content []byte
}

// readJSON reads a file of any format, and verifies its checksum if it has one.
func readJSON(path string, value any) (jsonFile, error) {
	content, err := os.ReadFile(path)
	file := jsonFile{path, content}
	switch {
	case err != nil:
		return file, err
	case store.HasChecksum(content):
		return file, store.DecodeJSON(content, value)
	}
	return file, json.Unmarshal(content, value)
}

// retrying repeats a pass over the warehouse for as long as another process takes its files or its permit away.
func retrying(pass func() (*changes, error)) (*changes, error) {
	for tries := 1; ; tries++ {
		found, err := pass()
		if !store.Vanished(err) || tries == 100 {
			return found, err
		}
	}
}

// apply passes the changes that a survey finds to tell, and makes them.
//
// Two processes may do so at once, since both write the same bytes. But a slow one must not write a manifest after the
// other has finished and gone on to delete that batch. So each writes under a permit, and the first to finish revokes all.
func apply(w *warehouse.Warehouse, tell func(*changes)) (*changes, error) {
	permit, permitErr := w.Store.NewPermit()
	defer permit.Release()
	found, err := survey(w)
	if err != nil {
		return nil, err
	}
	// Where nothing can be written, Open reads through the changes, so the new names hold all the same.
	tell(found)
	if permitErr != nil && len(found.steps) > 0 {
		return nil, permitErr
	}
	for _, step := range found.steps {
		if err := step(permit); err != nil {
			return nil, err
		}
	}
	return found, w.Store.Revoke()
}
