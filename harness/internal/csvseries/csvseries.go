// Package csvseries reads one column of numbers from a CSV file.
package csvseries

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/harness/internal/suggest"
	"github.com/gridsweep/gridsweep/workloads/sheet"
)

// A Series is a column's numbers in order.
type Series struct {
	Values []float64
	// Blanks counts the rows that have other cells but none in this column.
	Blanks int
	// Remarks counts the totals and comments among the rows.
	Remarks int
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

// readColumn passes over the rows twice: to learn how the column writes its numbers, and then to read them.
func readColumn(s *sheet.Sheet, index int) (series Series, err error) {
	s.KeepComments = true
	var notation sheet.Notation
	// hasLabels says that the first column holds words, of which "sum" or "#3" could be one.
	hasLabels := false
	lastLine := 0
	err = s.Rows(func(line int, cells []string) error {
		notation.Observe(cells[index])
		isWord := cells[0] != "" && !strings.ContainsAny(cells[0][:1], "0123456789+-.")
		hasLabels = hasLabels || index > 0 && isWord && !isMarked(cells[0])
		lastLine = line
		return nil
	})
	if err != nil {
		return series, err
	}
	var sum float64
	err = s.Rows(func(line int, cells []string) error {
		x, err := notation.Number(cells[index], s.Separator)
		isSum := len(series.Values) > 1 && math.Abs(x-sum) <= 1e-6*math.Abs(sum)
		isTotal := sheet.IsTotal(cells[0]) && (isSum || line == lastLine)
		switch {
		case sheet.IsBlank(cells[index]) && !isMarked(cells[0]), index == 0 && sheet.IsBlank(cells[0]):
			series.Blanks++
		case isMarked(cells[0]) && (!hasLabels || err != nil || isTotal):
			series.Remarks++
		case err != nil:
			return err
		default:
			series.Values = append(series.Values, x)
			sum += x
		}
		return nil
	})
	return series, err
}

// isMarked reports whether a row's first cell is like that of a total or a comment.
func isMarked(cell string) bool {
	// A spreadsheet's errors, such as #DIV/0!, are no comments.
	isComment := strings.HasPrefix(cell, "#") && !strings.HasSuffix(cell, "!") && cell != "#NAME?"
	return isComment || sheet.IsTotal(cell)
}
