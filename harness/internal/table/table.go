// Package table prints rows as aligned text, CSV, JSON, Markdown or LaTeX.
package table

import (
	"bufio"
	"io"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
)

// A Format is a way to print rows.
type Format string

// The formats. Text, Markdown and LaTeX round numbers for reading; CSV and JSON keep every digit.
const (
	Text     Format = "table"
	CSV      Format = "csv"
	JSON     Format = "json"
	Markdown Format = "markdown"
	LaTeX    Format = "latex"
)

// Formats lists the values of the --format flag.
func Formats() []string {
	return []string{string(Text), string(CSV), string(JSON), string(Markdown), string(LaTeX)}
}

// ForPrograms reports whether the format is read by programs, which want one table and nothing else.
func (f Format) ForPrograms() bool { return f == CSV || f == JSON }

// A Writer prints rows as they come, so a result of any length takes little memory.
// A cell is nil, a boolean, a number, text, a time, or a slice or map of those.
type Writer struct {
	out    *bufio.Writer
	layout layout
	err    error
}

type layout interface {
	row(cells []any) error
	end() error
}

// NewWriter starts a table. Close must follow.
func NewWriter(w io.Writer, format Format, columns ...string) *Writer {
	out := bufio.NewWriter(w)
	t := &Writer{out: out}
	switch format {
	case CSV:
		t.layout, t.err = newCSV(out, columns)
	case JSON:
		t.layout = newJSON(out, columns)
	default:
		t.layout = &aligned{out: out, style: styles[format], format: format, columns: columns, numeric: make([]bool, len(columns))}
	}
	return t
}

// Row prints one row of the program's own, in which NaN stands for what is not known and is left blank.
func (t *Writer) Row(cells ...any) {
	known := slices.Clone(cells)
	for i, cell := range cells {
		switch v := cell.(type) {
		case simcore.Value:
			known[i] = valueCell(v)
		case float64:
			if math.IsNaN(v) {
				known[i] = nil
			}
		}
	}
	t.DataRow(known)
}

// DataRow prints one row of a query, in which NaN is a value that differs from NULL. After a failed write it does nothing.
func (t *Writer) DataRow(cells []any) {
	if t.err == nil {
		t.err = t.layout.row(cells)
	}
}

// Err is the first error so far.
func (t *Writer) Err() error { return t.err }

// Close ends the table and returns the first error.
func (t *Writer) Close() error {
	if t.err == nil {
		t.err = t.layout.end()
	}
	if t.err == nil {
		t.err = t.out.Flush()
	}
	return t.err
}
