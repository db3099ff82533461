package warehouse

import (
	"path/filepath"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/plans"
	"github.com/gridsweep/gridsweep/results/internal/schema"
	"github.com/gridsweep/gridsweep/results/internal/store"
)

// SlotsPath is the Parquet file of a plan. Each row is a slot: a run id with its scenario and replication.
func (w *Warehouse) SlotsPath(v *plans.Version) string {
	return filepath.Join(w.Path("plans", v.Plan.Experiment), v.Digest+".parquet")
}

// OpenSlots verifies and opens the file of a version's runs.
func (w *Warehouse) OpenSlots(version *plans.Version) (*store.Reader, error) {
	described := store.TableFile{Rows: version.Runs, Checksum: version.Checksum, Fields: plans.SlotFields(version.Plan)}
	return store.OpenFile(w.SlotsPath(version), described)
}

// PlannedRuns returns the ids of a version's runs, at a fraction of the cost of LoadPlan.
func (w *Warehouse) PlannedRuns(version *plans.Version) ([]string, error) {
	file, err := w.OpenSlots(version)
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
func (w *Warehouse) LoadPlan(version *plans.Version) (*plans.Plan, error) {
	file, err := w.OpenSlots(version)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	plan := *version.Plan
	plan.Dir = w.follow(version.Dir)
	plan.Scenarios = make([]plans.Scenario, 0, version.Scenarios)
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
			scenario.Runs = append(scenario.Runs, plans.PlannedRun{ID: id, Seed: uint64(seeds[row])})
		}
	}
	return &plan, nil
}

// wayTo returns the path from the warehouse to a plan's folder, or "" if it needs none. It follows links, as ".." does.
func (w *Warehouse) wayTo(plan *plans.Plan) string {
	if plan.Dir == "" || len(plan.Files) == 0 && len(plan.Setup) == 0 {
		return ""
	}
	way, _ := filepath.Rel(physical(w.Path()), physical(plan.Dir)) // Both are absolute.
	return way
}

// follow is the inverse of wayTo. It leaves an absolute path as it is.
func (w *Warehouse) follow(way string) string {
	if way == "" || filepath.IsAbs(way) {
		return way
	}
	return filepath.Join(physical(w.Path()), way)
}

// physical returns an absolute path with no link in it. Its last parts need not exist.
func physical(path string) string {
	if !filepath.IsAbs(path) {
		// The working folder's own name may have links, which a leading ".." must not cancel.
		working, _ := filepath.Abs(".") // Without a working folder, no relative path leads anywhere.
		path = filepath.Join(physical(filepath.Join("/", working)), path)
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Join(physical(filepath.Dir(path)), filepath.Base(path))
}

func readScenario(plan *plans.Plan, table columnar.Table, row int) plans.Scenario {
	scenario := plans.Scenario{SteadyState: table.Column("steady_state").Numbers[row] != 0}
	for _, param := range plan.Params {
		scenario.Values = append(scenario.Values, cellValue(table.Column(schema.ParamPrefix+param.Name), row))
	}
	return scenario
}
