package amr

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/workloads/sheet"
)

// minLoad and maxLoad keep sums and ratios of loads far from the ends of floating point.
const minLoad, maxLoad = 1e-30, 1e30

func isLoad(cell string) bool { return sheet.Fold(cell) == "load" }

func namesLoad(cells []string) bool { return slices.ContainsFunc(cells, isLoad) }

func hasLoadColumn(head string) bool {
	_, err := sheet.Read("", strings.NewReader(head), namesLoad)
	return err == nil
}

// readSeries takes each row for one step.
func readSeries(name string, r io.Reader) (*Trace, error) {
	table, err := sheet.Read(name, r, namesLoad)
	if errors.Is(err, sheet.ErrNoHeader) {
		return nil, fmt.Errorf("%s:1: this is neither an AMReX grid log nor a table with a column named load", name)
	} else if err != nil {
		return nil, err
	}
	column := slices.IndexFunc(table.Header, isLoad)
	if namesLoad(table.Header[column+1:]) {
		return nil, fmt.Errorf("%s:%d: two columns are named load", name, table.HeaderLine)
	}
	var notation sheet.Notation
	rows := 0
	err = table.Rows(func(_ int, cells []string) error {
		rows++
		if rows > maxRegrids {
			return fmt.Errorf("more rows than the limit of %d", maxRegrids)
		}
		notation.Observe(cells[column])
		return nil
	})
	if err != nil {
		return nil, err
	}
	trace := &Trace{Format: "load-series"}
	err = table.Rows(func(_ int, cells []string) error {
		if slices.ContainsFunc(cells, sheet.IsTotal) {
			return nil
		}
		load, err := notation.Number(cells[column], table.Separator)
		if err != nil {
			return fmt.Errorf("load: %w", err)
		}
		if load < minLoad || load > maxLoad {
			return fmt.Errorf("a load must be above 0 (from %g to %g), not %v", minLoad, maxLoad, load)
		}
		trace.Regrids = append(trace.Regrids, Regrid{Time: float64(len(trace.Regrids)), Steps: 1, Load: load})
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(trace.Regrids) == 0 {
		return nil, fmt.Errorf("%s:%d: there is no row below the header", name, table.HeaderLine)
	}
	return trace, nil
}
