package results

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/store"
)

// A catalog is the views of one moment. Their parts are views in the schema "stored".
type catalog struct {
	warehouse   *Warehouse
	workingDir  string
	live        []*store.Manifest
	experiments []*PlanVersion
	// summaries has the folder of a current summary, for the experiments whose summary is asked for.
	summaries map[string]string

	statements []string
	files      []string
	// public has the users' views, quoted where they need it.
	public []string
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

var globEscaper = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]")

// scan selects fields from files. A field that no file has is NULL, and no files make no rows.
func (c *catalog) scan(paths []string, stored, fields []columnar.Field) string {
	columns := make([]string, len(fields))
	for i, f := range fields {
		if columns[i] = quote(f.Name); len(paths) == 0 || !slices.Contains(stored, f) {
			columns[i] = fmt.Sprintf("NULL::%s AS %s", f.Type, quote(f.Name))
		}
	}
	if c.warehouse.assumed != nil && len(paths) > 0 {
		return c.scan(nil, nil, fields)
	}
	if len(paths) == 0 {
		return "SELECT " + strings.Join(columns, ", ") + " WHERE false"
	}
	literals := make([]string, len(paths))
	for i, path := range paths {
		// A relative path could read as a URL or a home folder.
		if !filepath.IsAbs(path) {
			path = filepath.Join(c.workingDir, path)
		}
		c.files = append(c.files, path)
		literals[i] = literal(globEscaper.Replace(path))
	}
	return fmt.Sprintf("SELECT %s FROM read_parquet([%s], union_by_name = true, hive_partitioning = false)",
		strings.Join(columns, ", "), strings.Join(literals, ", "))
}

func (c *catalog) scanBatches(batches []*store.Manifest, table string, fields []columnar.Field) string {
	var paths []string
	var stored []columnar.Field
	for _, batch := range batches {
		if file, ok := batch.Tables[table]; ok {
			paths, stored = append(paths, c.warehouse.store.TablePath(batch.ID, table)), columnar.Union(stored, file.Fields)
		}
	}
	return c.scan(paths, stored, fields)
}

// scanSummary never reads a summary that was not checked to be current.
func (c *catalog) scanSummary(experiment, file string, fields []columnar.Field) string {
	if dir, ok := c.summaries[experiment]; ok {
		return c.scan([]string{filepath.Join(dir, file)}, fields, fields)
	}
	return strings.TrimSuffix(c.scan(nil, nil, fields), "false") +
		"error('a summary is brought up to date only for a query that spells out the name of its view')"
}

func (c *catalog) view(name, format string, args ...any) {
	if c.statements = append(c.statements, "CREATE VIEW "+name+" AS "+fmt.Sprintf(format, args...)); !strings.HasPrefix(name, "stored.") {
		c.public = append(c.public, name)
	}
}

func (c *catalog) build() {
	c.statements = []string{"CREATE SCHEMA stored"}
	attemptFields := runFields
	slots := []string{c.scan(nil, nil, []columnar.Field{field("experiment", columnar.Varchar), slotFields[0], slotFields[2]})}
	claims := []string{c.scan(nil, nil, claimFields)}
	for _, version := range c.experiments {
		plan := version.Plan
		attemptFields = columnar.Union(attemptFields, plan.metricFields())
		c.view(planView(plan), "%s", c.scan([]string{c.warehouse.slotsPath(version)}, plan.fields(), plan.fields()))
		slots = append(slots, fmt.Sprintf("SELECT %s, run_id, replication FROM %s", literal(plan.Experiment), planView(plan)))
		if plan.HasClaims {
			claims = append(claims, c.scanSummary(plan.Experiment, claimsFile, claimFields))
		}
	}
	c.view("stored.attempts", "SELECT * FROM (%s) QUALIFY row_number() OVER (PARTITION BY run_id ORDER BY %s) = 1",
		c.scanBatches(c.live, runsTable, attemptFields), attemptOrder)
	c.view("stored.slots", "%s", strings.Join(slots, " UNION ALL "))
	c.view("stored.shown", "SELECT experiment, run_id, batch_id FROM stored.slots JOIN stored.attempts USING (run_id)")

	c.view("runs", `SELECT experiment, run_id, study, model_version, replication, seed, params, status, error,
		finished_at, wall_seconds, host, architecture, build_revision, input_hashes, attempt_id
		FROM stored.slots JOIN stored.attempts USING (run_id)`)
	c.view("series", `SELECT experiment, run_id, metric, unnest("time") AS "time", unnest("value") AS "value", unnest(weight) AS weight
		FROM (%s) JOIN stored.shown USING (run_id, batch_id)`, c.scanBatches(c.live, seriesTable, seriesFields))
	c.view("claims", "%s", strings.Join(claims, " UNION ALL "))
	records := recordFields(c.live, c.experiments)
	for _, name := range slices.Sorted(maps.Keys(records)) {
		c.recordView(name, records[name])
	}
	for _, version := range c.experiments {
		c.experimentViews(version.Plan)
	}
}

