package experiment

import (
	"slices"
	"testing"

	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

func TestProbesReachEveryLevelOfEveryAxis(t *testing.T) {
	const rows, columns = 3, 30
	plan := &results.Plan{Params: []results.PlanParam{{Name: "row", Axis: 1}, {Name: "column", Axis: 2}}}
	for i := range rows * columns {
		values := []simcore.Value{simcore.Int(i / columns), simcore.Int(i % columns)}
		plan.Scenarios = append(plan.Scenarios, results.Scenario{Values: values})
	}
	inRow, inColumn := make([]int, rows), make([]int, columns)
	total := 0
	for i, probes := range probesByScenario(plan, slices.Repeat([]int{100}, rows*columns)) {
		inRow[i/columns] += probes
		inColumn[i%columns] += probes
		total += probes
	}
	if slices.Min(inRow) == 0 || slices.Min(inColumn) == 0 || total > rows+columns {
		t.Errorf("%d probes: %v by row, and %v by column", total, inRow, inColumn)
	}
}
