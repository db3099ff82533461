package table

import (
	"bufio"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// measuredRows decide the widths of the columns; later rows are not held back.
	measuredRows = 1000
	// widestPadding keeps one long cell from padding every row.
	widestPadding = 100
)

// A style is the punctuation of a table for people.
type style struct {
	escape               *strings.Replacer
	left, between, right string
	// head returns the lines above and below the header.
	head func(a *aligned) (above, below string)
	foot string
}

var styles = map[Format]style{
	Text: {
		escape: strings.NewReplacer(), between: "  ",
		head: func(a *aligned) (string, string) { return "", a.rule("-") },
	},
	Markdown: {
		escape: strings.NewReplacer(`\`, `\\`, "|", `\|`, "<", "&lt;", "&", "&amp;", "[", `\[`, "*", `\*`, "`", "\\`"),
		left:   "| ", between: " | ", right: " |",
		head: func(a *aligned) (string, string) { return "", a.rule(":") },
	},
	LaTeX: {
		escape: strings.NewReplacer(
			`\`, `\textbackslash{}`, "&", `\&`, "%", `\%`, "$", `\$`, "#", `\#`, "_", `\_`, "{", `\{`, "}", `\}`,
			"~", `\textasciitilde{}`, "^", `\textasciicircum{}`, "<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`,
			"[", "{[}", "*", "{*}",
		),
		between: " & ", right: ` \\`, foot: "\\hline\n\\end{tabular}\n",
		head: func(a *aligned) (string, string) {
			var alignment strings.Builder
			for _, numeric := range a.numeric {
				if numeric {
					alignment.WriteByte('r')
				} else {
					alignment.WriteByte('l')
				}
			}
			return "\\begin{tabular}{" + alignment.String() + "}\n\\hline\n", "\\hline\n"
		},
	},
}

// aligned is the layout for people. It holds the first rows back, to measure the columns by them.
type aligned struct {
	out *bufio.Writer
	style
	format  Format
	columns []string
	numeric []bool
	held    [][]string
	widths  []int // nil until the header is printed
}

// Printable shows control characters as spaces, so that users' text cannot break a line or drive the terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

func (a *aligned) row(cells []any) error {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = cellIn(a.format, cell)
		a.numeric[i] = a.numeric[i] || a.widths == nil && isNumber(cell)
	}
	if a.widths != nil {
		_, err := a.out.WriteString(a.line(texts))
		return err
	}
	a.held = append(a.held, texts)
	if len(a.held) == measuredRows {
		return a.release()
	}
	return nil
}

// release fixes the widths, and prints the header and the rows that were held.
func (a *aligned) release() error {
	header := make([]string, len(a.columns))
	a.widths = make([]int, len(a.columns))
	for i, name := range a.columns {
		header[i] = escaped(a.format, name)
		a.widths[i] = max(len(a.between)-1, utf8.RuneCountInString(header[i]))
		for _, texts := range a.held {
			a.widths[i] = max(a.widths[i], min(widestPadding, utf8.RuneCountInString(texts[i])))
		}
	}
	above, below := a.head(a)
	lines := []string{above, a.line(header), below}
	for _, texts := range a.held {
		lines = append(lines, a.line(texts))
	}
	_, err := a.out.WriteString(strings.Join(lines, ""))
	return err
}

func (a *aligned) line(texts []string) string {
	padded := make([]string, len(texts))
	for i, text := range texts {
		padding := strings.Repeat(" ", max(0, a.widths[i]-utf8.RuneCountInString(text)))
		padded[i] = text + padding
		if a.numeric[i] {
			padded[i] = padding + text
		}
	}
	return strings.TrimRight(a.left+strings.Join(padded, a.between)+a.right, " ") + "\n"
}

// rule underlines the header, ending a column of numbers with that mark.
func (a *aligned) rule(numberMark string) string {
	dashes := make([]string, len(a.widths))
	for i, width := range a.widths {
		dashes[i] = strings.Repeat("-", width)
		if a.numeric[i] {
			dashes[i] = dashes[i][1:] + numberMark
		}
	}
	return a.line(dashes)
}

func (a *aligned) end() error {
	if a.widths == nil {
		if err := a.release(); err != nil {
			return err
		}
	}
	_, err := a.out.WriteString(a.foot)
	return err
}
