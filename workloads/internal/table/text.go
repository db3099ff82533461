package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// maxCellLines is the most lines over which an unquoted row is put together.
const maxCellLines = 200

// TextRows is the source of the rows in the text below a header. Each of its lines ends in "\n", and the first has that number.
func TextRows(header *Header, body string, firstLine int) Source {
	layout := newLayout(header, body)
	// sacct never quotes, but a program that saves its output again with bars may.
	quoted := len(header.separator) == 1 && (header.separator != "|" || !header.IsSacct || isQuotedAtBars(body))
	return func(visit func(*Record) error) error {
		s := &scanner{layout: layout, quoted: quoted, at: position{body, firstLine}}
		next := s.separatedRow
		if header.IsFixedWidth() {
			next = s.fixedRow
		}
		for s.at.rest != "" {
			s.record = Record{Line: s.at.line, Cells: s.record.Cells[:0]}
			if !next() {
				continue
			}
			if err := visit(&s.record); err != nil {
				return err
			}
		}
		return nil
	}
}

var quotedCell = lazy.Regexp(`(^|\|)"([^"]|"")*"(\||\n)`)

func isQuotedAtBars(body string) bool {
	return (strings.Contains(body, `|"`) || strings.HasPrefix(body, `"`)) && quotedCell().MatchString(body)
}

// A position is a place between lines.
type position struct {
	rest string
	line int
}

// cut returns the line at p, and the position after it.
func (p position) cut() (string, position) {
	line, rest, _ := strings.Cut(p.rest, "\n")
	return line, position{rest, p.line + 1}
}

// A scanner is one pass over the text. Its methods for a row fill in record, and report whether there was one.
type scanner struct {
	*layout
	quoted bool
	at     position
	record Record
	// extents are the bytes of each column of fixed width.
	extents [][]int
}

func isRule(line string) bool { return strings.Trim(line, "-=+| \t") == "" }

func (s *scanner) separatedRow() bool {
	line, after := s.at.cut()
	r := &s.record
	if s.quoted && strings.Contains(line, `"`) {
		isRead := s.quotedRow()
		if isRead {
			return s.finishRow()
		}
	}
	s.at = after
	if isRule(line) {
		return false
	}
	r.Cells = slices.AppendSeq(r.Cells, strings.SplitSeq(line, s.separator))
	if s.IsSacct && s.hasFreeText && !s.isHeader(r.Cells) {
		s.joinLines(line)
	}
	return s.finishRow()
}

// quotedRow reads a row by the rules of CSV, if it keeps them. One that does not has quotes that are just text.
func (s *scanner) quotedRow() bool {
	reader := newCSVReader(s.at.rest, s.separator)
	cells, err := reader.Read()
	if err != nil {
		return false
	}
	used := s.at.rest[:reader.InputOffset()]
	s.record.Cells = cells
	s.at = position{s.at.rest[len(used):], s.at.line + strings.Count(used, "\n")}
	return true
}

// joinLines adds to a row the lines that line breaks in its cells have cut from it.
func (s *scanner) joinLines(line string) {
	r := &s.record
	following, _ := s.at.cut()
	followingIsFull := s.at.rest == "" || strings.Count(following, s.separator) >= len(s.Cells)-1
	if len(r.Cells) >= len(s.Cells) && followingIsFull {
		return
	}
	text, at := line, s.at
	for !s.fits(text) {
		following, after := at.cut()
		// A whole row below is not the rest of this one, unless this is only the start of a first cell.
		isOwnRow := s.fits(following) && !s.isWithinFirstCell(text)
		if at.rest == "" || at.line-r.Line > maxCellLines || isOwnRow {
			return
		}
		text += "\n" + following
		at = after
	}
	r.Cells = strings.Split(text, s.separator)
	// Nothing shows that the last cell goes on, but that the next line starts no row.
	last := &r.Cells[len(r.Cells)-1]
	for s.kinds[len(s.kinds)-1] == freeText && at.rest != "" && at.line-r.Line <= maxCellLines {
		following, after := at.cut()
		if s.startsRow(following) {
			break
		}
		*last += "\n" + following
		at = after
	}
	s.at = at
}

