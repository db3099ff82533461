package predict

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/canceltest"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/studytest"
	"github.com/gridsweep/gridsweep/workloads"
)

// foretold is everything that is predicted when one job is submitted.
func foretold(t *rapid.T, records []workloads.Record, estimator joblog.Estimator, job int) []float64 {
	workload, err := (&workloads.Trace{Records: records, Processors: 4}).Clean(workloads.CleanOptions{AllowOverrun: true})
	if err != nil {
		t.Fatal(err)
	}
	h, _ := newHistory(t.Context(), joblog.Log{Workload: workload, Records: records}, estimator)
	runtimes, _ := h.predictOnline(t.Context())
	sums, _ := h.predictWaits(t.Context(), runtimes, queueEstimators["sum"], nil)
	replays, _ := h.predictWaits(t.Context(), runtimes, queueEstimators["replay"], nil)
	all := []float64{runtimes[job], sums[job], replays[job]}
	windows, _ := windowing{history: 3, tests: 2}.predict(t.Context(), h)
	for _, w := range windows {
		if w.first <= job && job < w.first+2 {
			all = append(all, w.predictions[job-w.first])
		}
	}
	return all
}

// Two logs that are the same up to a submission, and differ in all that comes after it, must give the same predictions then.
func TestNoJobsFutureLeaks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seconds := func(low, high int) float64 { return float64(rapid.IntRange(low, high).Draw(t, "seconds")) }
		draw := func(submit float64) workloads.Record {
			return workloads.Record{
				Submit: submit, Wait: seconds(0, 9), Runtime: seconds(1, 20), RequestedTime: 10 * seconds(0, 2), UsedMemory: seconds(1, 9),
				Processors: rapid.Int32Range(1, 2).Draw(t, "size"), User: rapid.Int32Range(0, 2).Draw(t, "user"),
			}
		}
		var log []workloads.Record
		for submit := 0.0; len(log) < 30; submit += seconds(0, 6) {
			log = append(log, draw(submit))
		}
		job := rapid.IntRange(0, len(log)-1).Draw(t, "job")
		now, other := log[job].Submit, slices.Clone(log)
		for i, r := range log {
			switch start := r.Submit + r.Wait; {
			case i > job:
				other[i] = draw(other[i-1].Submit + seconds(0, 6))
			case i == job:
				other[i].Wait, other[i].Runtime, other[i].UsedMemory, other[i].Status = seconds(0, 9), seconds(1, 20), 99, 5
			case start > now:
				other[i].Wait, other[i].Runtime = now-r.Submit+seconds(1, 9), seconds(1, 20)
			case start+r.Runtime > now:
				other[i].Runtime, other[i].UsedMemory = now-start+seconds(1, 20), 99
			}
		}
		for _, estimator := range []joblog.Estimator{"requested", "last-two", "gae", "gae-mean", "best"} {
			if a, b := foretold(t, log, estimator, job), foretold(t, other, estimator, job); !slices.Equal(a, b) {
				t.Fatalf("%s predicts %v in one future and %v in another", estimator, a, b)
			}
		}
		// The bound does see the future, which shows that this test can tell.
		a, b := foretold(t, log, joblog.Exact, job), foretold(t, other, joblog.Exact, job)
		if slices.Equal(a, b) && log[job].Runtime != other[job].Runtime {
			t.Fatal("exact went unnoticed")
		}
	})
}

func TestAJobIsKnownOnceItHasEndedByTheLogsOwnWait(t *testing.T) {
	result := studytest.Run(t, Study{}, simcore.Params{"queue_estimator": simcore.Text("replay"), "trace": studytest.Log(t, `; MaxProcs: 1
1   0 50 100 1 -1 -1 -1 400 -1 1 7 -1 -1 -1 -1 -1 -1
2 149  1 200 1 -1 -1 -1 400 -1 1 7 -1 -1 -1 -1 -1 -1
3 150 -1  50 1 -1 -1 -1 400 -1 1 7 -1 -1 -1 -1 -1 -1
`)})
	for column, want := range map[string][]float64{"predicted_time": {400, 400, 100}, "predicted_wait": {0, 301, 400}} {
		if got := studytest.Numbers(result.Records["predictions"], column); !slices.Equal(got, want) {
			t.Errorf("%s is %v, want %v", column, got, want)
		}
	}
	studytest.Expect(t, result, 1e-12, map[string]float64{
		"accuracy": (0.25 + 0.5 + 0.5) / 3, "signed_error": (-300 - 100 - 100) / 3.0, "median_absolute_error": 200,
		"mean_absolute_wait_error": 175, "window_error": math.NaN(),
	})
}

