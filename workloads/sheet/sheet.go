// Package sheet reads CSV as spreadsheets save it: with any of the usual
// separators, title rows above the header, empty rows, and numbers in local spellings.
package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/gridsweep/gridsweep/workloads/textfile"
)

const (
	maxBytes = 2 << 30
	// headerLines is how far down the header may stand.
	headerLines = 50
	separators  = ",;\t|"
)

// ErrNoHeader is wrapped by the error for a file in which no row is the header.
var ErrNoHeader = errors.New("no header row")

// A Sheet is a file whose header has been found.
type Sheet struct {
	Header []string
	// HeaderLine is counted from 1.
	HeaderLine int
	Separator  rune
	// KeepComments makes Rows visit the rows that start with "# " too, cut to the header's length.
	KeepComments bool
	// KeepIndents makes it leave the spaces at the start of each cell.
	KeepIndents bool

	name string
	body string
}

// Read finds the header: the first row that isHeader accepts, under the separator
// that gives it the most cells. Cells are trimmed of spaces. Errors begin with name.
func Read(name string, r io.Reader, isHeader func(cells []string) bool) (*Sheet, error) {
	rest, err := textfile.ReadAll(name, r, maxBytes)
	if err != nil {
		return nil, err
	}
	candidates := separators
	for number := 1; number <= headerLines && rest != ""; number++ {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		// Excel reads such a first line as naming the separator.
		if named, ok := strings.CutPrefix(strings.Trim(line, `"`), "sep="); ok && len(named) == 1 {
			candidates = named
			continue
		}
		s := &Sheet{HeaderLine: number, name: name, body: rest}
		for _, separator := range candidates {
			cells, err := newReader(line, separator).Read()
			cells = trim(cells, strings.TrimSpace)
			if err == nil && len(cells) > len(s.Header) && isHeader(cells) {
				s.Header, s.Separator = cells, separator
			}
		}
		if s.Header != nil {
			// Alone in its file a column shows no separator, and a comma in it is part of a number.
			if !strings.ContainsRune(line, s.Separator) {
				s.Separator = '\t'
			}
			return s, nil
		}
	}
	return nil, fmt.Errorf("%s: %w", name, ErrNoHeader)
}

func newReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

// trim takes the spaces off cells, and the empty cells off the row's end.
func trim(cells []string, trimCell func(string) string) []string {
	for i := range cells {
		cells[i] = trimCell(cells[i])
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// Rows calls visit with each row below the header and its line, padded to the header's
// length. It passes over empty rows, comments and repeats of the header. The cells are valid
// only during the call. Every error, those of visit too, begins with the name and line.
func (s *Sheet) Rows(visit func(line int, cells []string) error) error {
	reader, trimCell := newReader(s.body, s.Separator), strings.TrimSpace
	if s.KeepIndents {
		reader.TrimLeadingSpace = false
		trimCell = func(cell string) string { return strings.TrimRightFunc(cell, unicode.IsSpace) }
	}
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if fault, ok := errors.AsType[*csv.ParseError](err); ok {
			return fmt.Errorf("%s:%d: %w", s.name, s.HeaderLine+fault.StartLine, fault.Err)
		} else if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		line, _ := reader.FieldPos(0)
		cells = trim(cells, trimCell)
		if len(cells) == 0 || slices.Equal(cells, s.Header) {
			continue
		}
		if strings.HasPrefix(cells[0], "# ") {
			if !s.KeepComments {
				continue
			}
			cells = cells[:min(len(cells), len(s.Header))]
		}
		if len(cells) > len(s.Header) {
			err = fmt.Errorf("%d cells where the header has %d; a cell that holds %q needs quotes", len(cells), len(s.Header), s.Separator)
		} else {
			err = visit(s.HeaderLine+line, append(cells, make([]string, len(s.Header)-len(cells))...))
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", s.name, s.HeaderLine+line, err)
		}
	}
}

// Fold makes the usual spellings of a column's name equal, by dropping case, spaces and punctuation.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" _-.#\u00a0", r) {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// KeepHeader makes the header the first row, for a file of one column that turns out to have none.
func (s *Sheet) KeepHeader() {
	s.body = s.Header[0] + "\n" + s.body
	s.HeaderLine--
	s.Header = []string{""}
}

// IsTotal reports whether a row's first cell marks it as the sum of those above.
func IsTotal(cell string) bool {
	return slices.Contains([]string{"total", "totals", "grandtotal", "sum"}, Fold(strings.TrimSuffix(cell, ":")))
}
