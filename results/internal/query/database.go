package query

import (
	"context"
	"fmt"
	"strings"

	"github.com/gridsweep/gridsweep/results/internal/sqlscope"
	"github.com/gridsweep/gridsweep/results/internal/store"
	"github.com/gridsweep/gridsweep/results/internal/warehouse"
)

// A database is an engine that has the views that one query needs.
type database struct {
	*engine
	catalog *catalog
	// tree is the query's syntax tree.
	tree string
}

// withViews calls use with a database for q. If a compaction elsewhere removes a file meanwhile, it starts again.
func withViews(ctx context.Context, w *warehouse.Warehouse, q Query, use func(*database) error) error {
	return w.WithListing(func(live []*store.Manifest) error {
		e, err := openEngine(ctx)
		if err != nil {
			return err
		}
		defer e.close()
		q.Repeatable = q.Repeatable || q.ForFigure
		db := &database{engine: e}
		if err := db.createViews(ctx, w, live, q); err != nil {
			return err
		}
		err = use(db)
		if err == nil || ctx.Err() != nil {
			return err
		}
		return db.catalog.explain(err)
	})
}

func (db *database) createViews(ctx context.Context, w *warehouse.Warehouse, live []*store.Manifest, q Query) (err error) {
	db.tree, err = db.syntaxTree(ctx, q.SQL)
	if err != nil {
		return err
	}
	root, err := db.reach(w.Path())
	if err != nil {
		return err
	}
	db.catalog = &catalog{
		warehouse: w, live: live, query: q, scope: sqlscope.Of(q.SQL, db.tree), root: root, scratch: db.scratch,
		subjects: map[string]*subject{}, verified: map[string]error{}, files: map[string]string{}, damaged: map[string]error{},
	}
	db.catalog.scope.Open = db.catalog.scope.Open || q.everything
	if err := db.catalog.build(ctx); err != nil {
		return err
	}
	if q.Repeatable {
		db.limits.Threads = 1
	}
	settings := fmt.Sprintf("SET parquet_metadata_cache = true; SET enable_external_file_cache = false; SET threads = %d", db.limits.Threads)
	_, err = db.ExecContext(ctx, strings.Join(append([]string{settings}, db.catalog.statements...), ";"))
	if err != nil {
		return db.catalog.explain(fmt.Errorf("open the warehouse: %w", err))
	}
	return nil
}
