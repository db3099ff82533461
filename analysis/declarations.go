package analysis

import (
	"github.com/gridsweep/gridsweep/analysis/internal/claims"
	"github.com/gridsweep/gridsweep/analysis/internal/figure"
	"github.com/gridsweep/gridsweep/analysis/internal/paired"
	"github.com/gridsweep/gridsweep/analysis/internal/report"
)

// What a spec declares. The packages below this one describe the fields.
type (
	// A Claim is a statement that the results can bear out or refute.
	Claim = claims.Claim
	// A Test is one of a claim's bounds on a measure.
	Test = claims.Test
	// A Reading judges every claim again, with some metrics and levels replaced.
	Reading = claims.Reading
	// A Measure is what a comparison estimates: "value", "difference", "ratio" (that of the two means), or GeometricRatio.
	Measure = paired.Measure
	// A Figure is a picture of some scenarios, or of the rows of its Query.
	Figure = figure.Spec
	// A Query is the SQL of a figure, and which of its columns play which part.
	Query = figure.Query
	// A Table is one metric with some parameters down its side and others across its top.
	Table = report.Table
)

// GeometricRatio is the geometric mean of each replication's ratio, which the key and the flag geometric ask for.
const GeometricRatio = paired.GeometricRatio

// JobMeasures lists what a figure can show of each row of the record jobs, in place of a metric.
func JobMeasures() []string { return figure.JobMeasures() }
