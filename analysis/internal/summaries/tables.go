package summaries

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// A cell ties a column to the variable that holds its value in one row, so that one list of cells serves both to write and to read.
type cell struct {
	column string
	// variable is a *string, *float64, *int or *bool. A simcore.Value is a boolean or NULL that is written for the views, and not read back.
	variable any
}

// valuesPrefix begins the name of each metric's column in the table of runs.
const valuesPrefix = "metric_"

// Tables returns a summary in the form that the warehouse stores, and that its views read.
func Tables(plan *results.Plan, summary *Summary) results.Derived {
	derived := results.Derived{"steady": runsTable(plan, summary)}
	for name, rows := range layout(plan, summary) {
		// A table needs its columns even if it has no rows, so they are taken from a row of blank values.
		derived[name] = columnsOf(rows.blank)
		for row := range rows.all {
			for i, c := range row {
				appendCell(&derived[name][i], c)
			}
		}
	}
	return derived
}

// FromTables is the inverse of Tables.
func FromTables(plan *results.Plan, derived results.Derived) *Summary {
	count := func(table string) int { return len(derived[table][0].Texts) }
	summary := &Summary{
		Scenarios: make([]Scenario, len(plan.Scenarios)), Verdicts: make([]Verdict, count("claims")),
		Optima: make([]Optimum, count("optima")), Influences: make([]Influence, count("sensitivities")),
	}
	metricColumns := derived["steady"][2:]
	first := 0
	for s, scenario := range plan.Scenarios {
		end := first + len(scenario.Runs)
		for _, column := range metricColumns {
			estimate := Estimate{Mean: math.NaN(), Low: math.NaN(), High: math.NaN(), Values: column.Numbers[first:end:end]}
			summary.Scenarios[s].Estimates = append(summary.Scenarios[s].Estimates, estimate)
		}
		first = end
	}
	for name, rows := range layout(plan, summary) {
		r := 0
		for row := range rows.all {
			for i, c := range row {
				readCell(&derived[name][i], r, c)
			}
			r++
		}
	}
	return summary
}

// rows are those of one table.
type rows struct {
	all   iter.Seq[[]cell]
	blank []cell
}

// layout ties the tables, all but that of the runs, to the variables of a summary.
func layout(plan *results.Plan, summary *Summary) map[string]rows {
	experiment := plan.Experiment
	scenarios := func(yield func([]cell) bool) {
		for s := range summary.Scenarios {
			if !yield(scenarioCells(s, len(plan.Scenarios[s].Runs), &summary.Scenarios[s])) {
				return
			}
		}
	}
	estimates := func(yield func([]cell) bool) {
		for s, scenario := range summary.Scenarios {
			for m, metric := range plan.Metrics {
				if metric.ChecksumOf == "" && !yield(estimateCells(s, metric.Name, &scenario.Estimates[m])) {
					return
				}
			}
		}
	}
	return map[string]rows{
		"scenarios":     {scenarios, scenarioCells(0, 0, &Scenario{})},
		"estimates":     {estimates, estimateCells(0, "", &Estimate{})},
		"claims":        findings(experiment, summary.Verdicts, verdictCells),
		"optima":        findings(experiment, summary.Optima, optimumCells),
		"sensitivities": findings(experiment, summary.Influences, influenceCells),
	}
}

// findings are the rows of a table that views gather from several experiments, so each begins with its experiment's name.
func findings[T any](experiment string, items []T, cells func(*T) []cell) rows {
	row := func(item *T) []cell { return append([]cell{{"experiment", &experiment}}, cells(item)...) }
	return rows{blank: row(new(T)), all: func(yield func([]cell) bool) {
		for i := range items {
			if !yield(row(&items[i])) {
				return
			}
		}
	}}
}

func scenarioCells(index, planned int, s *Scenario) []cell {
	whole := overall(s)
	return []cell{
		{"scenario", &index}, {"n_failed", &s.Failed}, {"n_planned", &planned},
		{"diverges", &s.Diverges}, {"length", &s.Length}, {"stretch", &s.Stretch}, {"advice", &s.Advice},
		{"warmup_end", &whole.Cut.End}, {"settled", whole.Settled()},
	}
}

// overall has the latest cut of a scenario's metrics, and the first of their troubles.
func overall(s *Scenario) (whole Estimate) {
	for _, e := range s.Estimates {
		whole.Cut.End = max(whole.Cut.End, e.Cut.End)
		whole.Tested = whole.Tested || e.Tested
		whole.Trouble = cmp.Or(whole.Trouble, e.Trouble)
	}
	return whole
}

