package paired_test

import (
	"math"
	"strconv"
	"testing"

	"github.com/gridsweep/gridsweep/analysis/internal/paired"
	"github.com/gridsweep/gridsweep/analysis/internal/synthetic"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
	"github.com/gridsweep/gridsweep/results"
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

// countingSource counts the looks at the plan, of which each paired test takes a few.
type countingSource struct {
	window.Source
	looks int
}

func (c *countingSource) Plan() *results.Plan {
	c.looks++
	return c.Source.Plan()
}

func TestAContestOfEqualsIsLinearAndStillFindsALoser(t *testing.T) {
	work := func(size int) int {
		scenarios := make([]synthetic.Scenario, size)
		field := make([]int, size)
		for s := range size {
			field[s] = s
			scenarios[s].Levels = map[string]string{"name": strconv.Itoa(s)}
			scenarios[s].Model = func(r simcore.Replication) simcore.Result {
				value := r.Stream("shared").NormFloat64()
				if s == 0 {
					value++
				}
				return synthetic.Number(value)
			}
		}
		e := synthetic.New(1, 4, scenarios...).Summarise(window.Rule{})
		source := &countingSource{Source: e.Source}
		e.Source = source
		standings, err := paired.Contest{Metric: synthetic.Metric, Risk: 0.05}.Standings(e, field)
		if err != nil {
			t.Fatal(err)
		}
		for _, standing := range standings {
			if standing.Beaten != (standing.Scenario == 0) {
				t.Fatalf("among %d, got %+v", size, standing)
			}
		}
		return source.looks
	}
	if few, many := work(200), work(2000); many > 12*few {
		t.Errorf("200 scenarios took %d looks, and 2,000 took %d", few, many)
	}
}
