package table

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gridsweep/gridsweep/analysis"
)

// WriteGrid prints one of analysis's tables. One that has a caption is a paper's, which in LaTeX is a whole booktabs table.
func WriteGrid(w io.Writer, format Format, g analysis.Grid) error {
	if format == LaTeX && g.Caption != "" {
		return writeBooktabs(w, g)
	}
	if format == Text {
		g = withPlainMarks(g)
	}
	out := NewWriter(w, format, g.Columns...)
	for _, row := range g.Rows {
		out.Row(row...)
	}
	if err := out.Close(); err != nil || g.Caption == "" {
		return err
	}
	caption := escaped(format, g.Caption)
	if format == Text {
		caption = Folded(strings.Replace(caption, "A bold cell", "*", 1), "")
	}
	_, err := fmt.Fprintf(w, "\n%s\n", caption)
	return err
}

// withPlainMarks puts a star for bold type, and leaves room for a column's marks in all its cells, so that the numbers line up.
func withPlainMarks(g analysis.Grid) analysis.Grid {
	marks := func(c analysis.Cell) string {
		c.Text = ""
		if c.Bold {
			return "*" + c.String()
		}
		return c.String()
	}
	room := make([]int, len(g.Columns))
	for _, row := range g.Rows {
		for i, cell := range row {
			c, _ := cell.(analysis.Cell)
			room[i] = max(room[i], utf8.RuneCountInString(marks(c)))
		}
	}
	g.Rows = slices.Clone(g.Rows)
	for r := range g.Rows {
		g.Rows[r] = slices.Clone(g.Rows[r])
		for i, cell := range g.Rows[r] {
			if c, ok := cell.(analysis.Cell); ok {
				g.Rows[r][i] = Number(fmt.Sprintf("%s%-*s", c.Text, room[i], marks(c)))
			}
		}
	}
	return g
}

// cellIn writes a cell in a format for people.
func cellIn(format Format, cell any) string {
	text := escaped(format, Rounded(cell))
	c, isOurs := cell.(analysis.Cell)
	if isOurs && format == Markdown {
		text = c.Text // An interval's brackets make no link.
	}
	switch {
	case c.Bold && format == Markdown:
		text = "**" + text + "**"
	case c.Bold:
		text = `{\bfseries\boldmath ` + text + "}"
	}
	if c.Dagger {
		text += escaped(format, "†")
	}
	return text
}

// screenWidth is the columns that text for a terminal keeps within.
const screenWidth = 100

// Folded breaks text at spaces to fit a terminal, and puts indent before each further line.
func Folded(text, indent string) string {
	var folded strings.Builder
	used := 0
	for i, word := range strings.Split(text, " ") {
		length := utf8.RuneCountInString(word)
		switch {
		case i == 0:
		case used+1+length > screenWidth && used > len(indent):
			folded.WriteString("\n" + indent)
			used = len(indent)
		default:
			folded.WriteByte(' ')
			used++
		}
		folded.WriteString(word)
		used += length
	}
	return folded.String()
}
