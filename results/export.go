package results

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gridsweep/gridsweep/results/internal/store"
)

// Export writes a new DuckDB file that has every view as a table of the same name, and needs no other file.
func (w *Warehouse) Export(ctx context.Context, analyser Analyser, path string) error {
	return w.withViews(ctx, Query{Analyser: analyser, everything: true}, func(db *database) error {
		if damaged := slices.Sorted(maps.Keys(db.catalog.damaged)); len(damaged) > 0 {
			return db.catalog.damaged[damaged[0]]
		}
		dir, err := db.reach(filepath.Dir(path))
		if err != nil {
			return err
		}
		// DuckDB may misread the name that was asked for.
		temporary := filepath.Join(dir, "."+store.NewID()+".duckdb")
		defer os.Remove(temporary)
		defer os.Remove(temporary + ".wal")
		if err := db.exportTo(ctx, temporary); err != nil {
			return err
		}
		return os.Rename(temporary, path)
	})
}

func (db *database) exportTo(ctx context.Context, path string) error {
	// The old storage version opens in whatever DuckDB the reader's Python or R has. No experiment's name has a space.
	_, err := db.ExecContext(ctx, fmt.Sprintf(`ATTACH %s AS "the export" (STORAGE_VERSION 'v1.0.0')`, literal(path)))
	if err != nil {
		return err
	}
	for _, name := range db.catalog.views {
		if err == nil {
			err = db.frugally(ctx, fmt.Sprintf(`CREATE OR REPLACE TABLE "the export".%s AS FROM %[1]s`, quote(name)))
		}
	}
	_, detachErr := db.ExecContext(ctx, `DETACH "the export"`)
	return cmp.Or(err, detachErr)
}
