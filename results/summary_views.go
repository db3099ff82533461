package results

import (
	"context"
	"fmt"
	"strings"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/sqlscope"
)

func (c *catalog) steadyView(ctx context.Context, s *subject) (string, error) {
	parts, err := c.partsOf(s)
	if err != nil {
		return "", err
	}
	c.bulky = true
	err = c.refreshSummary(ctx, s, s.label+steadySuffix)
	return fmt.Sprintf(`SELECT p.run_id, p.replication, p.seed %s %s, s.warmup_end, s.settled %s
		FROM (%s) p JOIN (%s) m USING (run_id) JOIN (%s) s USING (scenario) JOIN (%s) a USING (run_id)
		WHERE a.status = 'ok' ORDER BY p.scenario, p.replication`,
		parts.params, parts.metrics, parts.texts+parts.names, parts.slots, c.scanSummary(s, steadyFile, parts.plan.steadyFields()),
		c.scanSummary(s, scenariosFile, scenarioFields), parts.attempts), err
}

func (c *catalog) summaryView(ctx context.Context, s *subject) (string, error) {
	parts, err := c.partsOf(s)
	if err != nil {
		return "", err
	}
	err = c.refreshSummary(ctx, s, s.label+summarySuffix)
	return fmt.Sprintf(`SELECT %s e.metric, e.mean, e.ci_low, e.ci_high, e.n, s.n_failed, s.n_planned,
			if(e.has_series, e.warmup_method, 'none') AS warmup_method, if(e.has_series, e.warmup_end, 0) AS warmup_end, s.settled,
			if(e.has_series, e.warmup_note, 'no series, so never cut') AS warmup_note %s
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
		optimaView:     c.findings(optimaView, optimaFile, optimumFields[:len(optimumFields)-1], asks(Search)),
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
