package window_test

import (
	"math"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/analysis/internal/paired"
	"github.com/gridsweep/gridsweep/analysis/internal/steady"
	"github.com/gridsweep/gridsweep/analysis/internal/synthetic"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
	"github.com/gridsweep/gridsweep/results"
	"github.com/gridsweep/gridsweep/simcore"
)

// noisy is 200 observations, a step of time apart, of unit noise about a shape of the share of the run that has passed.
func noisy(step float64, shape func(share float64) float64) synthetic.Model {
	return func(r simcore.Replication) simcore.Result {
		rng := r.Stream("noise")
		values := make([]float64, 200)
		for i := range values {
			values[i] = shape(float64(i)/200) + rng.NormFloat64()
		}
		return synthetic.List(step, values)
	}
}

func startsHigh(share float64) float64 {
	if share < 0.25 {
		return 50
	}
	return 10
}

func TestEachTroubleIsNamedWithItsAdvice(t *testing.T) {
	keepsItsOwnLevel := func(r simcore.Replication) simcore.Result {
		level := 5 * r.Stream("level").NormFloat64()
		return noisy(1, func(float64) float64 { return level })(r)
	}
	// The faster a run grows the sooner it ends, which bends the mean over runs down.
	endsWhenDone := func(r simcore.Replication) simcore.Result {
		pace := 1 + r.Stream("pace").Float64()
		result := noisy(1, func(share float64) float64 { return 100 * pace * share })(r)
		clear(result.Series[synthetic.Metric].Weight[int(200/pace):])
		return result
	}
	for _, c := range []struct {
		model synthetic.Model
		want  steady.Trouble
	}{
		{noisy(1, startsHigh), ""},
		{noisy(1, func(share float64) float64 { return 10 * share }), steady.Diverging},
		{endsWhenDone, steady.Diverging},
		{noisy(1, func(share float64) float64 { return 20 * max(0, share-0.8) }), steady.LateClimb},
		{noisy(1, func(share float64) float64 { return -40 * max(0, share-0.9) }), steady.LateFall},
		{keepsItsOwnLevel, steady.TooShort},
	} {
		for seed := range 10 {
			got := synthetic.New(seed, 10, synthetic.Scenario{Model: c.model}).Summarise(window.Rule{}).Summary.Scenarios[0].Estimates[0]
			if got.Trouble != string(c.want) || got.Unsettled() != (c.want != "") || !strings.Contains(got.Note, c.want.Advice()) {
				t.Errorf("seed %d: want %q, got %+v", seed, c.want, got)
			}
		}
	}
}

func TestASeriesIsCutOnlyOnItsOwnClockAndANumberNever(t *testing.T) {
	lists := func(r simcore.Replication) simcore.Result {
		result := noisy(1, startsHigh)(r)
		synthetic.AddList(&result, "histogram", 1, []float64{100, 10, 10, 10, 10, 0, 0, 0, 0, 0})
		return result
	}
	number := func(simcore.Replication) simcore.Result { return synthetic.Number(7) }
	source := synthetic.New(1, 5,
		synthetic.Scenario{Levels: map[string]string{"form": "lists"}, Model: lists},
		synthetic.Scenario{Levels: map[string]string{"form": "number"}, Model: number})
	histogram, y := source.Plan().MetricIndex("histogram"), source.Plan().MetricIndex(synthetic.Metric)
	for _, rule := range []window.Rule{{}, {Method: window.Fixed, Time: 50}, {Method: "mser5", Metrics: []string{synthetic.Metric}}} {
		scenarios := source.Summarise(rule).Summary.Scenarios
		if got := scenarios[0].Estimates[histogram].Mean; got != 14 || scenarios[0].Estimates[histogram].Cut.End != 0 {
			t.Errorf("%+v: the histogram's mean is %v", rule, got)
		}
		if got := scenarios[0].Estimates[y].Mean; math.Abs(got-10) > 0.2 || scenarios[0].Estimates[y].Cut.End < 50 {
			t.Errorf("%+v: the series' mean is %v", rule, got)
		}
		if got := scenarios[1].Estimates[y]; got.Mean != 7 || got.N != 5 {
			t.Errorf("%+v: the number became %+v", rule, got)
		}
	}
}

func TestSidesWithDifferentClocksAreComparedOverTheSameShare(t *testing.T) {
	// The quick side's last bin is long before the slow side's cut.
	quick := noisy(1, func(float64) float64 { return 20 })
	e := synthetic.New(1, 10,
		synthetic.Scenario{Levels: map[string]string{"clock": "quick"}, Model: quick},
		synthetic.Scenario{Levels: map[string]string{"clock": "slow"}, Model: noisy(1000, startsHigh)}).Summarise(window.Rule{})
	result, err := paired.Pair(synthetic.Metric, paired.Difference,
		paired.Term{Of: e, Scenarios: []int{0}, Sign: 1}, paired.Term{Of: e, Scenarios: []int{1}, Sign: -1})
	// The noise is common, so it cancels exactly only over the same bins.
	if err != nil || result.N != 10 || result.Share < 0.25 || math.Abs(result.Effect.Mean-10) > 1e-9 {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestManyRunsShowAStartThatIsOnlyOneBatchLong(t *testing.T) {
	dips := noisy(1, func(share float64) float64 {
		if share < 0.025 {
			return -0.15
		}
		return 0
	})
	for seed := range 5 {
		got := synthetic.New(seed, 200, synthetic.Scenario{Model: dips}).Summarise(window.Rule{}).Summary.Scenarios[0].Estimates[0]
		if got.Cut.End < 5 || got.Unsettled() {
			t.Errorf("seed %d: %+v", seed, got)
		}
	}
}

// cutShort is one run that is 1 in each of two metrics of the horizon.
type cutShort struct{ results.Outcome }

func (cutShort) Metric(int) float64 { return 1 }

func (c cutShort) Run(_, _ int) window.Run { return c }

func (cutShort) Plan() *results.Plan {
	return &results.Plan{
		Metrics:   []results.PlanMetric{{Horizon: true}, {Horizon: true}},
		Scenarios: []results.Scenario{{Runs: make([]results.PlannedRun, 1)}},
	}
}

func TestARunStoppedByTwoHorizonsCountsOnce(t *testing.T) {
	if got := window.Stopped(cutShort{}, 0); got != 1 {
		t.Errorf("%d runs are counted", got)
	}
}
