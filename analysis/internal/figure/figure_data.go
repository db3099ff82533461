package figure

import (
	"math"
	"slices"
	"strconv"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
)

// header names the columns of the figure's CSV file.
func (d *drawing) header() []string {
	numbers := []string{"mean", "ci_low", "ci_high", "reference"}
	switch d.kind {
	case KindDistribution:
		numbers = []string{"min", "q1", "median", "q3", "max", "reference"}
	case KindCDF:
		numbers = []string{"value", "share"}
	case KindSeries:
		numbers = []string{"time", "value", "weight"}
	}
	params := design.ParamNames(d.plan, d.plan.Swept())
	return slices.Concat(params, []string{"metric"}, numbers, []string{"n", "n_failed", "warmup_end", "settled"})
}

// addRow adds a mark's numbers to the figure's CSV file.
func (d *drawing) addRow(scenario, metric int, numbers ...float64) {
	summary := &d.summary.Scenarios[scenario]
	var row []string
	for _, p := range d.plan.Swept() {
		row = append(row, SpreadsheetText(design.Level(d.plan, scenario, p)))
	}
	row = append(row, SpreadsheetText(d.plan.Metrics[metric].Name))
	warmupEnd := summary.Estimates[metric].Cut.End
	for _, number := range append(numbers, float64(summary.Estimates[metric].N), float64(summary.Failed), warmupEnd) {
		if math.IsNaN(number) {
			row = append(row, "")
		} else {
			row = append(row, strconv.FormatFloat(number, 'f', -1, 64))
		}
	}
	d.rows = append(d.rows, append(row, summary.Estimates[metric].Settled().String()))
}

// SpreadsheetText puts an apostrophe before text that a spreadsheet would run as a formula.
func SpreadsheetText(text string) string {
	if text == "" || !slices.Contains([]byte("=+-@\t\r"), text[0]) {
		return text
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		return text
	}
	return "'" + text
}
