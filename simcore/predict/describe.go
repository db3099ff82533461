package predict

import (
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/param"
	"github.com/gridsweep/gridsweep/simcore/internal/priority"
)

// Describe implements simcore.Study.
func (Study) Describe() simcore.Description {
	return simcore.Description{
		Name:    "predict",
		Doc:     "Predict each job's runtime, and its wait, from the jobs that had ended when it was submitted.",
		Version: "1.1",
		Length:  "jobs",
		Params:  params,
		Metrics: metrics,
		Records: []simcore.Record{predictionRecord, windowRecord, caseRecord},
	}
}

var params = []simcore.Param{
	joblog.TraceParam("A job log, or synthetic for a generated one."),
	joblog.EstimatorParam("gae", "The runtime to expect"),
	param.Choice("queue_estimator", "none", []string{"none", "sum", "replay"},
		"Also predict waits: by the GAE paper's sum of remaining times, or by replaying the queue in order."),
	priority.Param("A wait is predicted from the jobs that outrank the one asked about."),
	param.Integer("jobs", 10_000, 2, 20_000_000, "Jobs to generate for synthetic."),
	{
		Name: "window_history", Kind: simcore.KindInt, Unit: "jobs", Default: simcore.Int(100), Range: simcore.Between(1, 100_000),
		Doc: "A window's estimator knows only this many jobs, the last to end before the window.",
	},
	{
		Name: "window_tests", Kind: simcore.KindInt, Unit: "jobs", Default: simcore.Int(20), Range: simcore.Between(1, 100_000),
		Doc: "Consecutive jobs that a window predicts.",
	},
	{
		Name: "window", Kind: simcore.KindInt, Unset: "none", Range: simcore.Between(1, 20_000_000),
		Doc: "Also repeat the GAE paper's test in windows all along the log, and single out this one, counted from 1.",
	},
	param.Number("window_min_runtime", "s", 0, 0, 1e9, "Windows take only jobs that ran this long, which needs hindsight."),
	param.Switch("window_completed", false, "Windows take only jobs that the log marks as completed, which needs hindsight."),
	param.Number("tolerance", "%", 13.53, 0, 1e6,
		"The signed error, either way, that windows_within allows. The default is the GAE paper's result."),
	joblog.SkipMalformedParam(),
	joblog.ColumnsParam(),
}

var metrics = []simcore.Metric{
	{Name: "job_count", Count: true, Doc: "Jobs scored: all, but under requested only those with a request."},
	{Name: "dropped_count", Count: true, Doc: "Records of the log that cleaning dropped."},
	{
		Name: "accuracy", Better: simcore.Higher, Headline: true, Reference: "requested_accuracy",
		Doc: "Mean of min(predicted, actual) / max(predicted, actual).",
	},
	{Name: "signed_error", Unit: "%", Headline: true, Doc: "Mean of (actual - predicted) / actual, the GAE paper's measure."},
	{Name: "median_absolute_error", Better: simcore.Lower, Unit: "s", Headline: true, Doc: "Median of |actual - predicted|."},
	{Name: "underestimated", Better: simcore.Lower, Unit: "fraction", Doc: "Jobs that outlived their prediction."},
	{Name: "requested_accuracy", Label: "users' requests", Doc: "The accuracy of the requested times, over the jobs that have one."},
	{Name: "window_count", Count: true, Doc: "Whole windows in the log."},
	{Name: "window_error", Unit: "%", Doc: "The signed error in the chosen window; NULL if the log has too few."},
	{Name: "median_window_error", Unit: "%", Doc: "The median over all windows of the signed error."},
	{
		Name: "windows_within", Better: simcore.Higher, Label: "windows within tolerance", Unit: "fraction",
		Doc: "Windows whose signed error is within the tolerance.",
	},
	{
		Name: "wait_accuracy", Better: simcore.Higher,
		Doc: "With a queue estimator: accuracy of the waits, where any under 60 s counts as 60 s.",
	},
	{Name: "mean_absolute_wait_error", Better: simcore.Lower, Unit: "s", Doc: "With a queue estimator: mean of |actual - predicted|."},
}

var (
	jobID     = simcore.Column{Name: "job_id", Kind: simcore.KindInt, Doc: "The log's job number."}
	runtime   = simcore.Column{Name: "runtime", Kind: simcore.KindFloat, Unit: "s"}
	predicted = simcore.Column{Name: "predicted_time", Kind: simcore.KindFloat, Unit: "s"}
)

var predictionRecord = simcore.Record{
	Name: "predictions", Doc: "One row for each job, predicted online.",
	Columns: []simcore.Column{
		jobID, {Name: "submit", Kind: simcore.KindFloat, Unit: "s"}, runtime, predicted,
		{Name: "wait", Kind: simcore.KindFloat, Unit: "s", Doc: "NULL where the log has none."},
		{Name: "predicted_wait", Kind: simcore.KindFloat, Unit: "s", Doc: "NULL with no queue estimator."},
	},
}

var windowRecord = simcore.Record{
	Name: "windows", Doc: "With the parameter window: one row for each window.",
	Columns: []simcore.Column{
		{Name: "window_number", Kind: simcore.KindInt},
		{Name: "first_job_id", Kind: simcore.KindInt},
		{Name: "error", Kind: simcore.KindFloat, Unit: "%", Doc: "The window's mean signed error."},
	},
}

var caseRecord = simcore.Record{
	Name: "window_jobs", Doc: "One row for each test job of the chosen window.",
	Columns: []simcore.Column{{Name: "test_case", Kind: simcore.KindInt, Doc: "Counted from 1."}, jobID, runtime, predicted},
}

// ignored lists the parameters that have no effect on a scenario.
func ignored(given simcore.Params) []simcore.Ignored {
	audit := param.Audit{Declared: params, Given: given}
	_, isFile := given["trace"].File()
	audit.Note(isFile, "trace", "it counts generated jobs, and trace is a log", "jobs")
	audit.NoteLogOnly(isFile)
	audit.Note(!given["window"].IsSet(), "window", "it is for windows, and window is not set",
		"window_history", "window_tests", "window_min_runtime", "window_completed", "tolerance")
	audit.Note(given["queue_estimator"].String() == "none", "queue_estimator", "no wait is predicted", "queue_priorities")
	return audit.Ignored
}
