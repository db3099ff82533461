package warehouse

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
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

// sameText lets a pseudonym stand for any text.
func sameText(stored, fresh string) bool {
	return stored == columnar.ValidText(fresh) || fresh != "" && strings.HasPrefix(stored, PseudonymPrefix)
}

func (o Outcome) recordDifference(name string, fresh *simcore.Rows) (string, error) {
	if fresh == nil {
		return "the record " + name + " is missing", nil
	}
	batch := o.attempt.batch
	all, err := o.outcomes.warehouse.Store.ReadTable(batch.manifest, name)
	if err != nil {
		return "", err
	}
	var rows []int
	for row, id := range all.Column("run_id").Texts {
		if id == batch.ids[o.attempt.row] {
			rows = append(rows, row)
		}
	}
	if len(rows) != fresh.Len() {
		return fmt.Sprintf("%s has %d rows, and had %d", name, fresh.Len(), len(rows)), nil
	}
	for _, column := range rowsTable(fresh) {
		stored := &columnar.Column{Field: column.Field}
		columnar.Table{stored}.AppendRows(all, rows)
		if !slices.EqualFunc(stored.Numbers, column.Numbers, sameBits) || !slices.EqualFunc(stored.Texts, column.Texts, sameText) {
			return name + "." + column.Name + " differs", nil
		}
	}
	return "", nil
}
