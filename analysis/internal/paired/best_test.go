package paired_test

import (
	"math"
	"testing"

	"github.com/gridsweep/gridsweep/analysis/internal/paired"
	"github.com/gridsweep/gridsweep/analysis/internal/synthetic"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
	"github.com/gridsweep/gridsweep/simcore"
)

func TestAScenarioThatAlwaysLosesIsBeatenHoweverWildly(t *testing.T) {
	scenario := func(name string, extra func(simcore.Replication) float64) synthetic.Scenario {
		return synthetic.Scenario{Levels: map[string]string{"name": name}, Model: func(r simcore.Replication) simcore.Result {
			return synthetic.Number(10 + r.Stream("shared").NormFloat64() + extra(r))
		}}
	}
	e := synthetic.New(1, 10,
		scenario("wild", func(r simcore.Replication) float64 { return math.Exp(5 * r.Stream("wild").NormFloat64()) }),
		scenario("plain", func(simcore.Replication) float64 { return 0 }),
		scenario("twin", func(simcore.Replication) float64 { return 0 })).Summarise(window.Rule{})
	standings, err := paired.Contest{Metric: synthetic.Metric, Risk: 0.05}.Standings(e, []int{0, 1, 2})
	if err != nil {
		t.Fatal(err)
	}
	for _, standing := range standings {
		if standing.Beaten != (standing.Scenario == 0) || standing.Leader != 1 {
			t.Errorf("got %+v", standing)
		}
	}
}
