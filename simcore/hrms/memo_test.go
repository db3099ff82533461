package hrms

import (
	"maps"
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
)

// Each scenario differs from the first in one thing that the local jobs, a layout or its price depends on.
func TestWhatOtherRunsFoundChangesNoResult(t *testing.T) {
	large := settings{"data_size": simcore.Float(400_000)}
	slowLinks := grid{{128, 0.7, 5, 25, 512}, {128, 0.9, 10, 50, 512}, {128, 1.1, 15, 75, 1024}, {128, 1.3, 20, 100, 1024}}
	unequal := grid{{64, 0.7, 5, 25, 512}, {256, 0.9, 10, 50, 512}, {128, 1.1, 15, 75, 1024}}
	var sweep simcore.Shared
	for _, change := range []settings{
		{}, {"gamma": simcore.Float(1)}, {"beta": simcore.Float(1)}, {"alp": simcore.Bool(false)}, {"cliques": simcore.Text("none")},
		{"ideal_time": simcore.Float(3600)}, {"data_size": simcore.Float(500_000)}, {"disk_bandwidth": simcore.Float(1)},
		{"latency": simcore.Float(0.1)}, {"uplink_latency": simcore.Float(0.1)}, {"sites": simcore.Data(slowLinks)},
		{"synthetic_seed": simcore.Int(7)}, schemeNamed("baseline"), schemeNamed("static"),
		{"local_load": simcore.Float(0.8)}, {"lead_time": simcore.Float(5000)}, {"horizon": simcore.Float(3e6)},
		{"sites": simcore.Data(unequal)},
	} {
		run := func(shared *simcore.Shared, seed uint64) map[string]float64 {
			model, err := Study{}.Prepare(t.Context(), paramsWith(small, large, change), shared)
			if err != nil {
				t.Fatal(err)
			}
			result, err := model.Run(t.Context(), simcore.Replication{Seed: seed})
			if err != nil {
				t.Fatal(err)
			}
			return result.Metrics
		}
		run(&sweep, 2)
		if inSweep, alone := run(&sweep, 1), run(new(simcore.Shared), 1); !maps.Equal(inSweep, alone) {
			t.Errorf("with %v the metrics are %v in a sweep, and %v alone", change, inSweep, alone)
		}
	}
}

func TestAFullMemoMakesRoomForNewValues(t *testing.T) {
	m := sharedMemo[string, int](new(simcore.Shared), "numbers", 10)
	for _, c := range []struct {
		key  string
		size int
		want map[string]int
	}{
		{"a", 4, map[string]int{"a": 4}},
		{"b", 6, map[string]int{"a": 4, "b": 6}},
		{"too large", 11, map[string]int{"a": 4, "b": 6}},
		{"c", 1, map[string]int{"c": 1}},
		{"d", 9, map[string]int{"c": 1, "d": 9}},
	} {
		m.put(c.key, c.size, c.size)
		if !maps.Equal(m.values, c.want) {
			t.Errorf("after %s it has %v, want %v", c.key, m.values, c.want)
		}
	}
}
