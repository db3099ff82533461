package figure

import (
	"bytes"
	"encoding/csv"
	"math"
	"slices"
	"strconv"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
	"github.com/gridsweep/gridsweep/results"
)

// figureData is the CSV behind a figure: a row for each mark.
type figureData struct {
	plan *results.Plan
	rows [][]string
}

func (f *figureData) start(plan *results.Plan, kind string) {
	numbers := []string{"mean", "ci_low", "ci_high", "reference"}
	switch kind {
	case KindDistribution:
		numbers = []string{"min", "q1", "median", "q3", "max", "reference"}
	case KindCDF:
		numbers = []string{"value", "share"}
	case KindSeries:
		numbers = []string{"time", "value", "weight"}
	}
	header := slices.Concat(design.ParamNames(plan, plan.Swept()), []string{"metric"}, numbers)
	f.plan = plan
	f.rows = [][]string{append(header, "n", "n_failed", "warmup_end", "settled")}
}

func (f *figureData) add(scenario, metric int, summary *summaries.Scenario, numbers ...float64) {
	var row []string
	for _, p := range f.plan.Swept() {
		row = append(row, SpreadsheetText(design.Level(f.plan, scenario, p)))
	}
	row = append(row, SpreadsheetText(f.plan.Metrics[metric].Name))
	warmupEnd := summary.Estimates[metric].Cut.End
	for _, number := range append(numbers, float64(summary.Estimates[metric].N), float64(summary.Failed), warmupEnd) {
		if math.IsNaN(number) {
			row = append(row, "")
		} else {
			row = append(row, strconv.FormatFloat(number, 'f', -1, 64))
		}
	}
	f.rows = append(f.rows, append(row, summary.Estimates[metric].Settled().String()))
}

func csvText(rows [][]string) ([]byte, error) {
	var text bytes.Buffer
	err := csv.NewWriter(&text).WriteAll(rows)
	return text.Bytes(), err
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
