package workloads

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/sheet"
)

// A tableReader reads sacct output and CSV. It keeps the text, since what a date or a
// number means can depend on the rows below it.
type tableReader struct {
	*builder
	header     header
	headerLine int
	text       strings.Builder
}

// rows visits each row, padded to the header's length. It reports those that it cannot split to bad.
type rows func(visit func(line int, cells []string) error, bad func(line int, cause error) error) error

func (t *tableReader) line(number int, line []byte) error {
	if number == t.headerLine {
		if err := t.header.check(); err != nil {
			return fmt.Errorf("%s:%d: %w", t.name, number, err)
		}
	}
	if number >= t.headerLine {
		t.text.Write(line)
	}
	return t.text.WriteByte('\n')
}

func (t *tableReader) finish() error {
	each := t.sacctRows
	if separator := t.header.separator; separator != " " && (!strings.Contains(separator, "|") || t.trace.Format == "csv" || strings.Contains(t.text.String(), `"|"`)) {
		s, err := sheet.Read(t.name, strings.NewReader(t.text.String()), func(cells []string) bool {
			h := newHeader(separator, cells)
			return h.isComplete()
		})
		if err != nil {
			return fmt.Errorf("%s:%d: the header cannot be read as CSV", t.name, t.headerLine)
		}
		t.header, each = newHeader(separator, s.Header), sheetRows(s)
	}
	jobs := &tableJobs{namedJobs: namedJobs{builder: t.builder}, header: t.header, isSacct: t.trace.Format == "sacct"}
	return jobs.read(each)
}

func sheetRows(s *sheet.Sheet) rows {
	return func(visit func(int, []string) error, bad func(int, error) error) error {
		// These errors name the file and line already, and Rows would again.
		var failure error
		keep := func(err error) error {
			failure = err
			return err
		}
		s.TooLong = func(line int, cause error) error { return keep(bad(line, cause)) }
		err := s.Rows(func(line int, cells []string) error { return keep(visit(line, cells)) })
		if failure != nil {
			return failure
		}
		return err
	}
}

var dashes = regexp.MustCompile(`-+`)

// sacctRows splits at the separator, which sacct never quotes, or by the line of dashes under a fixed-width header.
func (t *tableReader) sacctRows(visit func(int, []string) error, bad func(int, error) error) error {
	var extents [][]int
	var headerText string
	number := 0
	for line := range strings.Lines(t.text.String()) {
		line, number = strings.TrimSuffix(line, "\n"), number+1
		if number == t.headerLine {
			headerText = strings.TrimSpace(line)
		}
		if text := strings.TrimSpace(line); text == "" || text == headerText || text[0] == '#' {
			continue
		}
		if strings.Trim(line, "-=+| \t") == "" {
			extents = dashes.FindAllStringIndex(line, -1)
			continue
		}
		cells, err := t.split(line, extents)
		if err != nil {
			err = bad(number, err)
		} else {
			err = visit(number, cells)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *tableReader) split(line string, extents [][]int) (cells []string, err error) {
	want, separator := len(t.header.cells), t.header.separator
	if separator == " " {
		if len(extents) != want {
			return nil, errors.New("fixed-width sacct output needs its line of dashes under the header, a run for each column; or use --parsable2")
		}
		// Sacct pads by bytes, and blank cells make spaces no guide.
		for _, extent := range extents {
			if extent[1] < len(line) && line[extent[1]] != ' ' && line[extent[1]] != '\t' {
				return nil, errors.New("the cells do not stand under the header's dashes; use --parsable2")
			}
			cells = append(cells, line[min(extent[0], len(line)):min(extent[1], len(line))])
		}
	} else if cells = strings.Split(line, separator); len(cells) > want {
		// A job's name may hold the separator.
		name := slices.IndexFunc(t.header.cells, func(cell string) bool { return sheet.Fold(cell) == "jobname" })
		if extra := len(cells) - want; name >= 0 {
			cells = slices.Replace(cells, name, name+extra+1, strings.Join(cells[name:name+extra+1], separator))
		}
	}
	// With --parsable the header has one more, empty cell.
	if len(cells) > want || len(cells) < want && slices.ContainsFunc(t.header.columns[:], func(c column) bool { return c.index > len(cells) }) {
		return nil, fmt.Errorf("%d cells where the header has %d", len(cells), want)
	}
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells, nil
}
