package analysis

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gridsweep/gridsweep/analysis/internal/figure"
	"github.com/gridsweep/gridsweep/results"
)

// Check looks, before anything runs, for what would go wrong in a plan's analysis. A figure whose query cannot
// be drawn is an error that wraps invalid.Err. A figure that will leave scenarios out, and a claim that the plan
// cannot decide, are warnings: a flag may have taken their scenarios away. The plan need not be saved.
func Check(ctx context.Context, warehouse *results.Warehouse, plan *results.Plan) (warnings []string, err error) {
	settings, err := settingsOf(plan)
	if err != nil {
		return nil, err
	}
	if settings.Search != nil {
		// Claims and figures of metrics are about the final tests, which are not planned yet.
		settings.Claims = nil
		settings.Figures = slices.DeleteFunc(settings.Figures, func(f Figure) bool { return f.Query.SQL == "" })
	}
	for _, f := range settings.Figures {
		if f.Query.SQL == "" {
			for _, warning := range figure.Foresee(plan, f) {
				warnings = append(warnings, fmt.Sprintf("figure %s: %s", f.Name, warning))
			}
			continue
		}
		columns, err := warehouse.Bind(ctx, plan, f.Query.For(plan))
		if err == nil && columns != nil {
			err = figure.CheckColumns(columns, f)
		}
		if err != nil {
			return nil, cmp.Or(ctx.Err(), fmt.Errorf("figure %s: %w", f.Name, err))
		}
	}
	for _, claim := range settings.Claims {
		for _, reading := range settings.readings() {
			if obstacle := reading.Apply(claim).Obstacle(plan); obstacle != "" {
				warnings = append(warnings, fmt.Sprintf("claim %s will be inconclusive: %s", claim.Name, obstacle))
				break
			}
		}
	}
	return warnings, nil
}
