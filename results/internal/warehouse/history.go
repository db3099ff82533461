package warehouse

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gridsweep/gridsweep/results/internal/plans"
	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/results/invalid"
)

// Folders lists the experiments that have a folder of plans, even if every plan in it is lost.
func (w *Warehouse) Folders() ([]string, error) {
	names, err := store.Names(w.Path("plans"))
	for path, origin := range w.Store.Origins {
		if i := slices.Index(names, filepath.Base(origin)); i >= 0 && filepath.Dir(origin) == w.Path("plans") {
			names[i] = filepath.Base(path)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return !plans.IsName(name) }), err
}

// Names lists the experiments in order. It reads no plan, and so is not stopped by a damaged one.
func (w *Warehouse) Names() ([]string, error) {
	folders, err := w.Folders()
	var names []string
	for _, name := range folders {
		files, err := w.PlanFiles(name)
		if err != nil {
			return nil, err
		}
		if len(files) > 0 {
			names = append(names, name)
		}
	}
	return names, err
}

// Experiments returns the current plan of each experiment, in order of name.
// If some are damaged, it returns the others with the error.
func (w *Warehouse) Experiments() ([]*plans.Version, error) {
	names, err := w.Names()
	var current []*plans.Version
	for _, name := range names {
		latest, readErr := w.Version(name)
		if readErr == nil {
			current = append(current, latest)
		} else if !errors.Is(readErr, invalid.Err) { // It has just been removed.
			err = errors.Join(err, readErr)
		}
	}
	return current, err
}

// PlanFiles lists an experiment's versions, oldest first. Their names sort by number, then digest.
func (w *Warehouse) PlanFiles(experiment string) ([]string, error) {
	if !plans.IsName(experiment) {
		return nil, nil
	}
	names, err := store.Names(w.Path("plans", experiment))
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, ".json") || name[0] == '.' }), err
}

// History returns the plans that an experiment has had, oldest first.
func (w *Warehouse) History(experiment string) ([]*plans.Version, error) {
	files, err := w.PlanFiles(experiment)
	versions := make([]*plans.Version, len(files))
	for i, file := range files {
		versions[i], err = w.ReadVersion(experiment, file)
		if err != nil {
			return nil, err
		}
	}
	return versions, err
}

// ReadVersion reads one of the files that PlanFiles lists.
func (w *Warehouse) ReadVersion(experiment, file string) (*plans.Version, error) {
	version := &plans.Version{}
	path := filepath.Join(w.Path("plans", experiment), file)
	if err := w.Store.ReadJSON(path, version); err != nil {
		return nil, store.Damaged(path, err)
	}
	if version.Plan == nil || version.Plan.Experiment != experiment {
		return nil, store.Damaged(path, errors.New("it holds no plan of this experiment"))
	}
	return version, nil
}

// Version finds the current plan of the experiment NAME, or for NAME@N its plan number N, and reads no other.
// A name that fits no plan gives an error that wraps invalid.Err.
func (w *Warehouse) Version(name string) (*plans.Version, error) {
	experiment, suffix, numbered := strings.Cut(name, "@")
	files, err := w.PlanFiles(experiment)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, invalid.Errorf("the warehouse %s has no experiment %q", w.Path(), experiment)
	}
	latest := files[len(files)-1]
	if !numbered {
		// The lost plan may be the latest, and the one before it must not pass for that.
		for _, missing := range w.LostPlans(experiment) {
			return nil, missing
		}
		return w.ReadVersion(experiment, latest)
	}
	number, err := strconv.Atoi(suffix)
	if err != nil {
		return nil, invalid.Errorf("%q needs a plan's number after the @; gridsweep plans %s lists them", name, experiment)
	}
	// Two sweeps can save the same number at once. The last in order is the one that owned the name.
	for _, file := range slices.Backward(files) {
		if planNumber(file) == number {
			return w.ReadVersion(experiment, file)
		}
	}
	return nil, invalid.Errorf("%s has no plan %d; its latest is %d", experiment, number, planNumber(latest))
}

// LostPlans finds the plans that have their file of runs and no JSON. It returns the damage of each, by the path of that file.
func (w *Warehouse) LostPlans(experiment string) map[string]error {
	dir := w.Path("plans", experiment)
	names, _ := store.Names(dir) // Whoever lists the plans meets the same error.
	claimed := map[string]bool{}
	for _, name := range names {
		if _, rest, _ := strings.Cut(name, "-"); strings.HasSuffix(rest, ".json") {
			claimed[strings.TrimSuffix(rest, ".json")] = true
		}
	}
	lost := map[string]error{}
	for _, name := range names {
		digest, isSlots := strings.CutSuffix(name, ".parquet")
		if !isSlots || claimed[digest] {
			continue
		}
		// A save makes the JSON before it deletes its marker, so looking in the other order cannot miss both.
		path, pattern := filepath.Join(dir, name), "*-"+digest+".json"
		if store.Glob(dir, name+".*"+savingSuffix) == nil && store.Glob(dir, pattern) == nil && store.Exists(path) {
			lost[path] = store.Damaged(filepath.Join(dir, pattern), fs.ErrNotExist)
		}
	}
	return lost
}

// planNumber is the number with which the name of a plan's file begins.
func planNumber(file string) int {
	digits, _, _ := strings.Cut(file, "-")
	number, _ := strconv.Atoi(digits) // No plan has the number 0.
	return number
}
