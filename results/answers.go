package results

import (
	"github.com/gridsweep/gridsweep/results/internal/columnar"
	"github.com/gridsweep/gridsweep/simcore"
)

// A Question is what a plan asks beyond its scenarios' means.
type Question string

// The questions. Each has a view of its answers.
const (
	Search      Question = "search"
	Sensitivity Question = "sensitivity"
)

// An Optimum is the winner of a search, as measured on runs that the search never saw.
type Optimum struct {
	Scenario int // the winner's final test, in the plan
	// Params is a JSON object of all its parameters.
	Params, Metric  string
	Mean, Low, High float64
	N               int
	// Feasible says that the means keep every constraint.
	Feasible bool
	Note     string
}

// An Influence is the share of a metric's variance that one parameter causes.
type Influence struct {
	// Scenario names the levels of the other swept parameters, or is empty.
	Scenario, Metric, Parameter string
	// FirstOrder is the parameter's share alone, and Total with its interactions.
	// Noise is the share that remains when all parameters are fixed, and is the same for each of them.
	FirstOrder, Total, Noise Share
	// N counts the base points that had all their values.
	N int
}

// A Share is a part of a variance, with its interval.
type Share struct{ Value, Low, High float64 }

const (
	optimaView     = "optima"
	influencesView = "sensitivities"

	optimaFile     = "optima.parquet"
	influencesFile = "sensitivities.parquet"
)

var (
	// The last field of an optimum is in no view.
	optimumFields = []columnar.Field{
		field("experiment", columnar.Varchar), field("params", columnar.Varchar), field("metric", columnar.Varchar),
		field("mean", columnar.Double), field("ci_low", columnar.Double), field("ci_high", columnar.Double), field("n", columnar.Bigint),
		field("feasible", columnar.Boolean), field("note", columnar.Varchar), field("scenario", columnar.Bigint),
	}
	influenceFields = []columnar.Field{
		field("experiment", columnar.Varchar), field("metric", columnar.Varchar), field("parameter", columnar.Varchar),
		field("first_order", columnar.Double), field("first_order_low", columnar.Double), field("first_order_high", columnar.Double),
		field("total", columnar.Double), field("total_low", columnar.Double), field("total_high", columnar.Double),
		field("noise", columnar.Double), field("noise_low", columnar.Double), field("noise_high", columnar.Double),
		field("n", columnar.Bigint), field("scenario", columnar.Varchar),
	}
)

func (o Optimum) addTo(table columnar.Table, experiment string) {
	addRow(table).texts(experiment, o.Params, o.Metric).numbers(o.Mean, o.Low, o.High, float64(o.N)).
		value(simcore.Bool(o.Feasible)).texts(o.Note).numbers(float64(o.Scenario))
}

func readOptimum(table columnar.Table, row int) Optimum {
	text := func(name string) string { return table.Column(name).Texts[row] }
	number := func(name string) float64 { return table.Column(name).Number(row) }
	return Optimum{
		Scenario: int(number("scenario")), Params: text("params"), Metric: text("metric"),
		Mean: number("mean"), Low: number("ci_low"), High: number("ci_high"), N: int(number("n")),
		Feasible: number("feasible") != 0, Note: text("note"),
	}
}

func (i Influence) addTo(table columnar.Table, experiment string) {
	row := addRow(table).texts(experiment, i.Metric, i.Parameter)
	for _, share := range []Share{i.FirstOrder, i.Total, i.Noise} {
		row.numbers(share.Value, share.Low, share.High)
	}
	row.numbers(float64(i.N)).texts(i.Scenario)
}

func readInfluence(table columnar.Table, row int) Influence {
	text := func(name string) string { return table.Column(name).Texts[row] }
	number := func(name string) float64 { return table.Column(name).Number(row) }
	share := func(name string) Share { return Share{number(name), number(name + "_low"), number(name + "_high")} }
	return Influence{
		Scenario: text("scenario"), Metric: text("metric"), Parameter: text("parameter"),
		FirstOrder: share("first_order"), Total: share("total"), Noise: share("noise"), N: int(number("n")),
	}
}
