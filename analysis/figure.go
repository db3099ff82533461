package analysis

import "github.com/gridsweep/gridsweep/analysis/internal/figure"

// A Figure declares a picture of some scenarios, or of the rows of a query.
type Figure = figure.Spec

// A Query is the SQL of a figure, and which of its columns play which part.
type Query = figure.Query

// JobMeasures lists what a figure can show of each row of the record jobs, in place of a metric.
func JobMeasures() []string { return figure.JobMeasures() }

// SpreadsheetText puts an apostrophe before text that a spreadsheet would run as a formula.
func SpreadsheetText(text string) string { return figure.SpreadsheetText(text) }
