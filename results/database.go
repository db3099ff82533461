package results

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results/internal/store"
)

// A database is a new in-memory DuckDB that has the views.
type database struct {
	*sql.DB
	catalog *catalog
	scratch string // a folder for temporary files
}

func (w *Warehouse) newCatalog(live []*store.Manifest) (c *catalog, err error) {
	c = &catalog{warehouse: w, live: live, summaries: map[string]string{}}
	if c.workingDir, err = os.Getwd(); err != nil {
		return nil, err
	}
	if c.experiments, err = w.Experiments(); err != nil {
		return nil, err
	}
	if w.assumed != nil {
		c.experiments = slices.DeleteFunc(c.experiments, func(v *PlanVersion) bool { return (*w.assumed)[v.Plan.Experiment] != nil })
		for _, plan := range *w.assumed {
			c.experiments = append(c.experiments, &PlanVersion{Plan: plan})
		}
		return c, nil
	}
	for _, version := range c.experiments {
		if !version.Plan.OpenMetrics {
			continue
		}
		if version.Plan, err = w.LoadPlan(version); err != nil {
			return nil, err
		}
		if version.Plan, err = w.withStoredMetrics(live, version.Plan); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (w *Warehouse) withViews(ctx context.Context, q Query, use func(*database) error) error {
	return w.withListing(func(live []*store.Manifest) error {
		scratch, err := os.MkdirTemp("", "gridsweep-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(scratch)
		c, err := w.newCatalog(live)
		if err != nil {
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

func (c *catalog) withDatabase(ctx context.Context, scratch string, use func(*database) error) error {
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
	return use(&database{db, c, scratch})
}

// refreshSummaries finds a current summary for each experiment whose summary the
// query names. Where none is stored, as during a sweep, it derives one into scratch.
func (c *catalog) refreshSummaries(ctx context.Context, q Query, scratch string) error {
	text := strings.ToLower(q.SQL)
	for _, version := range c.experiments {
		name := version.Plan.Experiment
		named := strings.Contains(text, name+summarySuffix) || strings.Contains(text, name+steadySuffix) ||
			version.Plan.HasClaims && strings.Contains(text, "claims")
		if !named && !q.allSummaries || q.bindOnly {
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
