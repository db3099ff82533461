package hrms

import (
	"maps"
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
)

// Each scenario differs from the first in one thing that a layout or its price depends on.
func TestPricesThatOtherScenariosFoundChangeNoResult(t *testing.T) {
	large := settings{"data_size": simcore.Float(400_000)}
	slowLinks := grid{{128, 0.7, 5, 25, 512}, {128, 0.9, 10, 50, 512}, {128, 1.1, 15, 75, 1024}, {128, 1.3, 20, 100, 1024}}
	var sweep simcore.Shared
	for _, change := range []settings{
		{}, {"gamma": simcore.Float(1)}, {"beta": simcore.Float(1)}, {"alp": simcore.Bool(false)}, {"cliques": simcore.Text("none")},
		{"ideal_time": simcore.Float(3600)}, {"data_size": simcore.Float(500_000)}, {"disk_bandwidth": simcore.Float(1)},
		{"latency": simcore.Float(0.1)}, {"uplink_latency": simcore.Float(0.1)}, {"sites": simcore.Data(slowLinks)},
		{"synthetic_seed": simcore.Int(7)}, schemeNamed("baseline"), schemeNamed("static"),
	} {
		run := func(shared *simcore.Shared) map[string]float64 {
			model, err := Study{}.Prepare(t.Context(), paramsWith(small, large, change), shared)
			if err != nil {
				t.Fatal(err)
			}
			result, err := model.Run(t.Context(), simcore.Replication{Seed: 1})
			if err != nil {
				t.Fatal(err)
			}
			return result.Metrics
		}
		if inSweep, alone := run(&sweep), run(new(simcore.Shared)); !maps.Equal(inSweep, alone) {
			t.Errorf("with %v the metrics are %v in a sweep, and %v alone", change, inSweep, alone)
		}
	}
}
