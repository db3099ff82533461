package window_test

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/analysis/internal/summaries"
	"github.com/gridsweep/gridsweep/analysis/internal/synthetic"
	"github.com/gridsweep/gridsweep/analysis/internal/window"
	"github.com/gridsweep/gridsweep/simcore"
)

// overloaded has a queue that grows, beside a cost that drifts by little and three plain numbers.
func overloaded() *synthetic.Experiment {
	model := func(r simcore.Replication) simcore.Result {
		result := noisy(1, func(share float64) float64 { return 100 * share })(r)
		synthetic.AddList(&result, "cost", 1, noisy(1, func(share float64) float64 { return 100 + 8*share })(r).Series[synthetic.Metric].Value)
		result.Metrics["longest"] = r.Stream("longest").Float64()
		result.Metrics["jobs"] = float64(r.Seed % 7)
		result.Metrics["nodes"] = 64
		return result
	}
	source := synthetic.New(1, 10, synthetic.Scenario{Length: 2000, AtLength: func(int) synthetic.Model { return model }})
	source.Plan().Metrics[source.Plan().MetricIndex("jobs")].Count = true
	return source
}

func TestEachMetricHasItsOwnVerdictBesideAGrowingQueue(t *testing.T) {
	source := overloaded()
	for _, rule := range []window.Rule{{}, {Metrics: []string{"cost"}}} {
		got := source.Summarise(rule).Summary.Scenarios[0]
		if !got.Diverges || got.Advice != "try length = 8000" {
			t.Errorf("%+v: the scenario diverges: %t, with the advice %q", rule, got.Diverges, got.Advice)
		}
		for name, want := range map[string]string{synthetic.Metric: "false", "cost": "true", "longest": "false", "nodes": "true", "jobs": ""} {
			e := got.Estimates[source.Plan().MetricIndex(name)]
			if e.Settled().String() != want || e.Unsettled() != strings.Contains(e.Note, got.Advice) {
				t.Errorf("%+v: %s is settled: %q, with the note %q", rule, name, e.Settled(), e.Note)
			}
		}
		// The second half has a mean of 106, and at the same pace the cost is 110 half a window after its end.
		cost := got.Estimates[source.Plan().MetricIndex("cost")]
		if math.Abs(cost.Low-106) > 0.3 || math.Abs(cost.High-110) > 0.5 || !strings.Contains(cost.Note, "drift of +1.") {
			t.Errorf("%+v: the cost is %+v", rule, cost)
		}
	}
}

func TestMissingAndInfiniteValuesAreNeverAveragedAway(t *testing.T) {
	spoilt := func(r simcore.Replication) simcore.Result {
		result := noisy(1, startsHigh)(r)
		early := noisy(1, startsHigh)(r).Series[synthetic.Metric].Value
		number := float64(uint32(r.Seed))
		result.Metrics["gaps"], result.Metrics["infinite"] = number, number
		if number <= 2 {
			result.Metrics["gaps"], result.Metrics["infinite"], early[0] = math.NaN(), math.Inf(1), math.Inf(1)
		}
		synthetic.AddList(&result, "early", 1, early)
		return result
	}
	source := synthetic.New(1, 5, synthetic.Scenario{Model: spoilt})
	estimates := source.Summarise(window.Rule{}).Summary.Scenarios[0].Estimates
	if got := estimates[source.Plan().MetricIndex("gaps")]; got.Mean != 4 || got.N != 3 || got.Gaps != 2 {
		t.Errorf("two NaN of five give %+v", got)
	}
	for _, name := range []string{"infinite", "early"} {
		got := estimates[source.Plan().MetricIndex(name)]
		if !math.IsInf(got.Mean, 1) || got.N != 5 || !math.IsNaN(got.Low) || !math.IsNaN(got.High) || !strings.Contains(got.Note, "infinite") {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestASummaryComesBackWholeFromItsTables(t *testing.T) {
	source := overloaded()
	want := source.Summarise(window.Rule{}).Summary
	want.Verdicts = []summaries.Verdict{{Claim: "1", Reading: "plain", Statement: "It is lower.", Verdict: "holds", Evidence: "0.5"}}
	want.Optima = []summaries.Optimum{{Params: "{}", Metric: "cost", Mean: 2, Low: 1, High: 3, N: 4, Feasible: true, Note: "note"}}
	want.Influences = []summaries.Influence{{Metric: "cost", Parameter: "load", Total: summaries.Share{Value: 0.5, High: 1}, N: 8}}
	if got := summaries.FromTables(source.Plan(), summaries.Tables(source.Plan(), want)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
