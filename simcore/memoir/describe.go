package memoir

import (
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/admission"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/workloads"
)

// Describe implements simcore.Study.
func (Study) Describe() simcore.Description {
	return simcore.Description{
		Name:    "memoir",
		Doc:     "Admit a batch of jobs to hosts that page when memory runs out, by load or by the jobs' past memory use.",
		Version: "1." + workloads.Version,
		Params:  params,
		Metrics: metrics,
		Records: []simcore.Record{pagingRecord, admissionRecord},
	}
}

var params = []simcore.Param{
	{
		Name: "admission", Kind: simcore.KindText, Default: simcore.Text(string(admission.ByProfile)),
		Choices: []string{string(admission.ByLoadAverage), string(admission.ByPaper), string(admission.ByProfile)},
		Doc:     "Fill the slots; or follow Memoir's algorithm; or admit a job if the predicted memory fits for its whole life.",
	},
	{
		Name: "workload", Kind: simcore.KindText, Choices: []string{"paper", "mixed", "trace"}, Unset: "auto",
		Doc: "Equal jobs; jobs of many sizes and shapes; or the trace's. Auto is trace if that is a file, else paper.",
	},
	joblog.TraceParam("The log whose jobs the workload trace takes, or synthetic for a generated one."),
	{
		Name: "jobs", Kind: simcore.KindInt, Unset: "auto", Range: simcore.Between(1, 10_000),
		Doc: "Jobs in the batch, all submitted at once. Auto is 3 for paper, else 24.",
	},
	{
		Name: "job_memory", Kind: simcore.KindFloat, Unit: "MB", Default: simcore.Float(600), Range: simcore.Between(0.001, 1e9),
		Doc: "The peak of the paper's jobs, and of the largest in other workloads.",
	},
	{
		Name: "job_time", Kind: simcore.KindFloat, Unit: "s", Default: simcore.Float(1200), Range: simcore.Between(1, 1e7),
		Doc: "The CPU time of the paper's jobs, and the mean of mixed ones.",
	},
	{
		Name: "ramp", Kind: simcore.KindFloat, Unit: "s", Default: simcore.Float(120), Range: simcore.Between(0, 1e7),
		Doc: "The CPU time in which a job grows from a twentieth of its peak to all of it. Mixed jobs draw their own.",
	},
	{
		Name: "noise", Kind: simcore.KindFloat, Default: simcore.Float(0), Range: simcore.Between(0, 1),
		Doc: "Deviation of the log of a job's memory, and of its time, from its history. A trace brings its own.",
	},
	{
		Name: "new_jobs", Kind: simcore.KindFloat, Unit: "fraction", Default: simcore.Float(0), Range: simcore.Between(0, 1),
		Doc: "The chance that a job has no history.",
	},
	{Name: "hosts", Kind: simcore.KindInt, Default: simcore.Int(1), Range: simcore.Between(1, 1000), Doc: "Equal hosts, offered each job in turn."},
	{Name: "cores", Kind: simcore.KindInt, Default: simcore.Int(2), Range: simcore.Between(1, 10_000), Doc: "Of each host, shared equally."},
	{Name: "slots", Kind: simcore.KindInt, Default: simcore.Int(3), Range: simcore.Between(1, 10_000), Doc: "The most jobs on a host, under every rule."},
	{Name: "memory", Kind: simcore.KindFloat, Unit: "MB", Default: simcore.Float(811), Range: simcore.Between(1, 1e9), Doc: "What jobs can use of each host."},
	{
		Name: "swap", Kind: simcore.KindFloat, Unit: "MB", Default: simcore.Float(1984), Range: simcore.Between(0, 1e9),
		Doc: "Of each host. When it is full too, the largest job is killed.",
	},
	{
		Name: "paging_penalty", Kind: simcore.KindFloat, Default: simcore.Float(20), Range: simcore.Between(0, 1000),
		Doc: "k: when demand exceeds memory, speed is divided by 1 + k (1 - memory / demand).",
	},
	{
		Name: "paging_rate", Kind: simcore.KindFloat, Unit: "pages/s", Default: simcore.Float(6400), Range: simcore.Between(0, 1e9),
		Doc: "Pages swapped in or out in each second that a host loses to paging.",
	},
	{
		Name: "poll_interval", Kind: simcore.KindFloat, Unit: "s", Default: simcore.Float(180), Range: simcore.Between(1, 1e7),
		Doc: "Between passes over the queue, under every rule.",
	},
	{
		Name: "margin", Kind: simcore.KindFloat, Unit: "fraction", Default: simcore.Float(0.2), Range: simcore.Between(0, 10),
		Doc: "For profile: by how much a job may be larger, slower or faster than its history.",
	},
	{
		Name: "overtakes", Kind: simcore.KindInt, Default: simcore.Int(4), Range: simcore.Between(0, 10_000),
		Doc: "For profile: how many later jobs may start ahead of a waiting one.",
	},
	{
		Name: "in_step", Kind: simcore.KindBool, Default: simcore.Bool(true),
		Doc: "For profile: let a job grow into what another is about to free. False adds up the jobs' remaining peaks.",
	},
	joblog.SkipMalformedParam(),
}

