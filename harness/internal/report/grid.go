package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/table"
	"github.com/gridsweep/gridsweep/results"
)

// A Paper is a table as a paper prints it.
type Paper struct {
	Name, Caption string
	Columns       []string
	// Rows have text for their labels, and then a table.Marked for each cell.
	Rows [][]any
}

// paperOf rounds and marks a grid's cells, and says in the caption what they are.
func paperOf(plan *results.Plan, g *analysis.Grid) Paper {
	p := Paper{Name: g.Name, Columns: slices.Concat(g.RowTitles, g.Headings), Caption: caption(plan, g)}
	for i, cells := range g.Cells {
		var row []any
		for _, label := range g.Labels[i] {
			row = append(row, label)
		}
		for _, cell := range cells {
			row = append(row, marked(cell, g.Against != ""))
		}
		p.Rows = append(p.Rows, row)
	}
	return p
}

// marked gives a ratio's interval by its ends, since they need not be equally far from it.
func marked(cell *analysis.Cell, isRatio bool) table.Marked {
	if cell == nil || math.IsNaN(cell.Mean) {
		return table.Marked{Text: "–"}
	}
	text, half := plusMinus(cell.Mean, cell.Low, cell.High)
	switch {
	case isRatio && cell.IsBaseline:
	case isRatio && cell.High > cell.Low:
		digits := ratioDigits(cell.Low, cell.High)
		text = fmt.Sprintf("%s [%s, %s]", significant(cell.Mean, digits), significant(cell.Low, digits), significant(cell.High, digits))
	case half != "":
		text += " ± " + half
	}
	return table.Marked{Text: text, Bold: cell.Best, Dagger: cell.Unsettled}
}

// ratioDigits is how many digits tell an interval's ends apart: from two, or three for a narrow one, up to six.
func ratioDigits(low, high float64) int {
	digits := 2
	if high < 1.3*low {
		digits = 3
	}
	for digits < 6 && significant(low, digits) == significant(high, digits) {
		digits++
	}
	return digits
}

// caption says what a grid's cells and marks are.
func caption(plan *results.Plan, g *analysis.Grid) string {
	cells := slices.DeleteFunc(slices.Concat(g.Cells...), func(c *analysis.Cell) bool { return c == nil })
	has := func(test func(*analysis.Cell) bool) bool { return slices.ContainsFunc(cells, test) }
	fewest, most, failed := math.MaxInt, 0, 0
	for _, cell := range cells {
		fewest = min(fewest, cell.N)
		most = max(most, cell.N)
		if cell.N < len(plan.Scenarios[cell.Scenario].Runs) {
			failed++
		}
	}
	count := strings.Join(slices.Compact([]string{fmt.Sprint(fewest), fmt.Sprint(most)}), " to ")
	confidence := percent(analysis.ConfidenceOf(plan))
	var sentences []string
	if g.Title != "" {
		sentences = append(sentences, strings.TrimSuffix(g.Title, ".")+".")
	}
	quantity := capitalised(g.Quantity)
	if g.Against != "" {
		quantity += " as a ratio to " + g.Against
	}
	switch {
	case !has(func(c *analysis.Cell) bool { return c.High > c.Low }):
		sentences = append(sentences, quantity+", with no intervals.")
	case g.Against != "":
		sentences = append(sentences, fmt.Sprintf("%s: ratios of means over %s paired replication(s), with %s intervals.",
			quantity, count, confidence))
	default:
		sentences = append(sentences, fmt.Sprintf("%s: means of %s replication(s) ± half the %s interval.", quantity, count, confidence))
	}
	if has(func(c *analysis.Cell) bool { return c.Best }) {
		end := analysis.Lowest
		if g.Maximise {
			end = analysis.Highest
		}
		sentences = append(sentences, fmt.Sprintf("%s cannot be told from the %s in its %s.", boldWord, end, g.BestIn))
	}
	if has(func(c *analysis.Cell) bool { return c.Unsettled }) {
		sentences = append(sentences, "† never settles, and is taken over its second half.")
	}
	if failed > 0 {
		sentences = append(sentences, fmt.Sprintf("%d cell(s) have runs with no value.", failed))
	}
	return strings.Join(append(sentences, g.Sentences...), " ")
}

// boldWord is how a caption speaks of the best cells. Plain text has a star in place of bold type.
const boldWord = "A bold cell"

// WriteGrid prints a table. Programs get a row for each cell, with every digit.
func WriteGrid(w io.Writer, format table.Format, plan *results.Plan, g *analysis.Grid) error {
	if format.ForPrograms() {
		return writeCells(w, format, plan, g)
	}
	p := paperOf(plan, g)
	if format == table.LaTeX {
		return table.WriteBooktabs(w, p.Caption, p.Columns, p.Rows)
	}
	out := table.NewWriter(w, format, p.Columns...)
	for _, row := range p.Rows {
		out.Row(row...)
	}
	err := out.Close()
	if err != nil {
		return err
	}
	text := table.Escaped(format, p.Caption)
	if format == table.Text {
		text = Folded(strings.Replace(text, boldWord, "*", 1), "")
	}
	_, err = fmt.Fprintf(w, "\n%s\n", text)
	return err
}

func writeCells(w io.Writer, format table.Format, plan *results.Plan, g *analysis.Grid) error {
	var columns []string
	for _, p := range plan.Swept() {
		columns = append(columns, plan.Params[p].Name)
	}
	value := "mean"
	if g.Against != "" {
		value = "ratio"
	}
	columns = append(columns, "row", "column", "metric", value, "ci_low", "ci_high", "n", "best", "unsettled")
	out := table.NewWriter(w, format, columns...)
	for i, cells := range g.Cells {
		for j, cell := range cells {
			if cell == nil {
				continue
			}
			var row []any
			for _, p := range plan.Swept() {
				row = append(row, table.Cell(plan.Scenarios[cell.Scenario].Values[p]))
			}
			row = append(row, strings.Join(g.Labels[i], ", "), g.Headings[j], g.Metric)
			out.Row(append(row, cell.Mean, cell.Low, cell.High, cell.N, cell.Best, cell.Unsettled)...)
		}
	}
	return out.Close()
}
