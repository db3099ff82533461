package replay

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/formula"
	"github.com/gridsweep/gridsweep/simcore/policy"
)

// A Metric is one that a user defines, as docs/reference/metrics.md describes. Plans store it as JSON.
//
// One with no Value is the ready-made metric of that name, or a count of jobs, or else what a policy.Reporter reports.
type Metric struct {
	Name string `json:"name"`
	// Value is a formula of a finished job, and Where a condition that chooses the jobs.
	Value string `json:"value,omitempty"`
	Where string `json:"where,omitempty"`
	// Take makes one number of the values: mean, which is the default, sum, count, min, max, median, stddev, or a percentile such as p95.
	Take string `json:"take,omitempty"`
	// By lists the Groupings for whose members the record breakdown has the metric.
	By     []string          `json:"by,omitempty"`
	Label  string            `json:"label,omitempty"`
	Unit   string            `json:"unit,omitempty"`
	Better simcore.Direction `json:"better,omitempty"`
}

// Blamed is the name that a simcore.ParamError has for a fault in one key of the metric.
func (m Metric) Blamed(key string) string { return "metrics." + m.Name + "." + key }

func (m Metric) isReported() bool { return m.Value == "" }

// isBuiltIn reports whether every run has a metric of that name.
func isBuiltIn(name string) bool {
	return slices.ContainsFunc(builtInMetrics, func(m simcore.Metric) bool { return m.Name == name })
}

var builtInMetrics = metrics()

// complete fills in a ready-made definition, and the defaults.
func (m Metric) complete() Metric {
	if ready, ok := readyMade(m.Name); ok && m.Value+m.Where+m.Take == "" {
		m.Value, m.Where, m.Take = ready.Value, ready.Where, ready.Take
		m.Label = cmp.Or(m.Label, ready.Label)
		m.Unit = cmp.Or(m.Unit, ready.Unit)
		m.Better = cmp.Or(m.Better, ready.Better)
	}
	m.Take = cmp.Or(m.Take, "mean")
	if m.Take == "count" {
		m.Value = cmp.Or(m.Value, "1")
	}
	return m
}

// Check finds the faults that do not depend on a scenario. It returns a simcore.ParamError.
func (m Metric) Check() error {
	_, isReadyMade := readyMade(m.Name)
	whole := m.complete()
	switch {
	case isBuiltIn(m.Name) && m.Value+m.Where+m.Take+m.Label+m.Unit+string(m.Better) != "":
		return simcore.Errorf(m.Blamed("value"), "%s is built in, and takes only the key by; give yours another name", m.Name)
	case isBuiltIn(m.Name) && !isReadyMade:
		return simcore.Errorf(m.Blamed("by"), "%s is no metric of single jobs, so it cannot be broken down", m.Name)
	case whole.isReported() && (m.Where != "" || len(m.By) > 0):
		return simcore.Errorf(m.Blamed("value"), `where and by need a formula, such as value = "wait"`)
	}
	for _, by := range m.By {
		if !slices.Contains(Groupings(), by) {
			return simcore.Errorf(m.Blamed("by"), "%.80q is none of %s", by, strings.Join(Groupings(), ", "))
		}
	}
	if _, err := parseStatistic(whole.Take); err != nil {
		return simcore.Errorf(m.Blamed("take"), "%w", err)
	}
	return nil
}

// declaration describes a metric that is not built in. A ready-made one is of the whole run, and stays out of the headlines.
func (m Metric) declaration() simcore.Metric {
	whole := m.complete()
	isReadyMade := m.Value == "" && m.Take == "" && !whole.isReported()
	declared := simcore.Metric{
		Name: m.Name, Label: whole.Label, Unit: whole.Unit, Better: whole.Better, Doc: whole.definition() + ".",
		Count: whole.Take == "count", Headline: !isReadyMade,
	}
	if whole.Take == "mean" && !whole.isReported() && !isReadyMade {
		declared.Weight = "jobs"
	}
	return declared
}

// definition is all of a complete metric that decides a run's results.
func (m Metric) definition() string {
	text := fmt.Sprintf("The %s of %s", m.Take, cmp.Or(m.Value, "what the policy reports"))
	if m.Where != "" {
		text += " where " + m.Where
	}
	if len(m.By) > 0 {
		text += ", by " + strings.Join(slices.Sorted(slices.Values(m.By)), " and ")
	}
	return text
}

// withOwnMetrics adds to a description the study's Metrics, and their record if any is broken down.
// A formula with a direction is taken for what the study is about, and goes first.
func (st Study) withOwnMetrics(d simcore.Description) simcore.Description {
	var leading []simcore.Metric
	for _, m := range st.Metrics {
		switch {
		case isBuiltIn(m.Name):
		case m.Value != "" && m.Better != "":
			leading = append(leading, m.declaration())
		default:
			d.Metrics = append(d.Metrics, m.declaration())
		}
	}
	d.Metrics = slices.Concat(leading, d.Metrics)
	if slices.ContainsFunc(st.Metrics, func(m Metric) bool { return len(m.By) > 0 }) {
		d.Records = append(d.Records, breakdownRecord())
	}
	return d
}

// An ownMetric is a complete Metric in one scenario.
type ownMetric struct {
	Metric
	// value is nil for a metric that a policy reports, and where is nil for one of all jobs.
	value, where *formula.Formula
	statistic    statistic
	hasSeries    bool
}

// ownMetrics are in order of name.
type ownMetrics []ownMetric