var metrics = []simcore.Metric{
	{Name: "makespan", Unit: "s", Headline: true, Doc: "When the last job ended; NULL if none started."},
	{Name: "pages_swapped", Unit: "pages", Headline: true, Doc: "In and out, on all hosts."},
	{Name: "mean_wait", Unit: "s", Headline: true, Doc: "Over the jobs that started."},
	{Name: "paging_time", Unit: "s", Doc: "Lost to paging, on all hosts."},
	{Name: "peak_demand", Unit: "MB", Doc: "The most that one host's jobs wanted at once."},
	{Name: "job_count", Count: true, Doc: "Jobs submitted."},
	{Name: "never_started_count", Label: "jobs never started", Count: true, Doc: "Jobs that the rule refuses even on an empty host."},
	{Name: "killed_count", Count: true, Doc: "Jobs killed because swap was full."},
	{Name: "incomplete", Count: true, Horizon: true, Doc: "1 if any job never started or was killed."},
}

var hostColumn = simcore.Column{Name: "host_number", Kind: simcore.KindInt, Doc: "Counted from 1."}

var pagingRecord = simcore.Record{
	Name: "paging", Doc: "Each host's state over time, straight between rows.",
	Columns: []simcore.Column{
		{Name: "sample", Kind: simcore.KindInt, Doc: "Orders a host's rows; a step has two at one time."},
		hostColumn, {Name: "time", Kind: simcore.KindFloat, Unit: "s"},
		{Name: "demand", Kind: simcore.KindFloat, Unit: "MB", Doc: "What exceeds the host's memory is in swap."},
		{Name: "pages", Kind: simcore.KindFloat, Doc: "Swapped so far."},
		{Name: "running", Kind: simcore.KindInt, Unit: "jobs"},
	},
}

var admissionRecord = simcore.Record{
	Name: "admissions", Doc: "One row for each job.",
	Columns: []simcore.Column{
		{Name: "job_id", Kind: simcore.KindInt, Doc: "Its place in the queue, from 1."}, hostColumn,
		{Name: "start", Kind: simcore.KindFloat, Unit: "s"},
		{Name: "finish", Kind: simcore.KindFloat, Unit: "s"},
		{Name: "cpu_time", Kind: simcore.KindFloat, Unit: "s", Doc: "That the whole job needs."},
		{Name: "peak", Kind: simcore.KindFloat, Unit: "MB"},
		{Name: "predicted_peak", Kind: simcore.KindFloat, Unit: "MB", Doc: "NULL with no history."},
		{Name: "outcome", Kind: simcore.KindText, Doc: "finished, killed or never-started."},
	},
}
