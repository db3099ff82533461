package steering

import (
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/estimate"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/workloads"
)

// Describe implements simcore.Study.
func (Study) Describe() simcore.Description {
	return simcore.Description{
		Name:    "steering",
		Doc:     "Watch jobs on loaded sites, move them to faster or cheaper ones, and recover them from failures.",
		Version: "1." + workloads.Version,
		Params:  params,
		Metrics: metrics,
		Records: []simcore.Record{progressRecord, visitRecord},
	}
}

func number(name, unit string, byDefault, low, high float64, doc string) simcore.Param {
	return simcore.Param{Name: name, Kind: simcore.KindFloat, Unit: unit, Default: simcore.Float(byDefault), Range: simcore.Between(low, high), Doc: doc}
}

var params = []simcore.Param{
	{
		Name: "strategy", Kind: simcore.KindText, Choices: []string{stay, restart, checkpoint}, Default: simcore.Text(restart),
		Doc: "Leave a job where it is unless the site fails; or move it and start again; or move it with its progress.",
	},
	{
		Name: "objective", Kind: simcore.KindText, Choices: []string{string(estimate.Fast), string(estimate.Cheap)}, Default: simcore.Text(string(estimate.Fast)),
		Doc: "The best site is the one expected to finish first, or to charge least.",
	},
	{
		Name: "workload", Kind: simcore.KindText, Choices: []string{"paper", "trace"}, Unset: "auto",
		Doc: "The paper's one job, put on the first site, or a stream of the trace's jobs. Auto is trace if that is a file.",
	},
	joblog.TraceParam("The log whose jobs the workload trace takes, or synthetic for a generated one."),
	{
		Name: "jobs", Kind: simcore.KindInt, Default: simcore.Int(defaultJobs), Range: simcore.Between(1, 1_000_000),
		Doc: "Consecutive jobs that each replication takes from the trace.",
	},
	number("utilization", "fraction", 0.5, 0.001, 2, "The trace's work over what the sites can do at their loads, reached by scaling submit times."),
	joblog.EstimatorParam("gae", "The runtime expected of a trace's job"),
	number("work", "s", 283, 0.001, 1e7, "What the paper's job takes on a free CPU."),
	{
		Name: "sites", Kind: simcore.KindData, Unset: "auto",
		Doc: "A list of tables with name, slots, load, price (per CPU-hour), quota (CPU-hours) and bandwidth. Auto is the three sites of docs/gae.md.",
	},
	number("load", "", 2, 0, 1000, "Processes that compete for each CPU of the first site, unless its table says; jobs run at 1 / (1 + load)."),
	{
		Name: "load_spell", Kind: simcore.KindFloat, Unit: "s", Unset: "steady", Range: simcore.Between(1, 1e9),
		Doc: "Each site's load is drawn afresh this often, on average, from an exponential distribution with its usual load as the mean.",
	},
	number("bandwidth", "MB/s", 10, 0.001, 1e9, "Into each site, unless its table says."),
	number("input_size", "MB", 260, 0, 1e9, "What a job must fetch at each new site."),
	number("checkpoint_size", "MB", 50, 0, 1e9, "What a job must also fetch to keep its progress."),
	number("poll_interval", "s", 10, 1, 1e7, "Between the monitor's looks at jobs and sites."),
	number("decision_time", "s", 60, 0, 1e9, "How long a job is watched at a site before the optimiser may move it."),
	number("margin", "fraction", 0.1, 0, 1, "How much a move must be expected to save."),
	{
		Name: "max_moves", Kind: simcore.KindInt, Default: simcore.Int(3), Range: simcore.Between(0, 1000),
		Doc: "How often the optimiser may move one job.",
	},
	{
		Name: "failure_time", Kind: simcore.KindFloat, Unit: "s", Unset: "never", Range: simcore.Between(0, 1e12),
		Doc: "When the first site fails.",
	},
	{
		Name: "failure_interval", Kind: simcore.KindFloat, Unit: "s", Unset: "never", Range: simcore.Between(1, 1e12),
		Doc: "The mean time from a site's repair to its next random failure.",
	},
	number("repair_time", "s", 3600, 1, 1e12, "How long a failed site stays down."),
	number("horizon", "s", 1e7, 1, 1e10, "A run stops this long after the last arrival."),
	joblog.SkipMalformedParam(),
}

var metrics = []simcore.Metric{
	{Name: "completion", Label: "completion time", Unit: "s", Headline: true, Doc: "Mean of finish less submit time, over the jobs that finished."},
	{Name: "cost", Label: "cost per job", Headline: true, Doc: "Price times CPU-hours, lost work included, for each job."},
	{Name: "max_completion", Unit: "s", Doc: "The longest completion time."},
	{Name: "moves", Label: "moves per job", Headline: true, Doc: "Moves by the optimiser, for each job."},
	{Name: "recoveries", Label: "recoveries per job", Doc: "Resubmissions after a site failed or ran out of quota, for each job."},
	{Name: "lost_work", Unit: "fraction", Doc: "CPU time that a move or a failure threw away, over all CPU time."},
	{Name: "job_count", Count: true, Doc: "Jobs submitted."},
	{Name: "unfinished_count", Count: true, Doc: "Jobs left at the horizon, or for which no site had the quota."},
	{Name: "stopped", Count: true, Horizon: true, Doc: "1 if any job was left unfinished."},
}

var (
	jobColumn  = simcore.Column{Name: "job_id", Kind: simcore.KindInt, Doc: "Counted from 1 in the order of arrival."}
	siteColumn = simcore.Column{Name: "site", Kind: simcore.KindText}
)

var progressRecord = simcore.Record{
	Name: "progress", Doc: "A job's progress at each poll that finds it running, and when it starts or stops.",
	Columns: []simcore.Column{
		jobColumn, {Name: "time", Kind: simcore.KindFloat, Unit: "s"}, siteColumn,
		{Name: "percent", Kind: simcore.KindFloat, Unit: "%", Doc: "Of its real work."},
	},
}

var visitRecord = simcore.Record{
	Name: "visits", Doc: "One row for each time that a job was sent to a site.",
	Columns: []simcore.Column{
		jobColumn, siteColumn,
		{Name: "sent", Kind: simcore.KindFloat, Unit: "s"},
		{Name: "start", Kind: simcore.KindFloat, Unit: "s", Doc: "NULL if it never ran there."},
		{Name: "finish", Kind: simcore.KindFloat, Unit: "s"},
		{Name: "cpu_time", Kind: simcore.KindFloat, Unit: "s"},
		{Name: "outcome", Kind: simcore.KindText, Doc: "finished, moved, failed, out-of-quota or unfinished."},
	},
}