// Job 1 (queue 2) runs with 90 s left, and jobs 2 (queue 2, 200 s) and 3 (queue 1, 40 s) wait, when jobs 4 and 5 come.
func TestAWaitIsPredictedFromTheJobsThatOutrank(t *testing.T) {
	log := simcore.Params{"estimator": simcore.Text("exact"), "trace": studytest.Log(t, `; MaxProcs: 1
1  0   0 100 1 -1 -1 -1 400 -1 1 7 -1 -1 2 -1 -1 -1
2 10 140 200 1 -1 -1 -1 400 -1 1 7 -1 -1 2 -1 -1 -1
3 10  90  40 1 -1 -1 -1 400 -1 1 7 -1 -1 1 -1 -1 -1
4 10 130  10 1 -1 -1 -1 400 -1 1 7 -1 -1 1 -1 -1 -1
5 10 340  10 1 -1 -1 -1 400 -1 1 7 -1 -1 2 -1 -1 -1
`)}
	ranked := simcore.Data([]int{1})
	for _, c := range []struct {
		estimator  string
		priorities simcore.Value
		want       []float64
	}{
		{"sum", simcore.Value{}, []float64{0, 90, 290, 330, 340}},
		{"sum", ranked, []float64{0, 90, 0, 40, 340}},
		{"replay", ranked, []float64{0, 90, 90, 130, 340}},
	} {
		queueing := simcore.Params{"queue_estimator": simcore.Text(c.estimator), "queue_priorities": c.priorities}
		result := studytest.Run(t, Study{}, log, queueing)
		if got := studytest.Numbers(result.Records["predictions"], "predicted_wait"); !slices.Equal(got, c.want) {
			t.Errorf("%s with priorities %v predicts %v, want %v", c.estimator, c.priorities, got, c.want)
		}
	}
}

// Without the short job 2 and the failed job 3, job 4 is predicted by job 1: (5000 - 4000) / 5000 is 20%.
func TestWindowsCanKeepToLongJobsThatCompleted(t *testing.T) {
	params := simcore.Params{
		"window": simcore.Int(1), "window_history": simcore.Int(1), "window_tests": simcore.Int(1),
		"window_min_runtime": simcore.Float(3600), "window_completed": simcore.Bool(true), "trace": studytest.Log(t, `; MaxProcs: 1
1     0 0 4000 1 -1 -1 -1 -1 -1 1 7 -1 -1 -1 -1 -1 -1
2  5000 0   10 1 -1 -1 -1 -1 -1 1 7 -1 -1 -1 -1 -1 -1
3  6000 0 9000 1 -1 -1 -1 -1 -1 0 7 -1 -1 -1 -1 -1 -1
4 20000 0 5000 1 -1 -1 -1 -1 -1 1 7 -1 -1 -1 -1 -1 -1
`),
	}
	studytest.Expect(t, studytest.Run(t, Study{}, params), 1e-12, map[string]float64{"window_error": 20, "window_count": 1, "job_count": 4})
	none := studytest.Run(t, Study{}, params, simcore.Params{"window_min_runtime": simcore.Float(1e6)})
	studytest.Expect(t, none, 0, map[string]float64{"window_error": math.NaN(), "window_count": 0})
}

func TestACancelledRunStopsWhereverItIs(t *testing.T) {
	const jobs = 300
	params := simcore.Params{"jobs": simcore.Int(jobs), "window": simcore.Int(1), "queue_estimator": simcore.Text("replay")}
	canceltest.StopsAnywhere(t, Study{}, params, 4*jobs)
}

// The references come from a separate implementation; best must beat the fixed weights that it starts from.
func TestAccuracyOnArchiveLogs(t *testing.T) {
	if testing.Short() {
		t.Skip("predicts 260,000 jobs five times")
	}
	for log, references := range map[string]map[string]float64{
		"SDSC-Par-1996-3.1-cln": {"last-two": 0.609, "gae-mean": 0.505, "gae": 0.505, "best": 0.674},
		"KTH-SP2-1996-2":        {"requested": 0.472, "last-two": 0.489, "gae-mean": 0.431, "gae": 0.507, "best": 0.589},
		"CTC-SP2-1996-3.1-cln":  {"requested": 0.388, "last-two": 0.542, "gae-mean": 0.473, "gae": 0.526, "best": 0.609},
		"LANL-CM5-1994-4.1-cln": {"requested": 0.432, "last-two": 0.513, "gae-mean": 0.428, "gae": 0.449, "best": 0.580},
	} {
		trace := studytest.Archive(t, log)
		for estimator, want := range references {
			got := studytest.Run(t, Study{}, simcore.Params{"trace": trace, "estimator": simcore.Text(estimator)}).Metrics["accuracy"]
			if estimator == "best" && !(got > want+0.005) || estimator != "best" && !(math.Abs(got-want) < 0.003) {
				t.Errorf("%s on %s has accuracy %.4f against a reference of %v", estimator, log, got, want)
			}
		}
	}
}

func TestResultsArePinned(t *testing.T) {
	params := simcore.Params{
		"jobs": simcore.Int(1000), "estimator": simcore.Text("best"), "window": simcore.Int(2), "queue_estimator": simcore.Text("replay"),
	}
	want := map[string]float64{"accuracy": 0.53008396, "window_error": -30148.0093, "wait_accuracy": 0.668313231}
	studytest.Expect(t, studytest.Run(t, Study{}, params), 1e-6, want)
	params["estimator"] = simcore.Text("gae")
	studytest.Expect(t, studytest.Run(t, Study{}, params), 1e-6, map[string]float64{"median_window_error": -1494.8352})
}
