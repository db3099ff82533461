package results

import (
	"context"
	"fmt"
	"path/filepath"
)

// Export writes a new DuckDB file that has every view as a table of the same name, and needs no other file.
func (w *Warehouse) Export(ctx context.Context, analyser Analyser, path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	return w.withViews(ctx, Query{Analyser: analyser, allSummaries: true}, func(db *database) error {
		// The old storage version opens in whatever DuckDB the reader's Python or R has. No experiment's name has a space.
		statements := fmt.Sprintf(`ATTACH %s AS "the export" (STORAGE_VERSION 'v1.0.0');`, literal(path))
		for _, name := range db.catalog.public {
			statements += fmt.Sprintf(`CREATE OR REPLACE TABLE "the export".%s AS FROM %[1]s;`, name)
		}
		_, err := db.ExecContext(ctx, statements+`DETACH "the export"`)
		return err
	})
}
