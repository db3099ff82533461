package figure

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
)

// A column is a query's cells, as text and, if all are numbers or NULL, as numbers.
type column struct {
	name    string
	texts   []string
	numbers []float64
	numeric bool
	// ranks, if there are any, order its levels in place of its numbers.
	ranks []float64
}

// A Table is the result of a query, by column.
type Table []*column

// newTable makes a table with no rows.
func newTable(names []string) (table Table) {
	for _, name := range names {
		table = append(table, &column{name: name, numeric: true})
	}
	return table
}

// add appends a row. A cell is nil, a number, a boolean or text.
func (t Table) add(cells []any) {
	for i, cell := range cells {
		t[i].add(cell)
	}
}

func (c *column) add(cell any) {
	number, text := math.NaN(), ""
	value := reflect.ValueOf(cell)
	switch {
	case cell == nil, value.CanFloat() && math.IsNaN(value.Float()):
	case value.CanInt():
		number, text = float64(value.Int()), fmt.Sprint(cell)
	case value.CanUint():
		number, text = float64(value.Uint()), fmt.Sprint(cell)
	case value.CanFloat():
		number, text = value.Float(), strconv.FormatFloat(value.Float(), 'f', -1, value.Type().Bits())
	default:
		c.numeric = false
		text = fmt.Sprint(cell)
	}
	c.numbers = append(c.numbers, number)
	c.texts = append(c.texts, text)
}

// number is NaN for a column that is not there.
func (c *column) number(row int) float64 {
	if c == nil {
		return math.NaN()
	}
	return c.numbers[row]
}

// levels returns the distinct cells, numbers in order and text as it comes, and each row's place among them.
func (c *column) levels(rows int) (labels []string, places []int) {
	places = make([]int, rows)
	if c == nil {
		return []string{""}, places
	}
	placeOf := map[string]int{}
	var order []int // the first row of each level
	for row, text := range c.texts {
		if _, seen := placeOf[text]; !seen {
			placeOf[text] = 0
			order = append(order, row)
		}
	}
	ranks := c.ranks
	if ranks == nil && c.numeric {
		ranks = c.numbers
	}
	if ranks != nil {
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(ranks[a], ranks[b]) })
	}
	for place, row := range order {
		label := c.texts[row]
		if label == "" {
			label = "NULL"
		} else if c.numeric && strings.Contains(label, ".") {
			label = strconv.FormatFloat(c.numbers[row], 'g', 6, 64)
		}
		placeOf[c.texts[row]] = place
		labels = append(labels, label)
	}
	for row, text := range c.texts {
		places[row] = placeOf[text]
	}
	return labels, places
}

func (c *column) title() string {
	if c == nil {
		return ""
	}
	return design.Titled(strings.TrimSuffix(c.name, "_name"), "", "")
}

// Len is the number of rows.
func (t Table) Len() int { return len(t[0].texts) }

func (t Table) find(name string) *column {
	if i := slices.IndexFunc(t, func(c *column) bool { return strings.EqualFold(c.name, name) }); i >= 0 {
		return t[i]
	}
	return nil
}

func (t Table) rows() [][]string {
	rows := make([][]string, 1+t.Len())
	for _, c := range t {
		rows[0] = append(rows[0], SpreadsheetText(c.name))
		for row, text := range c.texts {
			rows[1+row] = append(rows[1+row], SpreadsheetText(text))
		}
	}
	return rows
}
