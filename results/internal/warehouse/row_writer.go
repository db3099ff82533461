package warehouse

import (
	"math"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/simcore"
)

// A rowWriter appends one row to a table, a cell at a time in column order.
type rowWriter struct{ rest columnar.Table }

func (r *rowWriter) next() *columnar.Column {
	column := r.rest[0]
	r.rest = r.rest[1:]
	return column
}

func (r *rowWriter) texts(cells ...string) *rowWriter {
	for _, cell := range cells {
		column := r.next()
		column.Texts = append(column.Texts, cell)
	}
	return r
}

func (r *rowWriter) numbers(cells ...float64) *rowWriter {
	for _, cell := range cells {
		column := r.next()
		column.Numbers = append(column.Numbers, cell)
	}
	return r
}

func (r *rowWriter) lists(cells ...[]float64) {
	for _, cell := range cells {
		column := r.next()
		column.Lists = append(column.Lists, cell)
	}
}

func (r *rowWriter) value(cell simcore.Value) {
	switch {
	case r.rest[0].Type == columnar.Varchar:
		r.texts(cell.String())
	case cell.IsSet():
		r.numbers(cell.Float())
	default:
		r.numbers(math.NaN())
	}
}

func addRow(table columnar.Table) *rowWriter { return &rowWriter{table} }

// cellValue is the inverse of rowWriter.value, but that a file reads back as its name.
func cellValue(column *columnar.Column, row int) simcore.Value {
	switch {
	case column.Type == columnar.Varchar && column.Texts[row] != "":
		return simcore.Text(column.Texts[row])
	case column.Type == columnar.Varchar || math.IsNaN(column.Numbers[row]):
		return simcore.Value{}
	case column.Type == columnar.Bigint:
		return simcore.Int(int(column.Numbers[row]))
	case column.Type == columnar.Boolean:
		return simcore.Bool(column.Numbers[row] != 0)
	default:
		return simcore.Float(column.Numbers[row])
	}
}

const (
	groupRows = 1 << 16
	// groupBins bounds a group of series, whose rows are long, for each metric up to mostMetrics.
	// Each metric's rows become a row group of their own.
	groupBins   = 1 << 16
	mostMetrics = 6
)

// inGroups returns the function that fills a file by calling add for 0 to n-1.
// What one call adds stays in one group, so a run's series are read together.
func inGroups(fields []columnar.Field, n int, add func(table columnar.Table, i int) error) func(func(columnar.Table) error) error {
	return func(write func(columnar.Table) error) error {
		table := columnar.NewTable(fields)
		table.Grow(min(n, groupRows))
		keys := table.Column(columnar.KeyOf(fields))
		metrics := map[string]bool{}
		bins := 0
		for i := range n {
			before := table.Len()
			if err := add(table, i); err != nil {
				return err
			}
			if keys != nil {
				bins += sizeInBins(table, before)
				for _, metric := range keys.Texts[before:] {
					metrics[metric] = true
				}
			}
			if table.Len() >= groupRows || bins > groupBins*min(len(metrics), mostMetrics) {
				if err := write(table); err != nil {
					return err
				}
				table.Clear()
				bins = 0
			}
		}
		return write(table)
	}
}
