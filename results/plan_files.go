package results

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/simcore"
)

// A PlanVersion is one of the plans that an experiment has had. The one with the highest number owns the name.
type PlanVersion struct {
	Number    int       `json:"number"`
	Digest    string    `json:"digest"`
	SavedAt   time.Time `json:"saved_at"`
	Scenarios int       `json:"scenarios"`
	Runs      int       `json:"runs"`
	// Plan has no Scenarios: LoadPlan reads them.
	Plan *Plan `json:"plan"`
}

func (w *Warehouse) planDir(experiment string) string {
	return filepath.Join(w.dir, "plans", experiment)
}

func (w *Warehouse) slotsPath(v *PlanVersion) string {
	return filepath.Join(w.planDir(v.Plan.Experiment), v.Digest+".parquet")
}

// planFiles lists an experiment's versions, oldest first. Their names sort by number, then digest.
func (w *Warehouse) planFiles(experiment string) ([]string, error) {
	if !namePattern.MatchString(experiment) {
		return nil, nil
	}
	names, err := store.Names(w.planDir(experiment))
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, ".json") || name[0] == '.' }), err
}

// History returns the plans that an experiment has had, oldest first.
func (w *Warehouse) History(experiment string) ([]*PlanVersion, error) {
	return w.lastVersions(experiment, -1)
}

// lastVersions reads the newest versions, or all if count is negative.
func (w *Warehouse) lastVersions(experiment string, count int) ([]*PlanVersion, error) {
	names, err := w.planFiles(experiment)
	if err != nil {
		return nil, err
	}
	if count >= 0 {
		names = names[max(0, len(names)-count):]
	}
	versions := make([]*PlanVersion, len(names))
	for i, name := range names {
		if versions[i], err = w.readVersion(experiment, name); err != nil {
			return nil, err
		}
	}
	return versions, nil
}

// Experiments returns the current plan of each experiment, in order of name.
func (w *Warehouse) Experiments() ([]*PlanVersion, error) {
	names, err := store.Names(filepath.Join(w.dir, "plans"))
	if err != nil {
		return nil, err
	}
	var current []*PlanVersion
	for _, name := range names {
		latest, err := w.lastVersions(name, 1)
		if err != nil {
			return nil, err
		}
		current = append(current, latest...)
	}
	return current, nil
}

// SavePlan makes plan the owner of its experiment's name, and returns the version
// that it replaced, if any. Saving the current plan again changes nothing.
func (w *Warehouse) SavePlan(plan *Plan) (replaced *PlanVersion, err error) {
	if err := w.CheckPlan(plan); err != nil {
		return nil, err
	}
	version := &PlanVersion{Scenarios: len(plan.Scenarios), Runs: plan.RunCount(), Plan: plan}
	if version.Digest, err = plan.digest(); err != nil {
		return nil, err
	}
	latest, err := w.lastVersions(plan.Experiment, 1)
	if err != nil {
		return nil, err
	}
	if len(latest) > 0 {
		if replaced = latest[0]; replaced.Digest == version.Digest {
			return nil, nil
		}
		version.Number = replaced.Number
	}
	version.Number, version.SavedAt = version.Number+1, time.Now().UTC().Truncate(time.Second)
	dir := w.planDir(plan.Experiment)
	if err := cmp.Or(w.create(), os.MkdirAll(dir, 0o777)); err != nil {
		return nil, err
	}
	if err := cmp.Or(w.writeSlots(version), store.SyncDir(filepath.Dir(dir))); err != nil {
		return nil, err
	}
	return replaced, store.WriteJSON(filepath.Join(dir, fmt.Sprintf("%09d-%s.json", version.Number, version.Digest)), version)
}

func (w *Warehouse) writeSlots(version *PlanVersion) error {
	path := w.slotsPath(version)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	plan, temporary := version.Plan, path+"."+store.NewID()+".tmp"
	defer os.Remove(temporary)
	_, err := columnar.WriteFile(temporary, plan.fields(), inGroups(plan.fields(), len(plan.Scenarios), func(table columnar.Table, s int) error {
		scenario := &plan.Scenarios[s]
		for r, run := range scenario.Runs {
			row := addRow(table).texts(run.ID).numbers(float64(s), float64(r+1), float64(run.Seed)).value(simcore.Bool(scenario.SteadyState))
			for _, value := range scenario.Values {
				row.value(value)
			}
		}
		return nil
	}))
	if err != nil {
		return err
	}
	return os.Rename(temporary, path)
}

// LoadPlan reads the whole plan of a version.
func (w *Warehouse) LoadPlan(version *PlanVersion) (*Plan, error) {
	file, err := columnar.Open(w.slotsPath(version))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	plan := *version.Plan
	plan.Scenarios = make([]Scenario, 0, version.Scenarios)
	for group := range file.Groups() {
		table, err := file.Group(group)
		if err != nil {
			return nil, err
		}
		replications, seeds := table.Column("replication").Numbers, table.Column("seed").Numbers
		for row, id := range table.Column("run_id").Texts {
			if replications[row] == 1 {
				plan.Scenarios = append(plan.Scenarios, readScenario(&plan, table, row))
			}
			scenario := &plan.Scenarios[len(plan.Scenarios)-1]
			scenario.Runs = append(scenario.Runs, PlannedRun{ID: id, Seed: uint64(seeds[row])})
		}
	}
	return &plan, nil
}

func readScenario(plan *Plan, table columnar.Table, row int) Scenario {
	scenario := Scenario{SteadyState: table.Column("steady_state").Numbers[row] != 0}
	for _, param := range plan.Params {
		scenario.Values = append(scenario.Values, cellValue(table.Column(paramPrefix+param.Name), row))
	}
	return scenario
}

func (w *Warehouse) readVersion(experiment, file string) (*PlanVersion, error) {
	version := &PlanVersion{Plan: &Plan{}}
	return version, store.ReadJSON(filepath.Join(w.planDir(experiment), file), version)
}
