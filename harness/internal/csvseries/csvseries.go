// Package csvseries reads one column of numbers from a CSV file.
package csvseries

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/workloads/sheet"
)

// A Series is a column's numbers in order.
type Series struct {
	Values []float64
	// Blanks counts the rows that have other cells but none in this column.
	Blanks int
}

// Read takes the named column, or with no name the only one. Errors begin with the file's name.
func Read(name string, r io.Reader, column string) (Series, error) {
	var widest []string
	named := func(cell string) bool { return sheet.Fold(cell) == sheet.Fold(column) }
	s, err := sheet.Read(name, r, func(cells []string) bool {
		if len(cells) > len(widest) && !slices.ContainsFunc(cells, sheet.IsNumber) {
			widest = slices.Clone(cells)
		}
		return column == "" || slices.ContainsFunc(cells, named)
	})
	switch {
	case errors.Is(err, sheet.ErrNoHeader) && widest != nil:
		return Series{}, fmt.Errorf("%s: %w", name, suggest.Unknown("column", column, widest))
	case err != nil:
		return Series{}, err
	case column == "":
		return readOnly(name, s)
	}
	index := slices.Index(s.Header, column)
	if index < 0 {
		index = slices.IndexFunc(s.Header, named)
	}
	if slices.Contains(s.Header[index+1:], s.Header[index]) {
		return Series{}, fmt.Errorf("%s:%d: two columns are named %q", name, s.HeaderLine, s.Header[index])
	}
	return readColumn(s, index)
}

// readOnly reads a file of one column, which needs no header.
func readOnly(name string, s *sheet.Sheet) (Series, error) {
	if len(s.Header) > 1 {
		return Series{}, fmt.Errorf("%s:%d: there are several columns; choose one with --column: %.200q", name, s.HeaderLine, s.Header)
	}
	if sheet.IsNumber(s.Header[0]) {
		s.KeepHeader()
	}
	return readColumn(s, 0)
}

func readColumn(s *sheet.Sheet, index int) (series Series, err error) {
	var notation sheet.Notation
	err = s.Rows(func(_ int, cells []string) error {
		notation.Observe(cells[index])
		return nil
	})
	if err != nil {
		return series, err
	}
	err = s.Rows(func(_ int, cells []string) error {
		if sheet.IsBlank(cells[index]) {
			series.Blanks++
			return nil
		}
		if index > 0 && sheet.IsTotal(cells[0]) {
			return nil
		}
		x, err := notation.Number(cells[index], s.Separator)
		series.Values = append(series.Values, x)
		return err
	})
	return series, err
}
