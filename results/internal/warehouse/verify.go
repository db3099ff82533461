package warehouse

import (
	"fmt"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/simcore"
)

// Difference names the first way in which a result is not, bit for bit, that of this finished
// run, or is empty.
func (o Outcome) Difference(result simcore.Result) (string, error) {
	all, err := o.Series()
	if err != nil {
		return "", err
	}
	for m, metric := range o.outcomes.plan.Metrics {
		value := storedMetric(result, metric.Name)
		if !sameBits(value, o.Metric(m)) {
			return fmt.Sprintf("%s is %v, and was %v", metric.Name, value, o.Metric(m)), nil
		}
		stored := all[m]
		series := result.Series[metric.Name]
		before := slices.Concat(stored.Time, stored.Value, stored.Weight)
		now := slices.Concat(series.Time, series.Value, series.Weight)
		if !slices.EqualFunc(before, now, sameBits) {
			return "the series of " + metric.Name + " differs", nil
		}
	}
	for _, name := range o.Records() {
		if difference, err := o.recordDifference(name, result.Records[name]); difference != "" || err != nil {
			return difference, err
		}
	}
	return "", nil
}

// sameBits takes all NaNs as one, since their bits are not stored.
func sameBits(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

func sameText(stored, fresh string) bool { return stored == columnar.ValidText(fresh) }

func (o Outcome) recordDifference(name string, rows *simcore.Rows) (string, error) {
	if rows == nil {
		return "the record " + name + " is missing", nil
	}
	batch := o.attempt.batch
	stored, err := o.outcomes.warehouse.readRowsOf(batch.manifest, name, batch.ids[o.attempt.row])
	if err != nil {
		return "", err
	}
	if stored.Len() != rows.Len() {
		return fmt.Sprintf("%s has %d rows, and had %d", name, rows.Len(), stored.Len()), nil
	}
	for _, column := range rowsTable(rows) {
		old := stored.Column(column.Name)
		if rows.Len() == 0 {
			break
		}
		if old == nil || !slices.EqualFunc(old.Numbers, column.Numbers, sameBits) || !slices.EqualFunc(old.Texts, column.Texts, sameText) {
			return name + "." + column.Name + " differs", nil
		}
	}
	return "", nil
}

// readRowsOf returns one run's rows of a record's file, or nil if it has none.
func (w *Warehouse) readRowsOf(batch *store.Manifest, record, runID string) (found columnar.Table, err error) {
	file, err := w.Store.Open(batch, record)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for group := range file.Groups() {
		table, err := file.Group(group, "run_id")
		if err != nil {
			return nil, err
		}
		var rows []int
		for row, id := range table[0].Texts {
			if id == runID {
				rows = append(rows, row)
			}
		}
		if rows == nil {
			continue
		}
		table, err = file.Group(group)
		if err != nil {
			return nil, err
		}
		if found == nil {
			found = columnar.NewTable(table.Fields())
		}
		found.AppendRows(table, rows)
	}
	return found, nil
}
