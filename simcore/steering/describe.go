package steering

import (
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/estimate"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/param"
	"github.com/gridsweep/gridsweep/simcore/internal/priority"
)

// Describe implements simcore.Study.
func (Study) Describe() simcore.Description {
	return simcore.Description{
		Name:    "steering",
		Doc:     "Watch jobs on loaded sites, move them to faster or cheaper ones, and recover them from failures.",
		Version: "1.1",
		Length:  "jobs",
		Params:  params,
		Metrics: metrics,
		Records: []simcore.Record{progressRecord, visitRecord},
	}
}

var workRange = simcore.Between(0.001, 1e7)

var params = []simcore.Param{
	param.Choice("strategy", restart, []string{stay, restart, checkpoint},
		"Leave a job where it is unless the site fails; or move it and start again; or move it with its progress."),
	param.Choice("objective", string(estimate.Fast), []string{string(estimate.Fast), string(estimate.Cheap)},
		"The best site is the one expected to finish first, or to charge least."),
	{
		Name: "workload", Kind: simcore.KindText, Choices: []string{"paper", "trace"}, Unset: "auto",
		Doc: "The paper's one job, put on the first site, or a stream of the trace's jobs. Auto is trace if that is a file.",
	},
	joblog.TraceParam("The log whose jobs the workload trace takes, or synthetic for a generated one."),
	param.Integer("jobs", defaultJobs, 1, 1_000_000, "Consecutive jobs that each replication takes from the trace."),
	param.Number("utilization", "fraction", 0.5, 0.001, 2,
		"The trace's work over what the sites can do at their loads, reached by scaling submit times."),
	joblog.EstimatorParam("gae", "The runtime expected of a trace's job"),
	{
		Name: "work", Kind: simcore.KindFloat, Unit: "s", Default: simcore.Float(283), Range: workRange,
		Doc: "What the paper's job takes on a free CPU.",
	},
	{
		Name: "plan", Kind: simcore.KindData, Unset: "single",
		Doc: `The tasks of the paper's job and where they start, as in [{site = "A"}, {site = "B", work = 500}].`,
	},
	param.Integer("max_tasks", 1, 1, maxTasks, "A trace's job has a task for each of its processors, up to this many."),
	param.Choice("steer", "plan", []string{"plan", "task"}, "Move and recover a job of several tasks as one, or each task on its own."),
	priority.Param("Sites serve the higher first."),
	param.Choice("queue_estimator", "replay", []string{"replay", "sum"},
		"Expect a wait by replaying the site's queue, or by the paper's sum of remaining times."),
	param.Switch("estimate_by_priority", true,
		"Count only the tasks that outrank the one asked about. False counts all that came before it."),
	{
		Name: "sites", Kind: simcore.KindData, Unset: "auto",
		Doc: "A list of tables with name, slots, load, price (per CPU-hour), quota (CPU-hours) and bandwidth. " +
			"Auto is the three sites of docs/papers/gae.md.",
	},
	param.Number("load", "", 2, 0, 1000,
		"The default number of processes that compete for each CPU of the first site."),
	{
		Name: "load_spell", Kind: simcore.KindFloat, Unit: "s", Unset: "steady", Range: simcore.Between(1, 1e9),
		Doc: "The mean time until a site's load is redrawn, exponentially around its usual value.",
	},
	param.Number("bandwidth", "MB/s", 10, 0.001, 1e9, "The default bandwidth into a site."),
	param.Number("input_size", "MB", 260, 0, 1e9, "What a job must fetch at each new site."),
	param.Number("checkpoint_size", "MB", 50, 0, 1e9, "What a job must also fetch to keep its progress."),
	param.Number("poll_interval", "s", 10, 1, 1e7, "The time between the monitor's polls."),
	param.Number("decision_time", "s", 60, 0, 1e9, "How long a job is watched at a site before the optimiser may move it."),
	param.Number("margin", "fraction", 0.1, 0, 1, "How much a move must be expected to save."),
	param.Integer("max_moves", 3, 0, 1000, "How often the optimiser may move one job."),
	{
		Name: "failure_time", Kind: simcore.KindFloat, Unit: "s", Unset: "never", Range: simcore.Between(0, 1e12),
		Doc: "When the first site fails.",
	},
	{
		Name: "failure_interval", Kind: simcore.KindFloat, Unit: "s", Unset: "never", Range: simcore.Between(1, 1e12),
		Doc: "The mean time from a site's repair to its next random failure.",
	},
	param.Number("repair_time", "s", 3600, 1, 1e12, "How long a failed site stays down."),
	param.Number("horizon", "s", 1e7, 1, 1e10, "A run stops this long after the last arrival."),
	joblog.SkipMalformedParam(),
	joblog.ColumnsParam(),
}

