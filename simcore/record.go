package simcore

import (
	"fmt"
	"math"
	"slices"
)

// A Record is a kind of optional row, such as one for each job. A spec asks for
// it by name, and the warehouse shows it as a view of that name.
type Record struct {
	Name    string
	Doc     string
	Columns []Column
}

// A Column is one field of a Record. A warehouse keeps one kind for each name, so a column of another kind needs another name.
type Column struct {
	Name string
	Kind Kind
	Unit string
	Doc  string
}

// Rows collects one run's rows of a Record, column by column.
type Rows struct {
	columns []Column
	numbers [][]float64
	texts   [][]string
	count   int
	// appendRow is nil unless the rows are deferred, and then numbers and texts are.
	appendRow func(rows *Rows, i int)
}

// NewRows returns no rows, with room for that many.
func NewRows(record Record, capacity int) *Rows {
	n := len(record.Columns)
	rows := &Rows{columns: record.Columns, numbers: make([][]float64, n), texts: make([][]string, n)}
	for i, column := range record.Columns {
		if column.Kind == KindText {
			rows.texts[i] = make([]string, 0, capacity)
		} else {
			rows.numbers[i] = make([]float64, 0, capacity)
		}
	}
	return rows
}

// DeferRows returns rows that are computed only when they are read, a piece at a time, so that millions of them are never
// in memory at once. appendRow appends row number i. It is called after the run has returned, and perhaps more than once
// for a row, so it must change nothing, and what it reads must stay as it is.
func DeferRows(record Record, count int, appendRow func(rows *Rows, i int)) *Rows {
	return &Rows{columns: record.Columns, count: count, appendRow: appendRow}
}

// Append adds a row. It panics unless there is, for each column, a value of its kind or an unset one.
func (r *Rows) Append(values ...Value) {
	if len(values) != len(r.columns) {
		panic(fmt.Sprintf("simcore: a row of %d values for %d columns", len(values), len(r.columns)))
	}
	for i := range values {
		value, kind := &values[i], r.columns[i].Kind
		switch {
		case value.IsSet() && value.kind != kind:
			panic(fmt.Sprintf("simcore: column %s is of kind %s, not %s", r.columns[i].Name, kind, value.kind))
		case kind == KindText:
			r.texts[i] = append(r.texts[i], value.text)
		case value.IsSet():
			r.numbers[i] = append(r.numbers[i], value.number)
		default:
			r.numbers[i] = append(r.numbers[i], math.NaN())
		}
	}
	r.count++
}

// Len is the number of rows.
func (r *Rows) Len() int { return r.count }

// Columns describes the fields of each row.
func (r *Rows) Columns() []Column { return slices.Clone(r.columns) }

// Piece returns the rows from one number up to another. They are not deferred, and must not be changed.
func (r *Rows) Piece(from, to int) *Rows {
	if r.appendRow != nil {
		piece := NewRows(Record{Columns: r.columns}, to-from)
		for i := from; i < to; i++ {
			r.appendRow(piece, i)
		}
		return piece
	}
	piece := NewRows(Record{Columns: r.columns}, 0)
	piece.count = to - from
	for i, column := range r.columns {
		if column.Kind == KindText {
			piece.texts[i] = r.texts[i][from:to]
		} else {
			piece.numbers[i] = r.numbers[i][from:to]
		}
	}
	return piece
}

// Numbers returns a column that is not text, with NaN where it is unset.
// Deferred rows are computed for each call, so take a Piece to read several columns.
func (r *Rows) Numbers(column int) []float64 { return r.computed().numbers[column] }

// Texts returns a text column, with "" where it is unset.
func (r *Rows) Texts(column int) []string { return r.computed().texts[column] }

func (r *Rows) computed() *Rows {
	if r.appendRow == nil {
		return r
	}
	return r.Piece(0, r.count)
}