// isWithinFirstCell reports whether a row starts with free text, and the text shows no sign of having got past it.
func (s *scanner) isWithinFirstCell(text string) bool {
	pieces := strings.Split(text, s.separator)
	return s.kinds[0] == freeText && !slices.ContainsFunc(pieces[1:], sacctShapes[instant]().MatchString)
}

// finishRow gives the row as many cells as the header has, or a fault.
func (s *scanner) finishRow() bool {
	r := &s.record
	want, found := len(s.Cells), len(r.Cells)
	if s.isHeader(r.Cells) {
		return false
	}
	filled := found
	for filled > 0 && strings.TrimSpace(r.Cells[filled-1]) == "" {
		filled--
	}
	switch {
	case filled == 0:
		return false
	case found > want && filled <= want && s.conforms(r.Cells[:want]):
		r.Cells = r.Cells[:want]
	case found > want:
		s.mend(filled)
	case found < want && !s.quoted && found <= s.lastRead:
		r.Fault = fmt.Errorf("%d cells where the header has %d", found, want)
	default:
		r.Cells = append(r.Cells, make([]string, want-found)...)
	}
	for i := range r.Cells {
		r.Cells[i] = strings.TrimSpace(r.Cells[i])
	}
	return true
}

// mend deals with a row of too many cells, of which those from filled on are empty.
func (s *scanner) mend(filled int) {
	r := &s.record
	cells, err := s.align(r.Cells)
	switch {
	case err == nil:
		r.Cells = cells
	case filled <= len(s.Cells):
		r.Cells = r.Cells[:len(s.Cells)]
	case errors.Is(err, errAmbiguous):
		r.Fault = fmt.Errorf("a cell holds %q, and %w; quote it, or choose another --delimiter in sacct", s.separator, err)
	default:
		r.Fault = fmt.Errorf("%d cells where the header has %d; a cell that holds %q needs quotes",
			len(r.Cells), len(s.Cells), s.separator)
	}
}

// isHeader reports whether cells repeat the header, as they do where files were joined. A file may begin with more than a name.
func (l *layout) isHeader(cells []string) bool {
	same := func(cell, name string) bool { return strings.HasSuffix(strings.TrimSpace(cell), name) }
	return slices.EqualFunc(cells, l.Cells, same)
}

var dashes = lazy.Regexp(`-+`)

// fixedRow cuts a line by the dashes under the header. Sacct pads by bytes, and blank cells make spaces no guide.
func (s *scanner) fixedRow() bool {
	var line string
	line, s.at = s.at.cut()
	r := &s.record
	if strings.TrimSpace(line) == "" || s.isHeader(strings.Fields(line)) {
		return false
	}
	if isRule(line) {
		s.extents = dashes().FindAllStringIndex(line, -1)
		return false
	}
	if len(s.extents) != len(s.Cells) {
		r.Cells = append(r.Cells, line)
		r.Fault = errors.New("fixed-width sacct output needs its line of dashes under the header, a run for each column; " +
			"or use --parsable2")
		return true
	}
	for s.endsInFreeText(line) {
		following, after := s.at.cut()
		if s.at.rest == "" || len(line)+len(following) > s.extents[len(s.extents)-1][1] {
			break
		}
		line += "\n" + following
		s.at = after
	}
	for _, extent := range s.extents {
		if extent[1] < len(line) && line[extent[1]] != ' ' && line[extent[1]] != '\t' {
			r.Fault = errors.New("the cells do not stand under the header's dashes; use --parsable2")
		}
		r.Cells = append(r.Cells, strings.TrimSpace(line[min(extent[0], len(line)):min(extent[1], len(line))]))
	}
	return true
}

func (s *scanner) endsInFreeText(line string) bool {
	for i, extent := range s.extents {
		if s.kinds[i] == freeText && len(line) >= extent[0] && len(line) < extent[1] {
			return true
		}
	}
	return false
}
