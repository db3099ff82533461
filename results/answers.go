package results

import (
	"github.com/gridsweep/gridsweep/results/internal/columnar"
)

// A Question is what a plan asks beyond its scenarios' means.
type Question string

// The questions. Each has a view of its answers.
const (
	Search      Question = "search"
	Sensitivity Question = "sensitivity"
)

const (
	optimaView     = "optima"
	influencesView = "sensitivities"

	optimaFile     = "optima.parquet"
	influencesFile = "sensitivities.parquet"
)

var (
	optimumFields = []columnar.Field{
		field("experiment", columnar.Varchar), field("params", columnar.Varchar), field("metric", columnar.Varchar),
		field("mean", columnar.Double), field("ci_low", columnar.Double), field("ci_high", columnar.Double), field("n", columnar.Bigint),
		field("feasible", columnar.Boolean), field("note", columnar.Varchar),
	}
	influenceFields = []columnar.Field{
		field("experiment", columnar.Varchar), field("metric", columnar.Varchar), field("parameter", columnar.Varchar),
		field("first_order", columnar.Double), field("first_order_low", columnar.Double), field("first_order_high", columnar.Double),
		field("total", columnar.Double), field("total_low", columnar.Double), field("total_high", columnar.Double),
		field("noise", columnar.Double), field("noise_low", columnar.Double), field("noise_high", columnar.Double),
		field("n", columnar.Bigint), field("scenario", columnar.Varchar),
	}
)