func planView(plan *Plan) string { return "stored." + quote("plan_"+plan.Experiment) }

// recordView shows a record only for the experiments that ask for it, whoever else shares their runs.
func (c *catalog) recordView(name string, fields []columnar.Field) {
	asking := []string{"NULL"}
	for _, version := range c.experiments {
		if slices.ContainsFunc(version.Plan.Records, func(r PlanRecord) bool { return r.Name == name }) {
			asking = append(asking, literal(version.Plan.Experiment))
		}
	}
	c.view(quote(name), `SELECT experiment, run_id, r.* EXCLUDE (run_id, attempt_id, batch_id)
		FROM (%s) r JOIN stored.shown USING (run_id, batch_id) WHERE experiment IN (%s)`,
		c.scanBatches(c.live, name, columnar.Union(keyFields, fields)), strings.Join(asking, ", "))
}

func (c *catalog) experimentViews(plan *Plan) {
	// Each list is empty or starts with a comma.
	var params, metrics strings.Builder
	for _, param := range plan.Params {
		fmt.Fprintf(&params, ", p.%s AS %s", quote(paramPrefix+param.Name), quote(param.Name))
	}
	for _, metric := range plan.Metrics {
		sqlType := columnar.Double
		if metric.Count {
			sqlType = columnar.Bigint
		}
		fmt.Fprintf(&metrics, ", TRY_CAST(m.%s AS %s) AS %s", quote(metricPrefix+metric.Name), sqlType, quote(metric.Name))
	}
	name := plan.Experiment
	scenarios := c.scanSummary(name, scenariosFile, scenarioFields)
	c.view(quote(name), `SELECT p.run_id, p.replication, p.seed %s %s
		FROM %s p JOIN stored.attempts m USING (run_id) WHERE m.status = 'ok' ORDER BY p.scenario, p.replication`,
		&params, &metrics, planView(plan))
	c.view(quote(name+steadySuffix), `SELECT p.run_id, p.replication, p.seed %s %s, s.warmup_end, s.settled
		FROM %s p JOIN (%s) m USING (run_id) JOIN (%s) s USING (scenario) JOIN stored.attempts a USING (run_id)
		WHERE a.status = 'ok' ORDER BY p.scenario, p.replication`,
		&params, &metrics, planView(plan), c.scanSummary(name, steadyFile, plan.steadyFields()), scenarios)
	c.view(quote(name+summarySuffix), `SELECT %s e.metric, e.mean, e.ci_low, e.ci_high, e.n, s.n_failed, s.n_planned,
			if(e.has_series, s.warmup_method, 'none') AS warmup_method, if(e.has_series, s.warmup_end, 0) AS warmup_end, s.settled,
			if(e.has_series, s.warmup_note, 'no series, so never cut') AS warmup_note
		FROM %s p JOIN (%s) e USING (scenario) JOIN (%s) s USING (scenario) WHERE p.replication = 1 ORDER BY p.scenario, e.metric`,
		strings.TrimPrefix(params.String()+",", ","), planView(plan), c.scanSummary(name, estimatesFile, estimateFields), scenarios)
}
