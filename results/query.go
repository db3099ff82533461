package results

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/store"
)

// A Query is SQL over the warehouse's views. It changes nothing in the warehouse.
type Query struct {
	SQL string
	// Analyser brings up to date the summaries that the query names.
	Analyser Analyser
	// ForFigure allows only one SELECT, and runs it on one thread so that its sums and its order never vary.
	ForFigure bool
}

// Query runs q and passes its rows to read. An error in the SQL wraps ErrInvalid.
func (w *Warehouse) Query(ctx context.Context, q Query, read func(*Rows) error) error {
	return w.withViews(ctx, q, func(db *sql.DB, _ string) error {
		text := q.SQL
		if q.ForFigure {
			text = "SET threads = 1; FROM query(" + literal(text) + ")"
		}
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
	})
}

// WriteParquet runs q, a single statement, and writes its rows to a new Parquet file.
func (w *Warehouse) WriteParquet(ctx context.Context, q Query, path string) error {
	return w.withViews(ctx, q, func(db *sql.DB, _ string) error { return copyToParquet(ctx, db, q.SQL, path) })
}

// WriteArrow runs q, a single statement, and writes its rows to a new file in Arrow's IPC format.
func (w *Warehouse) WriteArrow(ctx context.Context, q Query, path string) error {
	return w.withViews(ctx, q, func(db *sql.DB, scratch string) error {
		parquet := filepath.Join(scratch, "result.parquet")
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

func copyToParquet(ctx context.Context, db *sql.DB, query, path string) error {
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

// withViews calls use with a new in-memory database that has the views, and a folder for temporary files.
func (w *Warehouse) withViews(ctx context.Context, q Query, use func(db *sql.DB, scratch string) error) error {
	return w.withListing(func(live []*store.Manifest) error {
		scratch, err := os.MkdirTemp("", "gridsweep-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(scratch)
		c := &catalog{warehouse: w, live: live, summaries: map[string]string{}}
		if c.experiments, err = w.Experiments(); err != nil {
			return err
		}
		if err := c.refreshSummaries(ctx, q, scratch); err != nil {
			return err
		}
		c.build()
		if err = c.withDatabase(ctx, scratch, use); err == nil || ctx.Err() != nil {
			return err
		}
		for _, path := range c.files {
			if _, statErr := os.Stat(path); statErr != nil {
				return statErr
			}
		}
		return err
	})
}

func (c *catalog) withDatabase(ctx context.Context, scratch string, use func(*sql.DB, string) error) error {
	// Extensions that are not linked in would install themselves from the network.
	db, err := sql.Open("duckdb", "?autoinstall_known_extensions=false&autoload_known_extensions=false")
	if err != nil {
		return err
	}
	defer db.Close()
	settings := "SET parquet_metadata_cache = true; SET temp_directory = " + literal(filepath.Join(scratch, "spill")) + ";"
	if _, err := db.ExecContext(ctx, settings+strings.Join(c.statements, ";")); err != nil {
		return fmt.Errorf("open the warehouse: %w", err)
	}
	return use(db, scratch)
}

// refreshSummaries finds a current summary for each experiment whose summary the
// query names. Where none is stored, as during a sweep, it derives one into scratch.
func (c *catalog) refreshSummaries(ctx context.Context, q Query, scratch string) error {
	text := strings.ToLower(q.SQL)
	for _, version := range c.experiments {
		name := version.Plan.Experiment
		named := strings.Contains(text, name+summarySuffix) || strings.Contains(text, name+steadySuffix) ||
			version.Plan.HasClaims && strings.Contains(text, "claims")
		if !named {
			continue
		}
		plan, err := c.warehouse.LoadPlan(version)
		if err != nil {
			return err
		}
		err = c.warehouse.readFrom(c.live, plan, func(outcomes *Outcomes) (err error) {
			if c.summaries[name], err = outcomes.summaryDir(q.Analyser); err != nil || hasSummary(c.summaries[name]) {
				return err
			}
			summary, err := q.Analyser.Analyse(ctx, outcomes)
			if err != nil {
				return err
			}
			c.summaries[name] = filepath.Join(scratch, "derived", name)
			return writeSummary(c.summaries[name], plan, summary)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
