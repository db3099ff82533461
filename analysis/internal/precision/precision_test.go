package precision

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/analysis/internal/design"
	"github.com/gridsweep/gridsweep/analysis/internal/synthetic"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
	"github.com/gridsweep/gridsweep/simcore"
)

// ramp climbs from one level to another over some steps, with unit noise. Its runs are 100 steps long at first.
func ramp(load, policy string, from, to, steps float64) synthetic.Scenario {
	atLength := func(length int) synthetic.Model {
		return func(r simcore.Replication) simcore.Result {
			rng := r.Stream("noise" + load + policy)
			values := make([]float64, 200)
			for i := range values {
				values[i] = from + (to-from)*min(1, float64(i*length)/200/steps) + rng.NormFloat64()
			}
			return synthetic.List(1, values)
		}
	}
	return synthetic.Scenario{Levels: map[string]string{"load": load, "policy": policy}, AtLength: atLength, Length: 100}
}

// sweepOf has two policies at each of two loads. All are level but the last.
func sweepOf(last synthetic.Scenario) *synthetic.Experiment {
	source := synthetic.New(1, 10, ramp("1", "a", 10, 10, 1), ramp("1", "b", 10, 10, 1), ramp("2", "a", 10, 10, 1), last)
	source.Plan().Params[0].Kind = simcore.KindFloat
	return source
}

func next(t *testing.T, source window.Source, g Goal) Stage {
	t.Helper()
	summary, err := window.Summarise(t.Context(), source, window.Rule{}, 0.95)
	if err != nil {
		t.Fatal(err)
	}
	g.Metrics, g.Confidence, g.Max = []string{synthetic.Metric}, 0.95, 100
	stage, err := g.Next(window.NewExperiment(source, summary))
	if err != nil {
		t.Fatal(err)
	}
	return stage
}

func limits(length float64) []float64 { return slices.Repeat([]float64{length}, 4) }

func TestRunsAreLengthenedWithThoseTheyAreComparedWith(t *testing.T) {
	source := sweepOf(ramp("2", "b", 0, 20, 150))
	lowLoad := design.Selector{"load": {"1"}}
	for name, c := range map[string]struct {
		goal    Goal
		lengths map[int]float64
		counts  []int
	}{
		"policies at one load":  {Goal{Longest: limits(1e4)}, map[int]float64{2: 400, 3: 400}, []int{20, 20, 10, 10}},
		"up to the lower limit": {Goal{Longest: []float64{1e4, 1e4, 250, 1e4}}, map[int]float64{2: 250, 3: 250}, []int{20, 20, 10, 10}},
		"with their baselines":  {Goal{Longest: limits(300), Baseline: lowLoad}, map[int]float64{0: 300, 1: 300, 2: 300, 3: 300}, []int{10, 10, 10, 10}},
		"at the limit":          {Goal{Longest: limits(100)}, nil, []int{20, 20, 20, 10}},
		"with no length":        {Goal{}, nil, []int{20, 20, 20, 10}},
	} {
		c.goal.Relative = 0.1
		got := next(t, source, c.goal)
		if !maps.Equal(got.Lengths, c.lengths) || !slices.Equal(got.Counts, c.counts) || (got.Unsettled == nil) != (c.lengths != nil) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	got := next(t, source, Goal{Relative: 0.1, Longest: limits(100)}).Unsettled
	if len(got) != 1 || !strings.Contains(got[0], "diverging, at the limit of length = 100") {
		t.Errorf("got %q", got)
	}
}

func TestARaceIsLengthenedWholeButNotForOneThatIsBeaten(t *testing.T) {
	source := sweepOf(ramp("2", "b", 0, 100, 150))
	if got := next(t, source, Goal{Relative: 0.1, Longest: limits(1e4), Racing: true}); len(got.Lengths) != 0 {
		t.Errorf("for the lowest, got %+v", got)
	}
	if got := next(t, source, Goal{Relative: 0.1, Longest: limits(1e4), Racing: true, Highest: true}); len(got.Lengths) != 4 {
		t.Errorf("for the highest, got %+v", got)
	}
}

func TestASmallDriftLengthensRunsOnlyForAFinePrecision(t *testing.T) {
	source := sweepOf(ramp("2", "b", 100, 108, 100))
	source.Replicate(2, 40)
	if got := next(t, source, Goal{Relative: 0.1, Longest: limits(1e4)}); len(got.Lengths) != 0 {
		t.Errorf("±10%% gives %+v", got)
	}
	if got := next(t, source, Goal{Relative: 0.02, Longest: limits(1e4)}); got.Lengths[3] != 400 || got.Counts[2] != 10 {
		t.Errorf("±2%% gives %+v", got)
	}
}

// unfinished is an experiment in which the last run of one scenario is still to come.
type unfinished struct {
	*synthetic.Experiment
	scenario int
}

type toCome struct{ window.Run }

func (toCome) OK() bool { return false }

func (u unfinished) Run(scenario, run int) window.Run {
	if scenario == u.scenario && run == 9 {
		return toCome{u.Experiment.Run(scenario, run)}
	}
	return u.Experiment.Run(scenario, run)
}

func TestAScenarioWaitsForItsPartnersAndNoOthers(t *testing.T) {
	got := next(t, unfinished{sweepOf(ramp("2", "b", 0, 20, 150)), 2}, Goal{Relative: 0.1, Longest: limits(1e4)})
	if len(got.Lengths) != 0 || !slices.Equal(got.Counts, []int{20, 20, 10, 10}) || got.Unsettled != nil {
		t.Errorf("got %+v", got)
	}
}

func TestThePrecisionIsThatOfTheFartherEndOfTheIntervalShown(t *testing.T) {
	source := sweepOf(ramp("2", "b", 100, 108, 100))
	source.Replicate(3, 100)
	got := next(t, source, Goal{Relative: 0.02}).Short
	if len(got) != 1 || !strings.Contains(got[0], "policy = b (±3.") {
		t.Errorf("got %q", got)
	}
}
