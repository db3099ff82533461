// Package columnar moves tables between Go slices and Parquet files. It is the only
// package of the warehouse that knows the Arrow library.
package columnar

import (
	"math"
	"slices"
	"unicode/utf8"
)

// Type is a column's type, spelled as in SQL.
type Type string

// The types that are stored.
const (
	Bigint    Type = "BIGINT"
	Double    Type = "DOUBLE"
	Boolean   Type = "BOOLEAN"
	Timestamp Type = "TIMESTAMPTZ"
	Varchar   Type = "VARCHAR"
	Doubles   Type = "DOUBLE[]"
)

// A Field names and types a column.
type Field struct {
	Name string `json:"name"`
	Type Type   `json:"type"`
}

// KeyOf names the column that says what each row's lists are of: the text just before them. It is empty if there is none.
func KeyOf(fields []Field) string {
	lists := slices.IndexFunc(fields, func(field Field) bool { return field.Type == Doubles })
	if lists < 1 || fields[lists-1].Type != Varchar {
		return ""
	}
	return fields[lists-1].Name
}

// NotANumber is the one NaN that a column of doubles stores as NaN. Every other stands for NULL.
var NotANumber = math.Float64frombits(0x7ff8_0000_004e_614e)

// IsNull reports whether a cell of a column of doubles is NULL.
func IsNull(cell float64) bool {
	return math.IsNaN(cell) && math.Float64bits(cell) != math.Float64bits(NotANumber)
}

// ValidText returns text as it is stored: with U+FFFD for each byte that is not UTF-8, as encoding/json has it.
// DuckDB refuses a whole file for one such byte.
func ValidText(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return string([]rune(text))
}

// A Column holds its cells in the one slice that suits its type.
type Column struct {
	Field
	// Numbers holds integers up to 2^53, reals, booleans as 0 or 1, and
	// timestamps as microseconds since 1970. NaN is NULL, but for NotANumber.
	Numbers []float64
	Texts   []string    // "" is NULL
	Lists   [][]float64 // an element that is NaN is NULL
}

// Len is the number of cells.
func (c *Column) Len() int { return len(c.Numbers) + len(c.Texts) + len(c.Lists) }

// Number is the cell at row. A column that a file lacks is nil, and reads as NULL.
func (c *Column) Number(row int) float64 {
	if c == nil {
		return math.NaN()
	}
	return c.Numbers[row]
}

// A Table is columns of equal length.
type Table []*Column

// NewTable returns a table with no rows.
func NewTable(fields []Field) Table {
	table := make(Table, len(fields))
	for i, field := range fields {
		table[i] = &Column{Field: field}
	}
	return table
}

// Len is the number of rows.
func (t Table) Len() int {
	if len(t) == 0 {
		return 0
	}
	return t[0].Len()
}

// Bins counts the elements of the lists in the last column, from that row on.
func (t Table) Bins(from int) (bins int) {
	lists := t[len(t)-1].Lists
	for _, list := range lists[min(from, len(lists)):] {
		bins += len(list)
	}
	return bins
}

// Grow makes room for that many more rows.
func (t Table) Grow(rows int) {
	for _, column := range t {
		switch column.Type {
		case Varchar:
			column.Texts = slices.Grow(column.Texts, rows)
		case Doubles:
			column.Lists = slices.Grow(column.Lists, rows)
		default:
			column.Numbers = slices.Grow(column.Numbers, rows)
		}
	}
}

// Clear removes the rows and keeps their memory.
func (t Table) Clear() {
	for _, column := range t {
		column.Numbers, column.Texts, column.Lists = column.Numbers[:0], column.Texts[:0], column.Lists[:0]
	}
}

// Fields lists the columns' names and types.
func (t Table) Fields() []Field {
	fields := make([]Field, len(t))
	for i, column := range t {
		fields[i] = column.Field
	}
	return fields
}

// Column returns the column of that name, or nil.
func (t Table) Column(name string) *Column {
	if i := slices.IndexFunc(t, func(c *Column) bool { return c.Name == name }); i >= 0 {
		return t[i]
	}
	return nil
}

// AppendRows copies those rows of source, matching columns by name. A column that source lacks gets NULLs.
func (t Table) AppendRows(source Table, rows []int) {
	for _, column := range t {
		from := source.Column(column.Name)
		if from == nil {
			from = &Column{}
		}
		switch column.Type {
		case Varchar:
			column.Texts = appendPicked(column.Texts, from.Texts, rows, "")
		case Doubles:
			column.Lists = appendPicked(column.Lists, from.Lists, rows, nil)
		default:
			column.Numbers = appendPicked(column.Numbers, from.Numbers, rows, math.NaN())
		}
	}
}

func appendPicked[T any](to, from []T, rows []int, null T) []T {
	if len(from) == 0 {
		return append(to, slices.Repeat([]T{null}, len(rows))...)
	}
	to = slices.Grow(to, len(rows))
	for _, row := range rows {
		to = append(to, from[row])
	}
	return to
}

// Union returns the fields of a, then those of b that a lacks.
func Union(a, b []Field) []Field {
	union := slices.Clip(a)
	for _, field := range b {
		if !slices.ContainsFunc(union, func(f Field) bool { return f.Name == field.Name }) {
			union = append(union, field)
		}
	}
	return union
}
