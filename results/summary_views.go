package results

import (
	"context"
	"fmt"
	"strings"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/sqlscope"
)

// These are the columns of the derived tables that the views read.
var (
	scenarioFields = []columnar.Field{
		field("scenario", columnar.Bigint), field("n_failed", columnar.Bigint), field("n_planned", columnar.Bigint),
		field("warmup_end", columnar.Double), field("settled", columnar.Boolean), field("diverges", columnar.Boolean),
	}
	estimateFields = []columnar.Field{
		field("metric", columnar.Varchar), field("scenario", columnar.Bigint),
		field("mean", columnar.Double), field("ci_low", columnar.Double), field("ci_high", columnar.Double), field("n", columnar.Bigint),
		field("n_missing", columnar.Bigint), field("warmup_method", columnar.Varchar), field("warmup_end", columnar.Double),
		field("settled", columnar.Boolean), field("warmup_note", columnar.Varchar),
	}
	claimFields = []columnar.Field{
		field("experiment", columnar.Varchar), field("claim", columnar.Varchar), field("reading", columnar.Varchar),
		field("statement", columnar.Varchar), field("verdict", columnar.Varchar), field("evidence", columnar.Varchar),
	}
)

// steadyFields identify a run by its place in the plan, since scenarios may share a run and cut it differently.
func (p *Plan) steadyFields() []columnar.Field {
	return append([]columnar.Field{field("scenario", columnar.Bigint), field("replication", columnar.Bigint)}, p.metricFields()...)
}

func (c *catalog) steadyView(ctx context.Context, s *subject) (string, error) {
	parts, err := c.partsOf(s)
	if err != nil {
		return "", err
	}
	c.bulky = true
	err = c.refreshSummary(ctx, s, s.label+steadySuffix)
	return fmt.Sprintf(`SELECT p.run_id, p.replication, p.seed %s %s, s.warmup_end, s.settled %s
		FROM (%s) p JOIN (%s) m USING (scenario, replication) JOIN (%s) s USING (scenario) JOIN (%s) a USING (run_id)
		WHERE a.status = 'ok' ORDER BY p.scenario, p.replication`,
		parts.params, parts.steady, parts.texts+parts.names, parts.slots, c.scanSummary(s, steadyFile, parts.plan.steadyFields()),
		c.scanSummary(s, scenariosFile, scenarioFields), parts.attempts), err
}

func (c *catalog) summaryView(ctx context.Context, s *subject) (string, error) {
	parts, err := c.partsOf(s)
	if err != nil {
		return "", err
	}
	err = c.refreshSummary(ctx, s, s.label+summarySuffix)
	return fmt.Sprintf(`SELECT %s e.metric, e.mean, e.ci_low, e.ci_high, e.n, s.n_failed, s.n_planned,
			e.warmup_method, e.warmup_end, e.settled, e.warmup_note, s.diverges, e.n_missing %s
		FROM (%s) p JOIN (%s) e USING (scenario) JOIN (%s) s USING (scenario) WHERE p.replication = 1 ORDER BY p.scenario, e.metric`,
		strings.TrimPrefix(parts.params+",", ","), parts.names+parts.plan.metricNameColumn(), parts.slots,
		c.scanSummary(s, estimatesFile, estimateFields), c.scanSummary(s, scenariosFile, scenarioFields)), err
}

// findingViews are the views that gather one file from the summaries of several experiments.
func (c *catalog) findingViews() map[string]definition {
	asks := func(question Question) func(*Plan) bool {
		return func(plan *Plan) bool { return plan.Question == question }
	}
	return map[string]definition{
		"claims":       c.findings("claims", claimsFile, claimFields, func(plan *Plan) bool { return plan.HasClaims }),
		optimaView:     c.findings(optimaView, optimaFile, optimumFields, asks(Search)),
		influencesView: c.findings(influencesView, influencesFile, influenceFields, asks(Sensitivity)),
	}
}

func (c *catalog) findings(view, file string, fields []columnar.Field, has func(*Plan) bool) definition {
	return func(ctx context.Context, filter sqlscope.Filter) (string, error) {
		subjects, err := c.subjectsIn(filter, has)
		if err != nil {
			return "", err
		}
		parts := []string{c.scanNothing(fields)}
		for _, s := range subjects {
			if err := c.refreshSummary(ctx, s, view); err != nil {
				return "", err
			}
			rows := c.scanSummary(s, file, fields)
			parts = append(parts, fmt.Sprintf("SELECT * REPLACE (%s AS experiment) FROM (%s)", literal(s.label), rows))
		}
		return strings.Join(parts, " UNION ALL "), nil
	}
}
