package command

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
)

var rate = simcore.Params{"rate": simcore.Float(2)}

func TestTheLastLineGivesMetrics(t *testing.T) {
	for line, want := range map[string]string{
		`{"Mean Wait": 1.5, "ok": true, "host": "NaN", "lost": -Infinity, "rate": 2, "seed": 9}`: "map[lost:-Inf mean_wait:1.5 ok:1]",
		`{"a": NaN, "b": -nan, "c": Inf, "d": null, "e": "Infinity", "f": [1, NaN, 3]}`:          "map[a:NaN b:NaN c:+Inf f:2]",
		`{"Δt": 1, "δt": 2, "t": 3, "Größe (m²)": 4}`:                                            "map[größe_m²:4 t:3 Δt:1 δt:2]",
		`{"größe": 1, "gro\u0308ße": 2}`:                                                         "would both be the metric größe",
		`{"wait": {"p95": 3}, "names": ["a"], "n": 4}`:                                           "map[n:4 wait_p95:3]",
		`{"q": {"time": [0, 5, 9], "value": [1, null, 4], "weight": [2, 7, 1]}}`:                 "map[q:2]",
		`done`:                 "not a JSON object",
		``:                     "printed nothing",
		`{"a": "text"}`:        "has no number",
		`{"a b": 1, "a-b": 2}`: "would both be the metric a_b",
		`{"rate": 3}`:          "also a parameter",
		`{"replication": 3}`:   "is taken",
		`{"q": {"value": [1, 2], "time": [1, 1]}}`: "rising times",
	} {
		result, err := parseOutput([]byte(line), rate, "9")
		if err == nil && fmt.Sprint(result.Metrics) != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, %v; want %s", line, result.Metrics, err, want)
		}
	}
}

func FuzzParseOutput(f *testing.F) {
	f.Add([]byte(`{"a": [1, NaN], "b": {"c": {"value": [1], "time": [2]}}, "rate": 2}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		result, err := parseOutput(line, rate, "9")
		for name, series := range result.Series {
			_, whole := result.Metrics[name]
			ragged := len(series.Time) != len(series.Value) || len(series.Time) != len(series.Weight)
			if err == nil && (!whole || ragged) {
				t.Fatalf("%s is %+v", name, series)
			}
		}
	})
}

func TestATextIsKeptUnderAnotherNameIfItsOwnIsTaken(t *testing.T) {
	params := simcore.Params{"solver": simcore.Text("auto"), "mode": simcore.Text("fast")}
	line := `{"m": 1, "M": "one", "solver": "cg", "mode": "fast", "seed": "7", "settled": "yes", "2nd": "b", "note": "ok"}`
	result, err := parseOutput([]byte(line), params, "7")
	texts, _ := Detach(&result)
	want := map[string]string{"text_m": "one", "text_solver": "cg", "text_settled": "yes", "text_2nd": "b", "note": "ok"}
	if err != nil || !maps.Equal(texts, want) {
		t.Errorf("the texts are %v, %v", texts, err)
	}
}
