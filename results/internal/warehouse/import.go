package warehouse

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/plans"
	"github.com/gridsweep/gridsweep/results/invalid"
)

// An Arrival is what an import has brought of one experiment.
type Arrival struct {
	// Name is the experiment's name in the other warehouse, and NameHere its name in this one.
	Name, NameHere string
	// Plans and Runs count those that were added.
	Plans, Runs int
}

// An importer brings the experiments and runs of another warehouse into this one. It only reads the other, and deletes nothing here.
//
// It keeps no state on disk. Each step adds one plan or one batch, atomically, and is chosen by comparing the two warehouses.
// So an import that is cut short or repeated only does what is left. The plans come first (import_plans.go), since a
// removal deletes runs that are in no plan. The runs follow (import_runs.go).
type importer struct {
	into, from *Warehouse
	say        func(line string)
	// experiments and records are what this warehouse had at the start: its experiments' names, and its records' columns.
	experiments []string
	records     map[string][]columnar.Field
	// damagedPlans has the damage for which experiments of the other warehouse were passed over.
	damagedPlans []error
}

// Import brings in all that another warehouse has and this one lacks. It says which names it had to change.
// Where the other is damaged, it brings in the rest and returns the damage as its error.
func (w *Warehouse) Import(ctx context.Context, from *Warehouse, say func(line string)) ([]Arrival, error) {
	if physical(from.Path()) == physical(w.Path()) {
		return nil, invalid.Errorf("%s is this very warehouse; name the one to merge into with --warehouse", from.Path())
	}
	m := &importer{into: w, from: from, say: say}
	live, err := w.Store.Live()
	if err != nil {
		return nil, err
	}
	m.records, err = w.RecordFields(live)
	if err != nil {
		return nil, err
	}
	m.experiments, err = w.Folders()
	if err != nil {
		return nil, err
	}
	lineages, err := m.importPlans(ctx)
	if err == nil {
		err = m.importRuns(ctx, lineages)
	}
	arrivals := make([]Arrival, len(lineages))
	for i, l := range lineages {
		arrivals[i] = l.Arrival
	}
	return arrivals, errors.Join(append(m.damagedPlans, err)...)
}

// recordName is what a record is called here. An experiment may have its name, and none can have the one returned then.
func (m *importer) recordName(record string) string {
	if slices.Contains(m.experiments, record) {
		return "_" + record + "_record"
	}
	return record
}

// columnName is what a record's column is called here. A column never changes its type, so one that clashes has its type added.
func (m *importer) columnName(record string, column columnar.Field) string {
	clashes := func(here columnar.Field) bool { return here.Name == column.Name && here.Type != column.Type }
	for slices.ContainsFunc(m.records[m.recordName(record)], clashes) {
		column.Name += "_" + strings.ToLower(string(column.Type))
	}
	return column.Name
}

// renameRecords returns a plan's records under the names that they have here, and adds a remark for each that differs.
func (m *importer) renameRecords(records []plans.PlanRecord, remarks map[string]bool) (renamed []plans.PlanRecord) {
	for _, record := range records {
		here := plans.PlanRecord{Name: m.recordName(record.Name), Columns: slices.Clone(record.Columns)}
		if here.Name != record.Name {
			remarks[fmt.Sprintf("the record %s is called %s here, since an experiment has its name", record.Name, here.Name)] = true
		}
		for i, field := range plans.RecordFields(record) {
			here.Columns[i].Name = m.columnName(record.Name, field)
			if here.Columns[i].Name != field.Name {
				const form = "the column %s.%s is called %s here, since one of another type has its name"
				remarks[fmt.Sprintf(form, record.Name, field.Name, here.Columns[i].Name)] = true
			}
		}
		renamed = append(renamed, here)
	}
	return renamed
}

func (m *importer) sayAll(remarks map[string]bool) {
	for _, remark := range slices.Sorted(maps.Keys(remarks)) {
		m.say(remark)
	}
}
