package table

import (
	"bufio"
	"encoding/csv"
	"fmt"

	"github.com/gridsweep/gridsweep/analysis"
)

type csvLayout struct {
	out    *csv.Writer
	fields []string
}

func newCSV(out *bufio.Writer, columns []string) (*csvLayout, error) {
	c := &csvLayout{out: csv.NewWriter(out), fields: make([]string, len(columns))}
	header := make([]any, len(columns))
	for i, name := range columns {
		header[i] = name
	}
	return c, c.row(header)
}

func (c *csvLayout) row(cells []any) error {
	for i, cell := range cells {
		c.fields[i] = exact(cell)
		if !isNumber(cell) {
			c.fields[i] = analysis.SpreadsheetText(c.fields[i])
		}
	}
	return c.out.Write(c.fields)
}

func (c *csvLayout) end() error {
	c.out.Flush()
	return c.out.Error()
}

// jsonLayout is an array with an object on each line, its keys in the columns' order.
type jsonLayout struct {
	out  *bufio.Writer
	keys [][]byte
	rows int
}

func newJSON(out *bufio.Writer, columns []string) *jsonLayout {
	j := &jsonLayout{out: out}
	used := map[string]bool{}
	for _, name := range columns {
		// A repeated key would hide a column from most readers.
		key := name
		for n := 1; used[key]; n++ {
			key = fmt.Sprintf("%s_%d", name, n)
		}
		used[key] = true
		j.keys = append(j.keys, encodeJSON(key))
	}
	return j
}

func (j *jsonLayout) row(cells []any) error {
	line := []byte(",\n{")
	j.rows++
	if j.rows == 1 {
		line[0] = '['
	}
	for i, cell := range cells {
		if i > 0 {
			line = append(line, ',')
		}
		line = append(line, j.keys[i]...)
		line = append(line, ':')
		line = append(line, encodeJSON(cell)...)
	}
	_, err := j.out.Write(append(line, '}'))
	return err
}

func (j *jsonLayout) end() error {
	closing := "\n]\n"
	if j.rows == 0 {
		closing = "[]\n"
	}
	_, err := j.out.WriteString(closing)
	return err
}
