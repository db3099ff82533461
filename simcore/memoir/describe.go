package memoir

import (
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/admission"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/param"
)

// Describe implements simcore.Study.
func (Study) Describe() simcore.Description {
	return simcore.Description{
		Name:    "memoir",
		Doc:     "Admit a batch of jobs to hosts that page when memory runs out, by load or by the jobs' past memory use.",
		Version: "1.1",
		Params:  params,
		Metrics: metrics,
		Records: []simcore.Record{pagingRecord, admissionRecord},
	}
}

var params = []simcore.Param{
	param.Choice("admission", string(admission.ByProfile),
		[]string{string(admission.ByLoadAverage), string(admission.ByPaper), string(admission.ByProfile)},
		"Fill the slots; or follow Memoir's algorithm; or admit a job if the predicted memory fits for its whole life."),
	param.Choice("m6", "free", []string{"free", "total"},
		`For paper: what "the total memory available at present" is, the host's free memory or all of it.`),
	{
		Name: "workload", Kind: simcore.KindText, Choices: []string{"paper", "mixed", "trace"}, Unset: "auto",
		Doc: "Equal jobs; jobs of many sizes and shapes; or the trace's. Auto is trace if that is a file, else paper.",
	},
	joblog.TraceParam("The log whose jobs the workload trace takes, or synthetic for a generated one."),
	{
		Name: "jobs", Kind: simcore.KindInt, Unset: "auto", Range: simcore.Between(1, 10_000),
		Doc: "Jobs in the batch, all submitted at once. Auto is 3 for paper, else 24.",
	},
	param.Number("job_memory", "MB", 600, 0.001, 1e9, "The peak of the paper's jobs, and of the largest in other workloads."),
	param.Number("job_time", "s", 1200, 1, 1e7, "The CPU time of the paper's jobs, and the mean of mixed ones."),
	param.Number("ramp", "s", 120, 0, 1e7,
		"The CPU time in which a job grows from a twentieth of its peak to all of it. Mixed jobs draw their own."),
	param.Number("noise", "", 0, 0, 1,
		"The log-normal σ by which generated jobs' memory and time differ from their history."),
	param.Number("new_jobs", "fraction", 0, 0, 1, "The chance that a job has no history."),
	param.Integer("hosts", 1, 1, 1000, "Equal hosts, which are offered each job in turn."),
	param.Integer("cores", 2, 1, 10_000, "Each host's cores, which its jobs share equally."),
	param.Integer("slots", 3, 1, 10_000, "The most jobs on a host, under every rule."),
	param.Number("memory", "MB", 811, 1, 1e9, "Each host's memory for jobs."),
	param.Number("swap", "MB", 1984, 0, 1e9, "Each host's swap. When it is full, the largest job is killed."),
	param.Number("paging_penalty", "", 20, 0, 1000, "k: when demand exceeds memory, speed is divided by 1 + k (1 - memory / demand)."),
	param.Number("paging_rate", "pages/s", 6400, 0, 1e9, "Pages swapped in or out in each second that a host loses to paging."),
	param.Number("rate_from", "s", 0, 0, 1e9, "The start of the period that swap_rate covers."),
	{
		Name: "rate_until", Kind: simcore.KindFloat, Unit: "s", Unset: "none", Range: simcore.Between(0.001, 1e9),
		Doc: "The end of the period that swap_rate covers.",
	},
	param.Number("poll_interval", "s", 180, 1, 1e7, "The time between passes over the queue."),
	param.Number("margin", "fraction", 0.2, 0, 10, "For profile: by how much a job may be larger, slower or faster than its history."),
	param.Integer("overtakes", 4, 0, 10_000, "For profile: how many later jobs may start ahead of a waiting one."),
	param.Switch("in_step", true,
		"For profile: let a job grow into what another is about to free. False adds up the jobs' remaining peaks."),
	joblog.SkipMalformedParam(),
	joblog.ColumnsParam(),
}

var metrics = []simcore.Metric{
	{Name: "makespan", Better: simcore.Lower, Unit: "s", Headline: true, Doc: "When the last job ended; NULL if none started."},
	{Name: "pages_swapped", Better: simcore.Lower, Unit: "pages", Headline: true, Doc: "Pages swapped in and out, on all hosts."},
	{Name: "mean_wait", Better: simcore.Lower, Unit: "s", Headline: true, Doc: "The mean wait of the jobs that started."},
	{Name: "paging_time", Better: simcore.Lower, Unit: "s", Doc: "Time lost to paging, on all hosts."},
	{
		Name: "swap_rate", Better: simcore.Lower, Unit: "pages/s",
		Doc: "Swapping on all hosts from rate_from to rate_until, if that is set.",
	},
	{Name: "peak_demand", Unit: "MB", Doc: "The most that one host's jobs wanted at once."},
	{Name: "job_count", Count: true, Doc: "Jobs submitted."},
	{
		Name: "never_started_count", Better: simcore.Lower, Label: "jobs never started", Count: true,
		Doc: "Jobs that the rule refuses even on an empty host.",
	},
	{Name: "killed_count", Better: simcore.Lower, Count: true, Doc: "Jobs killed because swap was full."},
	{Name: "incomplete", Better: simcore.Lower, Count: true, Horizon: true, Doc: "1 if any job never started or was killed."},
}

var hostColumn = simcore.Column{Name: "host_number", Kind: simcore.KindInt, Doc: "Counted from 1."}

var pagingRecord = simcore.Record{
	Name: "paging", Doc: "Each host's state over time, which is linear between rows.",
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

// ignored lists the parameters that have no effect on a scenario.
func ignored(given simcore.Params) []simcore.Ignored {
	audit := param.Audit{Declared: params, Given: given}
	usesTrace := joblog.UsesTrace(given)
	_, isFile := given["trace"].File()
	audit.Note(!usesTrace, "workload", "only the workload trace reads a log", "trace", "columns", "skip_malformed")
	audit.NoteLogOnly(isFile)
	audit.Note(usesTrace, "workload", "a trace's jobs bring their own", "job_time", "noise")
	audit.Note(given["workload"].String() == "mixed", "workload", "mixed jobs draw their own", "ramp")
	rule := admission.Rule(given["admission"].String())
	audit.Note(rule != admission.ByPaper, "admission", "it is for the rule paper", "m6")
	audit.Note(rule != admission.ByProfile, "admission", "it is for the rule profile", "margin", "overtakes", "in_step")
	return audit.Ignored
}
