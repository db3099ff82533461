package slurm

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/sheet"
	"github.com/gridsweep/gridsweep/workloads/textfile"
)

// unmodelledLimits are columns of sacctmgr that affect scheduling. Those on submission are not:
// a log has only jobs that were accepted.
var unmodelledLimits = []string{"grpwall", "grptresmins", "grptresrunmins", "maxtresmins", "maxtrespernode", "preempt", "usagethres"}

// A listing is a table that sacctmgr wrote.
type listing struct {
	rows []record
	// unmodelled are its columns that affect scheduling, are not modelled and are not empty.
	unmodelled []string
}

// readListing reads a table that has the columns needed. Its records have folded keys.
func readListing(name string, file io.Reader, command string, needed ...string) (*listing, error) {
	text, err := textfile.ReadAll(name, file, maxBytes)
	if err != nil {
		return nil, err
	}
	table, err := sheet.Read(name, strings.NewReader(text), func(cells []string) bool {
		return !slices.ContainsFunc(needed, func(column string) bool {
			return !slices.ContainsFunc(cells, func(cell string) bool { return sheet.Fold(cell) == column })
		})
	})
	if errors.Is(err, sheet.ErrNoHeader) {
		return nil, fmt.Errorf("%s:1: this is not the output of %s, with its header and bars", name, command)
	}
	if err != nil {
		return nil, err
	}
	l := &listing{}
	lines := strings.Split(text, "\n")
	err = table.Rows(func(line int, cells []string) error {
		r := record{}
		for i, cell := range cells {
			column := sheet.Fold(table.Header[i])
			if cell == "" {
				continue
			}
			r[column] = value{table.Header[i], cell, fmt.Sprintf("%s:%d", name, line)}
			if slices.Contains(unmodelledLimits, column) && !slices.Contains(l.unmodelled, table.Header[i]) {
				l.unmodelled = append(l.unmodelled, table.Header[i])
			}
			if column != "account" {
				continue
			}
			// The option tree shows an account's depth by spaces, which the cells have lost.
			raw := strings.Split(lines[line-1], string(table.Separator))
			if i < len(raw) {
				r[indent] = value{text: raw[i][:len(raw[i])-len(strings.TrimLeft(raw[i], " "))]}
			}
		}
		l.rows = append(l.rows, r)
		return nil
	})
	return l, err
}

// indent is a key that no column folds to.
const indent = " "
