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

// recordDifference reads the stored rows a group at a time, since a run may have millions.
func (o Outcome) recordDifference(name string, fresh *simcore.Rows) (string, error) {
	if fresh == nil {
		return "the record " + name + " is missing", nil
	}
	batch := o.attempt.batch
	file, err := o.outcomes.warehouse.Store.Open(batch.manifest, name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	isThisRun := func(id string) bool { return id == o.id }
	count, differing := 0, ""
	for group := range file.Groups() {
		stored, err := file.Group(group)
		if err != nil {
			return "", err
		}
		rows := rowsWhere(stored, "run_id", isThisRun)
		from := count
		count += len(rows)
		if differing == "" && count <= fresh.Len() {
			differing = differingColumn(stored, rows, fresh.Piece(from, count))
		}
	}
	switch {
	case count != fresh.Len():
		return fmt.Sprintf("%s has %d rows, and had %d", name, fresh.Len(), count), nil
	case differing != "":
		return name + "." + differing + " differs", nil
	}
	return "", nil
}

// differingColumn names the first column in which those rows of a stored table are not the fresh ones, or is empty.
func differingColumn(stored columnar.Table, rows []int, fresh *simcore.Rows) string {
	for _, column := range rowsTable(fresh) {
		before := &columnar.Column{Field: column.Field}
		columnar.Table{before}.AppendRows(stored, rows)
		if !slices.EqualFunc(before.Numbers, column.Numbers, sameBits) || !slices.EqualFunc(before.Texts, column.Texts, sameText) {
			return column.Name
		}
	}
	return ""
}
