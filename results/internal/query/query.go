// Package query answers SQL over a warehouse. Each query gets a new in-memory DuckDB.
//
// A query's cost follows its question. Package sqlscope tells which views it reads and which of their rows. A catalog
// then writes only those views, over only the batches that hold the runs in question, and verifies each file first.
// A result that could be large runs under a small limit of memory, spills to disk and comes back in pages.
package query

import (
	"context"
	"database/sql"
	"fmt"
	"strconv"
	"strings"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/gridsweep/gridsweep/results/internal/plans"
	"github.com/gridsweep/gridsweep/results/internal/warehouse"
	"github.com/gridsweep/gridsweep/results/invalid"
)

// A Query is SQL over the warehouse's views. It changes nothing in the warehouse.
type Query struct {
	SQL string
	// Analyse derives the tables of a summary that the query names, unless those of that Version are stored.
	Analyse func(context.Context, *warehouse.Outcomes) (warehouse.Derived, error)
	Version string
	// ForFigure allows only one SELECT, and makes it Repeatable.
	ForFigure bool
	// Repeatable sorts the rows of every view and uses one thread, so that the result's sums and order depend only on
	// the runs, and not on how they lie on disk.
	Repeatable bool

	// everything asks for every view, and bindOnly for views with no rows.
	everything bool
	bindOnly   bool
	// unsaved are plans that count as the current ones of their experiments. Of two with one name, the later counts.
	unsaved []*plans.Plan
}

// Run runs q and passes its rows to read. An error in the SQL wraps invalid.Err.
func Run(ctx context.Context, w *warehouse.Warehouse, q Query, read func(*Rows) error) error {
	return withViews(ctx, w, q, func(db *database) error {
		text := q.SQL
		if q.ForFigure {
			text = oneSelect(text)
		}
		if db.catalog.bulky && db.catalog.scope.OneSelect {
			return db.readInPages(ctx, text, read)
		}
		return db.read(ctx, text, read)
	})
}

// pageRows is how many rows of a large result are in memory at a time.
const pageRows = 1 << 17

// readInPages is read for a result of any size. The driver holds all of a result in memory, outside DuckDB's limit,
// so the result goes into a table, which can spill, and comes back a page at a time.
func (db *database) readInPages(ctx context.Context, query string, read func(*Rows) error) error {
	names, err := db.columnNames(ctx, query)
	if err != nil {
		return blameQuery(err)
	}
	// The table's own names for the columns keep one that the user calls rowid out of the way.
	columns := make([]string, len(names))
	for i := range columns {
		columns[i] = "c" + strconv.Itoa(i)
	}
	err = db.frugally(ctx, fmt.Sprintf(`CREATE TEMP TABLE "the result" (%s) AS %s`, strings.Join(columns, ", "), oneSelect(query)))
	if err != nil {
		return blameQuery(err)
	}
	page := func(first int) (*sql.Rows, error) {
		return db.QueryContext(ctx, fmt.Sprintf(`FROM "the result" WHERE rowid >= %d AND rowid < %d`, first, first+pageRows))
	}
	found, err := page(0)
	if err != nil {
		return err
	}
	rows, err := newRows(found)
	defer rows.close()
	if err != nil {
		return err
	}
	rows.Columns = names
	rows.page = page
	return rows.readBy(read)
}

// columnNames binds one SELECT, and returns the names of its columns as they are, even if two are the same.
func (db *database) columnNames(ctx context.Context, query string) (names []string, err error) {
	connection, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	defer connection.Close()
	err = connection.Raw(func(raw any) error {
		prepared, err := raw.(*duckdb.Conn).PrepareContext(ctx, query)
		if err != nil {
			return err
		}
		defer prepared.Close()
		statement := prepared.(*duckdb.Stmt)
		count, err := statement.ColumnCount()
		for i := 0; i < count && err == nil; i++ {
			names = append(names, "")
			names[i], err = statement.ColumnName(i)
		}
		return err
	})
	return names, err
}

func (db *database) read(ctx context.Context, text string, read func(*Rows) error) error {
	found, err := db.QueryContext(ctx, text)
	if err != nil {
		return blameQuery(err)
	}
	defer found.Close()
	rows, err := newRows(found)
	if err != nil {
		return err
	}
	return rows.readBy(read)
}

// blameQuery marks an error as the query's own unless it comes from files or memory.
func blameQuery(err error) error {
	if err == nil || strings.HasPrefix(err.Error(), "IO Error") || strings.HasPrefix(err.Error(), "Out of Memory") {
		return err
	}
	return invalid.Errorf("%w", err)
}
