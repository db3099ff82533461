package table_test

import (
	"math"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/analysis"
	"github.com/gridsweep/gridsweep/harness/internal/table"
)

func TestNaNInfinityAndNullDifferInEveryFormat(t *testing.T) {
	for _, format := range table.Formats() {
		seen := map[string]any{}
		for _, cell := range []any{math.NaN(), math.Inf(1), math.Inf(-1), nil, 0.0} {
			var text strings.Builder
			out := table.NewWriter(&text, table.Format(format), "id", "value")
			out.DataRow([]any{1, cell})
			if err := out.Close(); err != nil {
				t.Fatal(err)
			}
			if other, ok := seen[text.String()]; ok {
				t.Errorf("%s writes %v as it does %v:\n%s", format, cell, other, &text)
			}
			seen[text.String()] = cell
		}
	}
}

func TestAPapersTableKeepsItsMarksAndEscapesUsersText(t *testing.T) {
	grid := analysis.Grid{
		Columns: []string{"policy", "wait"}, Caption: "A bold cell is 5% better.",
		Rows: [][]any{{"=a|b_c", analysis.Cell{Text: "1 ± 2", Bold: true}}, {"d", analysis.Cell{Text: "30", Dagger: true}}},
	}
	for format, wanted := range map[table.Format][]string{
		table.Text:     {"=a|b_c  1 ± 2*\n", "d          30†\n", "* is 5% better."},
		table.Markdown: {`| =a\|b_c | **1 ± 2** |`, "30† |"},
		table.LaTeX:    {`=a\textbar{}b\_c & {\bfseries\boldmath 1 $\pm$ 2} \\`, `30$^\dagger$`, `\caption{A bold cell is 5\% better.}`},
	} {
		var text strings.Builder
		if err := table.WriteGrid(&text, format, grid); err != nil {
			t.Fatal(err)
		}
		for _, want := range wanted {
			if !strings.Contains(text.String(), want) {
				t.Errorf("%s lacks %q:\n%s", format, want, &text)
			}
		}
	}
}
