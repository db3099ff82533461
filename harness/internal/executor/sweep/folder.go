package sweep

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/results/invalid"
)

// kept is how many ended sweeps of an experiment stay on record.
const kept = 20

// A Folder is where one sweep keeps its files.
type Folder struct {
	Warehouse  string // absolute
	Experiment string
	Number     int
}

// Name is how users name the sweep.
func (f Folder) Name() string { return f.Experiment + "." + strconv.Itoa(f.Number) }

// Path joins names to the folder's.
func (f Folder) Path(names ...string) string {
	return filepath.Join(append([]string{f.Warehouse, "sweeps", f.Experiment, strconv.Itoa(f.Number)}, names...)...)
}

// Mine reports whether this user made the sweep. Nobody else may run its program or its hook.
func (f Folder) Mine() bool {
	info, err := os.Stat(f.Path())
	if err != nil {
		return false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}

// List returns the sweeps of an experiment, or of all if it is "", by experiment and oldest first.
func List(warehouse, experiment string) ([]Folder, error) {
	all, err := folders(warehouse, experiment)
	return slices.DeleteFunc(all, func(f Folder) bool {
		_, err := os.Stat(f.Path("journal", "0"))
		return err != nil
	}), err
}

// folders includes those that are still being made.
func folders(warehouse, experiment string) ([]Folder, error) {
	warehouse, err := filepath.Abs(warehouse)
	if err != nil {
		return nil, err
	}
	experiments, err := os.ReadDir(filepath.Join(warehouse, "sweeps"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var found []Folder
	for _, named := range experiments {
		if !named.IsDir() || experiment != "" && named.Name() != experiment {
			continue
		}
		numbered, err := os.ReadDir(filepath.Join(warehouse, "sweeps", named.Name()))
		if err != nil {
			return nil, err
		}
		for _, entry := range numbered {
			if number, err := strconv.Atoi(entry.Name()); err == nil {
				found = append(found, Folder{warehouse, named.Name(), number})
			}
		}
	}
	slices.SortFunc(found, func(a, b Folder) int { return cmp.Or(cmp.Compare(a.Experiment, b.Experiment), a.Number-b.Number) })
	return found, nil
}

// Find returns the sweep with a name such as kth.2. An experiment's name stands for its newest.
func Find(all []Folder, name string) (Folder, error) {
	var names []string
	for _, f := range slices.Backward(all) {
		if strings.EqualFold(name, f.Name()) || strings.EqualFold(name, f.Experiment) {
			return f, nil
		}
		names = append(names, f.Name())
	}
	return Folder{}, invalid.Errorf("%w", suggest.Unknown("sweep", name, names))
}

// Create records a new sweep, and forgets the experiment's oldest.
func Create(warehouse, experiment string, state *State) (Folder, error) {
	older, err := folders(warehouse, experiment)
	if err != nil {
		return Folder{}, err
	}
	f := Folder{Experiment: experiment, Number: 1}
	if len(older) > 0 {
		f.Number = older[len(older)-1].Number + 1
	}
	f.Warehouse, err = filepath.Abs(warehouse)
	if err != nil {
		return f, err
	}
	if err := os.MkdirAll(filepath.Dir(f.Path()), 0o777); err != nil {
		return f, err
	}
	// Another sweep may take a number first.
	err = os.Mkdir(f.Path(), 0o777)
	for errors.Is(err, fs.ErrExist) {
		f.Number++
		err = os.Mkdir(f.Path(), 0o777)
	}
	for _, name := range []string{"journal", "reports", "output"} {
		err = cmp.Or(err, os.Mkdir(f.Path(name), 0o777))
	}
	if err != nil {
		return f, err
	}
	for i, old := range older {
		old.tidy(i <= len(older)-kept)
	}
	return f, f.Journal().Write(state)
}

// tidy removes the snapshot of a sweep that has ended, or whose only process has been silent for a day.
// With forget it removes the whole record of such a sweep.
func (f Folder) tidy(forget bool) {
	unwanted := f.Snapshot()
	if forget {
		unwanted = f.Path()
	}
	if _, err := os.Stat(unwanted); err != nil {
		return
	}
	state, err := f.Journal().Read()
	if err == nil && (state.Outcome != "" || !state.Frozen && f.Silence(state) > 24*time.Hour) {
		_ = os.RemoveAll(unwanted) // The next sweep tries again.
	}
}

// CheckIdle refuses an experiment that has a sweep under way.
func CheckIdle(warehouse, experiment string) error {
	all, err := List(warehouse, experiment)
	for _, f := range all {
		if state, err := f.Journal().Read(); err == nil && state.Outcome == "" && !f.Orphaned(state) {
			return invalid.Errorf("%s has not ended; wait for it, or stop it with: gridsweep steer kill %[1]s", f.Name())
		}
	}
	return err
}

// Forget removes the records of all an experiment's sweeps.
func Forget(warehouse, experiment string) error {
	return os.RemoveAll(filepath.Join(warehouse, "sweeps", experiment))
}
