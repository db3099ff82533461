package table

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/gridsweep/gridsweep/analysis"
)

// escaped is users' text as a format for people shows it.
func escaped(format Format, text string) string {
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
	'µ': `$\mu$`, '²': "$^2$", '³': "$^3$", '°': `$^\circ$`, '’': "'", '‘': "`", '“': "``", '”': "''", '∞': `$\infty$`, 'ο': "$o$",
	'Γ': `$\Gamma$`, 'Δ': `$\Delta$`, 'Θ': `$\Theta$`, 'Λ': `$\Lambda$`, 'Ξ': `$\Xi$`, 'Π': `$\Pi$`, 'Σ': `$\Sigma$`,
	'Φ': `$\Phi$`, 'Ψ': `$\Psi$`, 'Ω': `$\Omega$`,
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
	// columnCharacters is how many fit across one of two columns, and scalableCharacters how many can be
	// read there when scaled down. A wider table spans both columns.
	columnCharacters   = 42
	scalableCharacters = 62
)

// writeBooktabs prints a whole LaTeX table, to be put in a document by \input. Its first line names the packages that it needs.
// One that is too long for a page goes on over several, and one that is too wide is scaled down.
func writeBooktabs(w io.Writer, g analysis.Grid) error {
	columns, rows := g.Columns, g.Rows
	header := make([]any, len(columns))
	alignment, width := "", 0
	for i, name := range columns {
		header[i] = name
		widest, align := len(name), "l"
		for _, row := range rows {
			widest = max(widest, len(Rounded(row[i])))
			if isNumber(row[i]) {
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
	caption := `\caption{` + escaped(LaTeX, g.Caption) + "}"
	if g.Label != "" {
		caption += `\label{` + g.Label + "}"
	}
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
	case width > columnCharacters:
		packages += ",graphicx"
		tabular = "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%\n" + tabular + "}"
		fallthrough
	default:
		environment := "table"
		if width > scalableCharacters {
			environment = "table*"
		}
		text = fmt.Sprintf("\\begin{%s}\n\\centering\n%s\n\\smallskip\n%s\n\\end{%[1]s}\n", environment, caption, tabular)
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
