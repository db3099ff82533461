package table

import (
	"fmt"
	"io"
	"strings"
	"unicode"
)

// A Marked is a number in a paper's table, which may be bold and may have a dagger.
type Marked struct {
	Text         string
	Bold, Dagger bool
}

// in writes the cell in a format. Plain text has a star for bold type, and room for both marks so that the numbers line up.
func (m Marked) in(format Format) string {
	text := Escaped(format, m.Text)
	var dagger string
	if m.Dagger {
		dagger = Escaped(format, "†")
	}
	switch {
	case format == Text && m.Bold:
		return fmt.Sprintf("%s%-2s", text, "*"+dagger)
	case format == Text:
		return fmt.Sprintf("%s%-2s", text, dagger)
	case format == Markdown && m.Bold:
		return "**" + text + "**" + dagger
	case m.Bold:
		return `{\bfseries\boldmath ` + text + "}" + dagger
	}
	return text + dagger
}

// Escaped is users' text as a format for people shows it.
func Escaped(format Format, text string) string {
	text = styles[format].escape.Replace(Printable(text))
	if format != LaTeX {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		safe.WriteString(latexRune(r))
	}
	return safe.String()
}

var latexSymbols = map[rune]string{
	'±': `$\pm$`, '†': `$^\dagger$`, '–': "--", '—': "---", '−': "$-$", '…': `\dots{}`, '×': `$\times$`, '≤': `$\le$`, '≥': `$\ge$`,
	'µ': `$\mu$`, '²': "$^2$", '³': "$^3$", '°': `$^\circ$`, '’': "'", '‘': "`", '“': "``", '”': "''", '∞': `$\infty$`, 'Δ': `$\Delta$`,
	'Σ': `$\Sigma$`, 'ο': "$o$",
}

// latexLetters are those beyond ASCII that LaTeX sets with no package.
const latexLetters = "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿŁłŒœČčŠšŽžŘřĆćŚśŃńŐőŰű"

var greek = strings.Fields(`alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi o pi rho
	varsigma sigma tau upsilon phi chi psi omega`)

// latexRune keeps the letters that LaTeX sets with no package. Any other would stop it, so it is written as its number.
func latexRune(r rune) string {
	switch {
	case r <= unicode.MaxASCII, strings.ContainsRune(latexLetters, r):
		return string(r)
	case latexSymbols[r] != "":
		return latexSymbols[r]
	case r >= 'α' && r <= 'ω':
		return `$\` + greek[r-'α'] + "$"
	}
	return fmt.Sprintf(`\texttt{%U}`, r)
}

const (
	// pageRows is how many rows surely fit on a page, and lineCharacters how many characters across it.
	pageRows       = 40
	lineCharacters = 70
)

// WriteBooktabs prints a whole LaTeX table, to be put in a document by \input. Its first line names the packages that it needs.
// One that is too long for a page goes on over several, and one that is too wide is scaled down.
func WriteBooktabs(w io.Writer, caption string, columns []string, rows [][]any) error {
	header := make([]any, len(columns))
	alignment, width := "", 0
	for i, name := range columns {
		header[i] = name
		widest, align := len(name), "l"
		for _, row := range rows {
			widest = max(widest, len(Rounded(row[i])))
			if IsNumber(row[i]) {
				align = "r"
			}
		}
		alignment += align
		width += widest + 2
	}
	head := "\\toprule\n" + latexLine(header) + "\\midrule\n"
	var body strings.Builder
	for _, row := range rows {
		body.WriteString(latexLine(row))
	}
	caption = `\caption{` + Escaped(LaTeX, caption) + "}"
	tabular := "\\begin{tabular}{" + alignment + "}\n" + head + body.String() + "\\bottomrule\n\\end{tabular}"
	packages := "booktabs"
	var text string
	switch {
	case len(rows) > pageRows:
		packages += ",longtable"
		text = "\\begin{longtable}{" + alignment + "}\n" + caption + "\\\\\n" + head + "\\endfirsthead\n" + head + "\\endhead\n" +
			body.String() + "\\bottomrule\n\\end{longtable}\n"
		if width > lineCharacters {
			text = "{\\scriptsize\\setlength{\\tabcolsep}{3pt}\n" + text + "}\n"
		}
	case width > lineCharacters:
		packages += ",graphicx"
		tabular = "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%\n" + tabular + "}"
		fallthrough
	default:
		text = "\\begin{table}\n\\centering\n" + caption + "\n" + tabular + "\n\\end{table}\n"
	}
	_, err := fmt.Fprintf(w, "%% Needs \\usepackage{%s}\n%s", packages, text)
	return err
}

func latexLine(cells []any) string {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = cellIn(LaTeX, cell)
	}
	return strings.Join(texts, " & ") + " \\\\\n"
}

// cellIn writes a cell in a format for people.
func cellIn(format Format, cell any) string {
	if m, ok := cell.(Marked); ok {
		return m.in(format)
	}
	return Escaped(format, Rounded(cell))
}