func (st Study) readOwnMetrics(params simcore.Params) (all ownMetrics, err error) {
	for _, m := range st.Metrics {
		if err := m.Check(); err != nil {
			return nil, err
		}
		own := ownMetric{Metric: m.complete(), hasSeries: m.declaration().Weight != ""}
		own.statistic, _ = parseStatistic(own.Take) // Check has tried it.
		if own.isReported() && len(st.Policies) == 0 {
			const form = `it needs a formula, such as value = "wait", since %s is not ready-made and no policy of yours could report it`
			return nil, simcore.Errorf(m.Blamed("value"), form, m.Name)
		}
		if !own.isReported() {
			own.value, err = parseFormula(formula.Measure(quantityNames()), m.Blamed("value"), own.Value, params)
			if err != nil {
				return nil, err
			}
			own.Value = own.value.Canonical()
		}
		if own.Where != "" {
			own.where, err = parseFormula(formula.Filter(quantityNames()), m.Blamed("where"), own.Where, params)
			if err != nil {
				return nil, err
			}
			own.Where = own.where.Canonical()
		}
		all = append(all, own)
	}
	slices.SortFunc(all, func(a, b ownMetric) int { return strings.Compare(a.Name, b.Name) })
	return all, nil
}

// versions are what the definitions add to the runs' ids.
func (all ownMetrics) versions() (versions []string) {
	for _, m := range all {
		version := "metric " + m.Name + ": " + m.definition()
		if m.hasSeries {
			version += ", with a series"
		}
		versions = append(versions, version)
	}
	return versions
}

// mention reports whether any formula has a parameter's name in it.
func (all ownMetrics) mention(param string) bool {
	return slices.ContainsFunc(all, func(m ownMetric) bool {
		return slices.Contains(m.value.Numbers(), param) || slices.Contains(m.where.Numbers(), param)
	})
}

// measureOwn adds the user's metrics to a result, and the record breakdown if the replication asks for it.
func (s *scenario) measureOwn(ctx context.Context, result *simcore.Result, drawn sample, o *outcome, records []string) error {
	if err := s.own.addReported(result.Metrics, o.begun); err != nil || len(s.own) == 0 {
		return err
	}
	jobs := s.newFinishedJobs(drawn, o)
	var rows *simcore.Rows
	if slices.Contains(records, BreakdownRecord) {
		rows = simcore.NewRows(breakdownRecord(), 0)
		result.Records[BreakdownRecord] = rows
	}
	values := make([]float64, len(o.Jobs))
	for _, m := range s.own {
		if m.isReported() {
			continue
		}
		if err := m.compute(ctx, jobs, values); err != nil {
			return err
		}
		if rows != nil {
			m.breakDown(rows, jobs, values)
		}
		if m.hasSeries {
			result.Series[m.Name] = s.seriesOf(o, values)
		}
		if value, ok := m.statistic.of(slices.DeleteFunc(values, math.IsNaN)); ok && !isBuiltIn(m.Name) {
			result.Metrics[m.Name] = value
		}
	}
	return nil
}

// jobsPerBatch keeps a formula's columns in the processor's cache.
const jobsPerBatch = 512

// compute gives each job its value, or NaN if the job is left out.
func (m *ownMetric) compute(ctx context.Context, jobs *finishedJobs, values []float64) error {
	rows := min(jobsPerBatch, len(values))
	value := m.value.NewBatch(rows)
	var where formula.Batch
	if m.where != nil {
		where = m.where.NewBatch(rows)
	}
	for from := 0; from < len(values) && ctx.Err() == nil; from += rows {
		batch := values[from:min(from+rows, len(values))]
		fill := func(v formula.Variable, column []float64) {
			for i := range column {
				column[i] = quantities[v].of(jobs, from+i)
			}
		}
		copy(batch, value.Compute(len(batch), fill))
		if m.where == nil {
			continue
		}
		for i, holds := range where.Compute(len(batch), fill) {
			if holds == 0 {
				batch[i] = math.NaN()
			}
		}
	}
	return ctx.Err()
}

// seriesOf bins the jobs' values by submit time.
func (s *scenario) seriesOf(o *outcome, values []float64) simcore.Series {
	tally := simcore.NewTally(s.start, s.end, s.bins)
	for i, value := range values {
		if !math.IsNaN(value) {
			tally.Observe(o.Jobs[i].Submit, value)
		}
	}
	return tally.Series()
}

// addReported takes the metrics of a run's policies. A grid has several, whose values Take makes one.
func (all ownMetrics) addReported(metrics map[string]float64, begun begunPolicies) error {
	values := make([][]float64, len(all))
	for _, own := range begun {
		reporter, ok := own.(policy.Reporter)
		if !ok {
			continue
		}
		reported := reporter.Metrics()
		for _, name := range slices.Sorted(maps.Keys(reported)) {
			i := slices.IndexFunc(all, func(m ownMetric) bool { return m.Name == name && m.isReported() })
			if i < 0 {
				const form = "the policy %s reported the metric %.80q, which the spec does not declare; add a table [metrics.%.80[2]s] with no value"
				return fmt.Errorf(form, own.Name(), name)
			}
			if !math.IsNaN(reported[name]) {
				values[i] = append(values[i], reported[name])
			}
		}
	}
	for i, m := range all {
		if len(values[i]) == 0 {
			continue
		}
		if value, ok := m.statistic.of(values[i]); ok {
			metrics[m.Name] = value
		}
	}
	return nil
}
