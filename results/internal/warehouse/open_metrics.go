package warehouse

import (
	"maps"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/results/internal/plans"
	"github.com/gridsweep/gridsweep/results/internal/schema"
	"github.com/gridsweep/gridsweep/results/internal/store"
)

// WithStoredMetrics completes a plan whose runs name their own metrics. Those that it does not declare follow in order of name.
func (w *Warehouse) WithStoredMetrics(live []*store.Manifest, plan *plans.Plan) (*plans.Plan, error) {
	if !plan.OpenMetrics {
		return plan, nil
	}
	var names []string
	live = Holding(live, plan.Study, store.NewRunSet(plans.RunIDs(plan)))
	for _, batch := range live {
		for _, f := range batch.Tables[schema.RunsTable].Fields {
			if name, ok := strings.CutPrefix(f.Name, schema.MetricPrefix); ok && plan.MetricIndex(name) < 0 {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	wide := *plan
	wide.OpenMetrics = false
	wide.Metrics = slices.Clone(plan.Metrics)
	for _, name := range slices.Compact(names) {
		wide.Metrics = append(wide.Metrics, plans.PlanMetric{Name: name})
	}
	// Other experiments' commands share the batches, so only what this plan's runs have counts.
	present := map[string]bool{}
	err := w.ReadFrom(live, &wide, func(outcomes *Outcomes) error {
		for s := range wide.Scenarios {
			if err := outcomes.noteMetrics(s, present); err != nil {
				return err
			}
		}
		texts, err := outcomes.storedTexts()
		wide.Texts = texts
		return err
	})
	wide.Metrics = slices.DeleteFunc(wide.Metrics, func(m plans.PlanMetric) bool { return !present[m.Name] && plan.MetricIndex(m.Name) < 0 })
	// A name that some runs give a number stays a metric.
	wide.Texts = slices.DeleteFunc(wide.Texts, func(name string) bool { return wide.MetricIndex(name) >= 0 || wide.ParamIndex(name) >= 0 })
	return &wide, err
}

// storedTexts names, in order, the texts that any of the shown attempts has.
func (o *Outcomes) storedTexts() ([]string, error) {
	rows := map[*store.Manifest][]int{}
	for _, attempt := range o.attempts {
		if attempt.ok() {
			rows[attempt.batch.manifest] = append(rows[attempt.batch.manifest], attempt.row)
		}
	}
	present := map[string]bool{}
	for batch, shown := range rows {
		var unseen []string
		for _, f := range batch.Tables[schema.RunsTable].Fields {
			if name, ok := strings.CutPrefix(f.Name, schema.TextPrefix); ok && !present[name] {
				unseen = append(unseen, f.Name)
			}
		}
		if unseen == nil {
			continue
		}
		table, err := o.warehouse.Store.ReadTable(batch, schema.RunsTable, unseen...)
		if err != nil {
			return nil, err
		}
		for _, column := range table {
			if slices.ContainsFunc(shown, func(row int) bool { return column.Texts[row] != "" }) {
				present[strings.TrimPrefix(column.Name, schema.TextPrefix)] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(present)), nil
}

// noteMetrics marks the metrics that a scenario's runs have, and gives a weight to those with a series in its first finished run.
func (o *Outcomes) noteMetrics(scenario int, present map[string]bool) error {
	first := true
	for r := range o.plan.Scenarios[scenario].Runs {
		run := o.Run(scenario, r)
		for m, metric := range o.plan.Metrics {
			if !columnar.IsNull(run.cell(m)) {
				present[metric.Name] = true
			}
		}
		if !first || !run.OK() {
			continue
		}
		first = false
		all, err := run.Series()
		if err != nil {
			return err
		}
		for m, series := range all {
			if len(series.Time) > 0 {
				o.plan.Metrics[m].Weight = "observations"
			}
		}
	}
	return nil
}
