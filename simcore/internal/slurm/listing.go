package slurm

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/sheet"
)

// readListing reads a table of sacctmgr that has the columns needed. Its records have folded keys, and no empty values.
func readListing(name string, file io.Reader, command string, needed ...string) (rows []record, _ error) {
	table, err := sheet.Read(name, file, func(cells []string) bool {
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
	table.KeepIndents = true
	err = table.Rows(func(line int, cells []string) error {
		r := record{}
		for i, cell := range cells {
			column, text := sheet.Fold(table.Header[i]), strings.TrimSpace(cell)
			if text == "" {
				continue
			}
			r[column] = value{table.Header[i], text, fmt.Sprintf("%s:%d", name, line)}
			if column == "account" {
				// The option tree shows an account's depth by spaces.
				r[indent] = value{text: strings.TrimSuffix(cell, text)}
			}
		}
		rows = append(rows, r)
		return nil
	})
	return rows, err
}

// indent is a key that no column folds to.
const indent = " "
