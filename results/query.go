package results

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
)

// A Query is SQL over the warehouse's views. It changes nothing in the warehouse.
type Query struct {
	SQL string
	// Analyser brings up to date the summaries that the query names.
	Analyser Analyser
	// ForFigure allows only one SELECT, and runs it on one thread so that its sums and its order never vary.
	ForFigure bool

	allSummaries bool
	bindOnly     bool
}

// Query runs q and passes its rows to read. An error in the SQL wraps ErrInvalid.
func (w *Warehouse) Query(ctx context.Context, q Query, read func(*Rows) error) error {
	text := q.SQL
	if q.ForFigure {
		text = "SET threads = 1; FROM query(" + literal(text) + ")"
	}
	return w.withViews(ctx, q, func(db *database) error { return db.read(ctx, text, read) })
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
	if err := read(rows); err != nil {
		return err
	}
	return blameQuery(cmp.Or(rows.err, found.Err()))
}

// WriteParquet runs q, a single statement, and writes its rows to a new Parquet file.
func (w *Warehouse) WriteParquet(ctx context.Context, q Query, path string) error {
	return w.withViews(ctx, q, func(db *database) error { return copyToParquet(ctx, db, q.SQL, path) })
}

// WriteArrow runs q, a single statement, and writes its rows to a new file in Arrow's IPC format.
func (w *Warehouse) WriteArrow(ctx context.Context, q Query, path string) error {
	return w.withViews(ctx, q, func(db *database) error {
		parquet := filepath.Join(db.scratch, "result.parquet")
		if err := copyToParquet(ctx, db, q.SQL, parquet); err != nil {
			return err
		}
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := columnar.CopyAsArrow(ctx, file, parquet); err != nil {
			return err
		}
		return file.Close()
	})
}

func copyToParquet(ctx context.Context, db *database, query, path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, fmt.Sprintf("COPY (FROM query(%s)) TO %s (FORMAT parquet)", literal(query), literal(path)))
	return blameQuery(err)
}

// blameQuery marks an error as the query's own unless it comes from files or memory.
func blameQuery(err error) error {
	if err == nil || strings.HasPrefix(err.Error(), "IO Error") || strings.HasPrefix(err.Error(), "Out of Memory") {
		return err
	}
	return invalidError{err}
}
