package figure

import (
	"fmt"
	"slices"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

// Foresee says, from the plan alone, which scenarios a figure of metrics will leave out.
func Foresee(plan *results.Plan, figure Spec) []string {
	d := &drawing{figure: figure, plan: plan}
	scenarios := figure.Where.Pick(plan)
	if len(figure.Baseline) > 0 {
		matches := d.match(design.NewIndex(plan), scenarios)
		scenarios = scenarios[:0]
		for _, match := range matches {
			scenarios = append(scenarios, match.Scenario)
		}
	}
	if len(scenarios) == 0 {
		return []string{"The plan has none of its scenarios."}
	}
	d.arrangement = arrange(plan, figure, scenarios)
	return d.leftOut()
}

// leftOut has a sentence for each reason why scenarios that the figure picks are not in it.
func (d *drawing) leftOut() (sentences []string) {
	if len(d.unmatched) > 0 {
		sentences = append(sentences, fmt.Sprintf("%s left out, such as %s.",
			plural.Phrase(len(d.unmatched), "scenario has no baseline in the plan and is", "scenarios have no baseline in the plan and are"),
			design.Name(d.plan, d.unmatched[0])))
	}
	if d.omitted > 0 {
		sentences = append(sentences, plural.Phrase(d.omitted, "more scenario does", "more scenarios do")+" not fit; choose with where.")
	}
	return sentences
}

// CheckColumns refuses a figure whose query, with these columns, could not be drawn whatever its rows.
func CheckColumns(columns []results.ResultColumn, figure Spec) error {
	var table Table
	for _, c := range columns {
		isText := slices.Contains([]string{"VARCHAR", "BOOLEAN"}, c.Type)
		table = append(table, &column{name: c.Name, numeric: !isText})
	}
	_, err := assignRoles(table, figure)
	return err
}
