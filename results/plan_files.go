package results

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/store"
)

// A PlanVersion is one of the plans that an experiment has had. The one with the highest number owns the name.
type PlanVersion struct {
	Number    int       `json:"number"`
	Digest    string    `json:"digest"`
	SavedAt   time.Time `json:"saved_at"`
	Scenarios int       `json:"scenarios"`
	Runs      int       `json:"runs"`
	// Checksum is the CRC-32C of the file of its runs. The first release recorded none.
	Checksum string `json:"crc32c,omitempty"`
	// Plan has no Scenarios: LoadPlan reads them.
	Plan *Plan `json:"plan"`
}

func (w *Warehouse) planDir(experiment string) string {
	return filepath.Join(w.dir, "plans", experiment)
}

// slotsPath is the Parquet file of a plan. Each row is a slot: a run id with its scenario and replication.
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
		versions[i], err = w.readVersion(experiment, name)
		if err != nil {
			return nil, err
		}
	}
	return versions, nil
}

// Names lists the experiments in order. It reads no plan, and so is not stopped by a damaged one.
func (w *Warehouse) Names() ([]string, error) {
	folders, err := store.Names(filepath.Join(w.dir, "plans"))
	var names []string
	for _, name := range folders {
		files, err := w.planFiles(name)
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
func (w *Warehouse) Experiments() ([]*PlanVersion, error) {
	names, err := w.Names()
	var current []*PlanVersion
	for _, name := range names {
		latest, readErr := w.lastVersions(name, 1)
		current = append(current, latest...)
		err = errors.Join(err, readErr)
	}
	return current, err
}

// plannedRecords returns the records that the current plans ask for, the assumed ones among them and the damaged not.
func (w *Warehouse) plannedRecords() ([]PlanRecord, error) {
	folders, err := store.Names(filepath.Join(w.dir, "plans"))
	if err != nil {
		return nil, err
	}
	var all []PlanRecord
	for _, name := range folders {
		records, err := w.recordsOf(name)
		if err != nil && !store.IsDamage(err) {
			return nil, err
		}
		all = append(all, records...)
	}
	if w.assumed != nil {
		for _, plan := range *w.assumed {
			all = append(all, plan.Records...)
		}
	}
	return all, nil
}

func (w *Warehouse) recordsOf(experiment string) ([]PlanRecord, error) {
	files, err := w.planFiles(experiment)
	if err != nil || len(files) == 0 {
		return nil, err
	}
	latest := files[len(files)-1]
	if known, ok := w.recordsRead.Load(latest); ok {
		return known.([]PlanRecord), nil
	}
	version, err := w.readVersion(experiment, latest)
	if err != nil {
		return nil, err
	}
	w.recordsRead.Store(latest, version.Plan.Records)
	return version.Plan.Records, nil
}

// openSlots verifies and opens the file of a version's runs.
func (w *Warehouse) openSlots(version *PlanVersion) (*store.Reader, error) {
	described := store.TableFile{Rows: version.Runs, Checksum: version.Checksum, Fields: version.Plan.fields()}
	return store.OpenFile(w.slotsPath(version), described)
}

// plannedRuns returns the ids of a version's runs, at a fraction of the cost of LoadPlan.
func (w *Warehouse) plannedRuns(version *PlanVersion) ([]string, error) {
	file, err := w.openSlots(version)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	table, err := file.All("run_id")
	if err != nil {
		return nil, err
	}
	return table[0].Texts, nil
}

// LoadPlan reads the whole plan of a version.
func (w *Warehouse) LoadPlan(version *PlanVersion) (*Plan, error) {
	file, err := w.openSlots(version)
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
			if replications[row] == 1 || len(plan.Scenarios) == 0 {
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
	version := &PlanVersion{}
	path := filepath.Join(w.planDir(experiment), file)
	wasSealed, err := store.ReadSealed(path, version)
	switch {
	case err != nil:
	case !wasSealed && version.Checksum != "":
		// Every plan that has a checksum was written with a seal.
		err = store.ErrChecksum
	case version.Plan == nil || version.Plan.Experiment != experiment:
		err = errors.New("it holds no plan of this experiment")
	default:
		return version, nil
	}
	return nil, store.Damaged(path, err)
}