var metrics = []simcore.Metric{
	{
		Name: "completion", Better: simcore.Lower, Label: "completion time", Unit: "s", Headline: true,
		Doc: "The mean turnaround of the jobs that finished.",
	},
	{
		Name: "cost", Better: simcore.Lower, Label: "cost per job", Headline: true,
		Doc: "Price times CPU-hours, lost work included, for each job.",
	},
	{Name: "max_completion", Better: simcore.Lower, Unit: "s", Doc: "The longest completion time."},
	{Name: "moves", Label: "moves per job", Headline: true, Doc: "Tasks that the optimiser moved, for each job."},
	{Name: "recoveries", Label: "recoveries per job", Doc: "Tasks submitted again after a site failed or ran out of quota, for each job."},
	{Name: "lost_work", Better: simcore.Lower, Unit: "fraction", Doc: "CPU time that a move or a failure threw away, over all CPU time."},
	{
		Name: "wait_accuracy", Better: simcore.Higher,
		Doc: "With queue_priorities: accuracy of the wait expected when a task was sent; any under 60 s counts as 60 s.",
	},
	{Name: "job_count", Count: true, Doc: "Jobs submitted."},
	{Name: "unfinished_count", Better: simcore.Lower, Count: true, Doc: "Jobs left at the horizon, or for which no site had the quota."},
	{Name: "stopped", Better: simcore.Lower, Count: true, Horizon: true, Doc: "1 if any job was left unfinished."},
}

var (
	jobColumn  = simcore.Column{Name: "job_id", Kind: simcore.KindInt, Doc: "Counted from 1 in the order of arrival."}
	siteColumn = simcore.Column{Name: "site", Kind: simcore.KindText}
	taskColumn = simcore.Column{Name: "task_number", Kind: simcore.KindInt, Doc: "In its job, from 1; NULL in a job of one task."}
)

var progressRecord = simcore.Record{
	Name: "progress", Doc: "A task's progress at each poll that finds it running, and when it starts or stops.",
	Columns: []simcore.Column{
		jobColumn, {Name: "time", Kind: simcore.KindFloat, Unit: "s"}, siteColumn,
		{Name: "percent", Kind: simcore.KindFloat, Unit: "%", Doc: "Of its real work."},
		taskColumn,
	},
}

var visitRecord = simcore.Record{
	Name: "visits", Doc: "One row for each time that a task was sent to a site.",
	Columns: []simcore.Column{
		jobColumn, siteColumn,
		{Name: "sent", Kind: simcore.KindFloat, Unit: "s"},
		{Name: "start", Kind: simcore.KindFloat, Unit: "s", Doc: "NULL if it never ran there."},
		{Name: "finish", Kind: simcore.KindFloat, Unit: "s"},
		{Name: "cpu_time", Kind: simcore.KindFloat, Unit: "s"},
		{Name: "outcome", Kind: simcore.KindText, Doc: "finished, moved, failed, out-of-quota, recalled or unfinished."},
		taskColumn,
		{Name: "predicted_wait", Kind: simcore.KindFloat, Unit: "s", Doc: "In the site's queue; NULL without queue_priorities."},
	},
}

// ignored lists the parameters that have no effect on a scenario.
func ignored(given simcore.Params) []simcore.Ignored {
	audit := param.Audit{Declared: params, Given: given}
	usesTrace := joblog.UsesTrace(given)
	audit.Note(!usesTrace, "workload", `the workload paper is one job; workload = "trace" has many`,
		"trace", "jobs", "utilization", "estimator", "max_tasks", "queue_priorities", "columns", "skip_malformed")
	audit.Note(usesTrace, "workload", "it describes the job of the workload paper; for a trace's jobs see max_tasks", "work", "plan")
	_, isFile := given["trace"].File()
	audit.NoteLogOnly(isFile)
	audit.Note(usesTrace && given["max_tasks"].Int() == 1, "max_tasks", "each job has one task", "steer")
	audit.Note(!usesTrace && !given["plan"].IsSet(), "plan", "the job has one task", "steer")
	audit.Note(!usesTrace || !given["queue_priorities"].IsSet(), "queue_priorities", "all jobs have one priority", "estimate_by_priority")
	strategy := given["strategy"].String()
	audit.Note(strategy == stay, "strategy", "the optimiser moves no job", "decision_time", "margin", "max_moves")
	audit.Note(strategy != checkpoint, "strategy", "it is for the strategy checkpoint", "checkpoint_size")
	audit.Note(!given["failure_time"].IsSet() && !given["failure_interval"].IsSet(), "failure_interval", "no site fails", "repair_time")
	return audit.Ignored
}
