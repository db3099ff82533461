package results

import (
	"slices"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/store"
)

// CheckPlan refuses a plan that clashes with what the warehouse holds: by the
// name of a view, or by the type of a stored column.
func (w *Warehouse) CheckPlan(plan *Plan) error {
	if err := CheckName(plan.Experiment); err != nil {
		return err
	}
	experiments, err := w.Experiments()
	if err != nil {
		return err
	}
	live, err := w.store.Live()
	if err != nil {
		return err
	}
	stored := recordFields(live, experiments)
	names := []string{plan.Experiment}
	for _, experiment := range experiments {
		names = append(names, experiment.Plan.Experiment)
	}
	if stored[plan.Experiment] != nil {
		return Invalidf("the experiment name %q is taken by the view of a record", plan.Experiment)
	}
	for _, record := range plan.Records {
		if slices.Contains(names, record.Name) {
			return Invalidf("the record %q would have the same view as the experiment of that name", record.Name)
		}
		for _, column := range record.fields() {
			for _, old := range stored[record.Name] {
				if old.Name == column.Name && old.Type != column.Type {
					return Invalidf("%s.%s is stored as %s and cannot become %s; give the column a new name", record.Name, old.Name, old.Type, column.Type)
				}
			}
		}
	}
	return nil
}

// recordFields gathers the columns of every record that is stored or planned, without the keys.
func recordFields(live []*store.Manifest, experiments []*PlanVersion) map[string][]columnar.Field {
	fields := map[string][]columnar.Field{"jobs": jobFields}
	for _, experiment := range experiments {
		for _, record := range experiment.Plan.Records {
			fields[record.Name] = columnar.Union(fields[record.Name], record.fields())
		}
	}
	for _, batch := range live {
		for name, table := range batch.Tables {
			if name != runsTable && name != seriesTable {
				fields[name] = columnar.Union(fields[name], table.Fields[len(keyFields):])
			}
		}
	}
	return fields
}