func estimateCells(scenario int, metric string, e *Estimate) []cell {
	return []cell{
		{"metric", &metric}, {"scenario", &scenario},
		{"mean", &e.Mean}, {"ci_low", &e.Low}, {"ci_high", &e.High}, {"n", &e.N}, {"n_missing", &e.Gaps},
		{"warmup_method", &e.Cut.Method}, {"warmup_end", &e.Cut.End}, {"warmup_share", &e.Cut.Share},
		{"tested", &e.Tested}, {"trouble", &e.Trouble}, {"drift", &e.Drift}, {"warmup_note", &e.Note}, {"settled", e.Settled()},
	}
}

func verdictCells(v *Verdict) []cell {
	return []cell{
		{"claim", &v.Claim}, {"reading", &v.Reading}, {"statement", &v.Statement}, {"verdict", &v.Verdict}, {"evidence", &v.Evidence},
	}
}

func optimumCells(o *Optimum) []cell {
	return []cell{
		{"params", &o.Params}, {"metric", &o.Metric}, {"mean", &o.Mean}, {"ci_low", &o.Low}, {"ci_high", &o.High}, {"n", &o.N},
		{"feasible", &o.Feasible}, {"note", &o.Note}, {"scenario", &o.Scenario},
	}
}

func influenceCells(i *Influence) []cell {
	share := func(name string, s *Share) []cell {
		return []cell{{name, &s.Value}, {name + "_low", &s.Low}, {name + "_high", &s.High}}
	}
	return slices.Concat(
		[]cell{{"metric", &i.Metric}, {"parameter", &i.Parameter}, {"n", &i.N}, {"scenario", &i.Scenario}},
		share("first_order", &i.FirstOrder), share("total", &i.Total), share("noise", &i.Noise))
}

// runsTable has each run's mean of each metric over its window.
func runsTable(plan *results.Plan, summary *Summary) []results.Column {
	newColumn := func(name string, kind simcore.Kind) results.Column {
		return results.Column{Name: name, Kind: kind, Numbers: make([]float64, 0, plan.RunCount())}
	}
	table := []results.Column{newColumn("scenario", simcore.KindInt), newColumn("replication", simcore.KindInt)}
	for s, scenario := range plan.Scenarios {
		for r := range scenario.Runs {
			table[0].Numbers = append(table[0].Numbers, float64(s))
			table[1].Numbers = append(table[1].Numbers, float64(r+1))
		}
	}
	for m, metric := range plan.Metrics {
		column := newColumn(valuesPrefix+metric.Name, simcore.KindFloat)
		for _, scenario := range summary.Scenarios {
			column.Numbers = append(column.Numbers, scenario.Estimates[m].Values...)
		}
		table = append(table, column)
	}
	return table
}

func columnsOf(row []cell) []results.Column {
	columns := make([]results.Column, len(row))
	for i, c := range row {
		columns[i] = results.Column{Name: c.column, Kind: valueOf(c).kind}
	}
	return columns
}

type typed struct {
	kind   simcore.Kind
	number float64
	text   string
}

func valueOf(c cell) typed {
	switch v := c.variable.(type) {
	case *string:
		return typed{kind: simcore.KindText, text: *v}
	case *float64:
		return typed{kind: simcore.KindFloat, number: *v}
	case *int:
		return typed{kind: simcore.KindInt, number: float64(*v)}
	case *bool:
		return typed{kind: simcore.KindBool, number: simcore.Bool(*v).Float()}
	case simcore.Value:
		if v.IsSet() {
			return typed{kind: simcore.KindBool, number: v.Float()}
		}
	}
	return typed{kind: simcore.KindBool, number: math.NaN()}
}

func appendCell(column *results.Column, c cell) {
	if value := valueOf(c); value.kind == simcore.KindText {
		column.Texts = append(column.Texts, value.text)
	} else {
		column.Numbers = append(column.Numbers, value.number)
	}
}

func readCell(column *results.Column, row int, c cell) {
	switch v := c.variable.(type) {
	case *string:
		*v = column.Texts[row]
	case *float64:
		*v = column.Numbers[row]
	case *int:
		*v = int(column.Numbers[row])
	case *bool:
		*v = column.Numbers[row] != 0
	}
}
