package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/results"
)

// A Grid is a table that is ready to be printed. A cell is nil, a boolean, a number, text, a simcore.Value or a Cell.
type Grid struct {
	Columns []string `json:"columns"`
	Rows    [][]any  `json:"rows"`
	// Caption says what the cells and their marks are, and Label is for LaTeX's \ref. Only a paper's table has them.
	Caption string `json:"-"`
	Label   string `json:"-"`
}

const (
	// pageCharacters is how many fit across a printed page of the report, and wrappedCharacters the room that text needs if it may wrap.
	pageCharacters    = 92
	wrappedCharacters = 16
)

// fitToPage divides a grid that is too wide to print into several. Each repeats the leading columns of text, which label the rows.
func fitToPage(g Grid) (parts []Grid) {
	labels := 0
	for len(g.Rows) > 0 && labels < len(g.Columns)-1 && isText(g.Rows[0][labels]) {
		labels++
	}
	room := pageCharacters
	for i := range labels {
		room -= g.characters(i)
	}
	for from := labels; from < len(g.Columns); {
		to := from + 1
		for used := g.characters(from); to < len(g.Columns) && used+g.characters(to) <= room; to++ {
			used += g.characters(to)
		}
		part := Grid{Columns: slices.Concat(g.Columns[:labels], g.Columns[from:to])}
		for _, row := range g.Rows {
			part.Rows = append(part.Rows, slices.Concat(row[:labels], row[from:to]))
		}
		parts = append(parts, part)
		from = to
	}
	return parts
}

// characters is the width that a column needs, with the space beside it. Text can wrap, and a number cannot.
func (g *Grid) characters(column int) int {
	widest := min(longestWord(g.Columns[column]), wrappedCharacters)
	for _, row := range g.Rows {
		width := utf8.RuneCountInString(fmt.Sprint(row[column]))
		if isText(row[column]) {
			width = min(width, wrappedCharacters)
		}
		widest = max(widest, width)
	}
	return widest + 2
}

func isText(cell any) bool {
	_, is := cell.(string)
	return is
}

func longestWord(text string) (longest int) {
	for word := range strings.FieldsSeq(text) {
		longest = max(longest, utf8.RuneCountInString(word))
	}
	return longest
}

// dropIfAll removes the last column of that name, if each of its cells is the same blank.
func (g *Grid) dropIfAll(name string, blank any) {
	i := len(g.Columns) - 1
	for g.Columns[i] != name {
		i--
	}
	if slices.ContainsFunc(g.Rows, func(row []any) bool { return row[i] != blank }) {
		return
	}
	g.Columns = slices.Delete(g.Columns, i, i+1)
	for r, row := range g.Rows {
		g.Rows[r] = slices.Delete(row, i, i+1)
	}
}

// A Cell is a number as people read it, such as a mean with its interval.
type Cell struct {
	Text string
	// Bold marks a cell that may be the best, and Dagger one that never settles.
	Bold, Dagger bool
}

// String is the cell's text, with its dagger.
func (c Cell) String() string {
	if c.Dagger {
		return c.Text + "†"
	}
	return c.Text
}

// MarshalText gives the server's page the same text.
func (c Cell) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// absent is the text of a cell that has no value.
const absent = "–"

// lengthened is the parameter that [precision] has raised in some scenarios, or -1.
func (e *Experiment) lengthened() int {
	if len(e.Plan.AskedLengths) == 0 {
		return -1
	}
	return e.Plan.ParamIndex(e.Plan.Length)
}

// shownParams are those that tell scenarios apart: the swept ones, and the length of their runs where that was raised.
func (e *Experiment) shownParams() []int {
	params := e.Plan.Swept()
	if p := e.lengthened(); p >= 0 && !slices.Contains(params, p) {
		return append(params, p)
	}
	return params
}

// lengths gives the lengths at which some scenarios were run: one if they all agree, and else each in turn.
func (e *Experiment) lengths(scenarios ...int) Cell {
	var lengths []string
	for _, s := range scenarios {
		lengths = append(lengths, e.Plan.Scenarios[s].Values[e.lengthened()].String())
	}
	if len(slices.Compact(slices.Clone(lengths))) == 1 {
		return Cell{Text: lengths[0]}
	}
	return Cell{Text: strings.Join(lengths, " / ")}
}

// levelNames heads the columns of levelCells.
func (e *Experiment) levelNames() []string { return design.ParamNames(e.Plan, e.shownParams()) }

// levelCells returns a scenario's levels. People get their names, and programs, which have no namer, their values.
func (e *Experiment) levelCells(scenario int, namer *results.Namer) (cells []any) {
	for _, p := range e.shownParams() {
		value := e.Plan.Scenarios[scenario].Values[p]
		cells = append(cells, value)
		if namer == nil {
			continue
		}
		name, _ := namer.Level(scenario, p)
		// The end of a long path is the part that differs.
		if runes := []rune(name); len(runes) > 40 {
			name = "…" + string(runes[len(runes)-39:])
		}
		if name != value.String() {
			cells[len(cells)-1] = name
		}
	}
	return cells
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}
