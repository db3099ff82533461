package studies

import (
	"slices"
	"strings"
	"testing"

	"github.com/gridsweep/gridsweep/simcore"
)

// undirected lists the metrics of which neither more nor less is better: they describe the input, or have a sign.
var undirected = map[string]string{
	"replay": "job_count dropped_count offered_load user_count " +
		"logged_mean_wait logged_median_wait logged_p95_wait logged_queue_length logged_ranked_wait",
	"ems":      "offered_work job_count",
	"hrms":     "mean_processors work utilization repartitions reschedules",
	"predict":  "job_count dropped_count signed_error requested_accuracy window_count window_error median_window_error",
	"steering": "moves recoveries job_count",
	"memoir":   "peak_demand job_count",
}

func TestEveryMetricHasADecidedDirection(t *testing.T) {
	for _, study := range Builtin() {
		d := study.Describe()
		for _, metric := range d.Metrics {
			isListed := metric.ChecksumOf != "" || slices.Contains(strings.Fields(undirected[d.Name]), metric.Name)
			if isListed != (metric.Better == "") {
				t.Errorf("%s: give %s a Better, or list it in undirected, but not both", d.Name, metric.Name)
			}
		}
	}
}

func TestALengthIsAParameter(t *testing.T) {
	for _, study := range Builtin() {
		d := study.Describe()
		if d.Length != "" && !slices.ContainsFunc(d.Params, func(p simcore.Param) bool { return p.Name == d.Length }) {
			t.Errorf("%s has no parameter %s", d.Name, d.Length)
		}
	}
}
