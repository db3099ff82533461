package warehouse

import (
	"slices"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/plans"
	"github.com/gridsweep/gridsweep/results/internal/schema"
	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/results/invalid"
)

// CheckPlan refuses a plan that clashes with what the warehouse holds: by the
// name of a view, or by the type of a stored column.
func (w *Warehouse) CheckPlan(plan *plans.Plan) error {
	if err := plans.CheckName(plan.Experiment); err != nil {
		return err
	}
	names, err := w.Names()
	if err != nil {
		return err
	}
	names = append(names, plan.Experiment)
	live, err := w.Store.Live()
	if err != nil {
		return err
	}
	stored, err := w.RecordFields(live)
	if err != nil {
		return err
	}
	if stored[plan.Experiment] != nil {
		return invalid.Errorf("the experiment name %q is taken by the view of a record", plan.Experiment)
	}
	for _, record := range plan.Records {
		if slices.Contains(names, record.Name) {
			return invalid.Errorf("the record %q would have the same view as the experiment of that name", record.Name)
		}
		for _, column := range plans.RecordFields(record) {
			for _, old := range stored[record.Name] {
				if old.Name == column.Name && old.Type != column.Type {
					return invalid.Errorf("%s.%s is stored as %s and cannot become %s; give the column a new name",
						record.Name, old.Name, old.Type, column.Type)
				}
			}
		}
	}
	return nil
}

// RecordFields gathers the columns of every record that is stored or that a current plan asks for, without the keys.
// The unsaved plans count as current. A damaged plan gives no columns.
func (w *Warehouse) RecordFields(live []*store.Manifest, unsaved ...*plans.Plan) (map[string][]columnar.Field, error) {
	experiments, err := w.Folders()
	var records []plans.PlanRecord
	for _, experiment := range experiments {
		planned, err := w.recordsOf(experiment)
		if err != nil && !store.IsDamage(err) {
			return nil, err
		}
		records = append(records, planned...)
	}
	for _, plan := range unsaved {
		records = append(records, plan.Records...)
	}
	fields := map[string][]columnar.Field{"jobs": schema.JobFields}
	for _, record := range records {
		fields[record.Name] = columnar.Union(fields[record.Name], plans.RecordFields(record))
	}
	for _, batch := range live {
		for name, table := range batch.Tables {
			if name != schema.RunsTable && name != schema.SeriesTable && name != schema.FilesTable {
				fields[name] = columnar.Union(fields[name], table.Fields[min(len(schema.KeyFields), len(table.Fields)):])
			}
		}
	}
	return fields, err
}

func (w *Warehouse) recordsOf(experiment string) ([]plans.PlanRecord, error) {
	files, err := w.PlanFiles(experiment)
	if err != nil || len(files) == 0 {
		return nil, err
	}
	latest := files[len(files)-1]
	if known, ok := w.recordsRead.Load(latest); ok {
		return known.([]plans.PlanRecord), nil
	}
	version, err := w.ReadVersion(experiment, latest)
	if err != nil {
		return nil, err
	}
	w.recordsRead.Store(latest, version.Plan.Records)
	return version.Plan.Records, nil
}
