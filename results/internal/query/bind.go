package query

import (
	"context"
	"strings"

	"github.com/gridsweep/gridsweep/results/internal/plans"
	"github.com/gridsweep/gridsweep/results/internal/warehouse"
	"github.com/gridsweep/gridsweep/results/invalid"
	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// A ResultColumn is a column of a query's result.
type ResultColumn struct {
	Name string
	// Type is DuckDB's name for it, such as DOUBLE or VARCHAR.
	Type string
}

// missingColumn matches DuckDB's ways of saying that a name is no column.
var missingColumn = lazy.Regexp(`(?i)column .*not found|does not have a column|column .*does not exist`)

// Bind checks a figure's SELECT against the views as they would be if the unsaved plans were current, and returns the
// columns of its result. It runs no query and writes nothing. An error in the SQL wraps invalid.Err.
//
// Where the runs name their own metrics, a column that is unknown now may exist once they have run.
// Bind then returns no columns and no error.
func Bind(ctx context.Context, w *warehouse.Warehouse, unsaved []*plans.Plan, query string) ([]ResultColumn, error) {
	var columns []ResultColumn
	open := false
	err := withViews(ctx, w, Query{SQL: query, bindOnly: true, unsaved: unsaved}, func(db *database) error {
		columns = nil
		for _, s := range db.catalog.subjects {
			open = open || s.version.Plan.OpenMetrics
		}
		return db.read(ctx, "DESCRIBE "+oneSelect(query), func(rows *Rows) error {
			for cells, ok := rows.Next(); ok; cells, ok = rows.Next() {
				name, _ := cells[0].(string)
				sqlType, _ := cells[1].(string)
				columns = append(columns, ResultColumn{name, sqlType})
			}
			return nil
		})
	})
	if err == nil {
		return columns, nil
	}
	if open && missingColumn().MatchString(err.Error()) {
		return nil, nil
	}
	// DuckDB may quote the statement around the query, which the user did not write.
	if cause, _, wrapped := strings.Cut(err.Error(), "\n\nLINE 1: DESCRIBE"); wrapped {
		return nil, invalid.Errorf("%s", cause)
	}
	return columns, err
}
