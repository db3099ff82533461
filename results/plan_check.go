package results

import (
	"slices"

	"github.com/gridsweep/gridsweep/results/invalid"
)

// CheckPlan refuses a plan that clashes with what the warehouse holds: by the
// name of a view, or by the type of a stored column.
func (w *Warehouse) CheckPlan(plan *Plan) error {
	if err := CheckName(plan.Experiment); err != nil {
		return err
	}
	names, err := w.Names()
	if err != nil {
		return err
	}
	names = append(names, plan.Experiment)
	live, err := w.store.Live()
	if err != nil {
		return err
	}
	stored, err := w.recordFields(live)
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
		for _, column := range record.fields() {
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
