package ems

import (
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/param"
)

// Describe implements simcore.Study.
func (Study) Describe() simcore.Description {
	return simcore.Description{
		Name:    "ems",
		Doc:     "A meta-scheduler runs long jobs in segments across a grid, knowing more or less of their memory use.",
		Version: "1.1",
		Length:  "horizon",
		Params:  slices.Concat(workloadParams(), schedulerParams(), systemParams()),
		Metrics: metrics(),
		Records: []simcore.Record{segmentRecord(), preparationRecord(), clusterRecord()},
	}
}

func choice(name, label, doc string, choices ...string) simcore.Param {
	return simcore.Param{Name: name, Label: label, Kind: simcore.KindText, Choices: choices, Default: simcore.Text(choices[0]), Doc: doc}
}

func seconds(name string, fallback, least float64, doc string) simcore.Param {
	return param.Number(name, "s", fallback, least, 1e9, doc)
}

func workloadParams() []simcore.Param {
	size := choice("size", "job size", "The class of sequential memory that 60% of generated jobs have (Table 3).", sizeNames()...)
	size.Default = simcore.Text("medium")
	return []simcore.Param{
		choice("qos", "QoS", "What the submitter wants: efficient use of what is paid for, or speed.", "economic", "urgent"),
		size,
		choice("info", "information", "What the meta-scheduler is told of a job's memory (Table 4).", "full", "no-seq", "no-scaling", "only-profile", "none"),
		{
			Name: "trace", Kind: simcore.KindFile, Choices: []string{"generated"}, Default: simcore.Text("generated"),
			Doc: "A job log to take arrivals, work and memory from, or generated for the paper's workload.",
		},
		joblog.SkipMalformedParam(),
		joblog.ColumnsParam(),
		{
			Name: "arrival_rate", Kind: simcore.KindFloat, Unit: "jobs/h", Unset: "auto", Range: simcore.Between(0.001, 100_000),
			Doc: "Auto is the paper's 18, or a log's own.",
		},
		{
			Name: "horizon", Kind: simcore.KindFloat, Unit: "s", Unset: "auto", Range: simcore.Between(1, 1e10),
			Doc: "The length of a run. Auto is the paper's 200,000 s, or up to a log's last arrival.",
		},
		param.Integer("bins", 200, 1, 100_000, "Bins in each series. Warm-up detection needs 40."),
	}
}

func schedulerParams() []simcore.Param {
	return []simcore.Param{
		choice("selector", "", "The paper's heuristics, or ours, which weighs price against waiting by feedback.", "paper", "adaptive"),
		choice("queue_estimate", "", "Replay each queue exactly, or divide its backlog by its capacity.", "replay", "backlog"),
		seconds("queue_staleness", 0, 0, "The time between the sites' reports of their queues; 0 is always current."),
		param.Number("queue_noise", "", 0, 0, 10, "The σ of a log-normal factor on each estimated wait."),
	}
}

func systemParams() []simcore.Param {
	return []simcore.Param{
		{
			Name: "clusters", Kind: simcore.KindData, Default: simcore.Data(table2),
			Doc: "The grid (Table 2): processors and memory (GB) are per node, and price is per processor equivalent and second. " +
				"A cluster may have a speed beside the reference processor, and speedups of its own.",
		},
		seconds("walltime", 4*3600, 60, "The longest segment that a site allows, unless sites says otherwise."),
		{
			Name: "sites", Kind: simcore.KindData, Default: simcore.Data([]siteLimits{}),
			Doc: `Limits of single sites, as in [{name = "robson", walltime = 7200, processors = [2, 4]}].`,
		},
		{
			Name: "site_uptime", Kind: simcore.KindFloat, Unit: "s", Unset: "forever", Range: simcore.Between(60, 1e12),
			Doc: "The mean of the exponential time for which a site works before it fails.",
		},
		seconds("site_downtime", 3600, 1, "The time that a failed site takes to repair."),
		{
			Name: "speedups", Kind: simcore.KindData, Default: simcore.Data(table5Speedups),
			Doc: "The application's speedup at each processor count (Table 5).",
		},
		{
			Name: "processor_counts", Kind: simcore.KindData, Unset: "all",
			Doc: "Those of the speedups' counts that the application may use, as in [4, 8].",
		},
		{
			Name: "phases", Kind: simcore.KindData, Default: simcore.Data(table5Phases),
			Doc: "The memory profile (Table 5): each phase's share of the work, and its memory as a share of the peak.",
		},
		{
			Name: "process_memory", Kind: simcore.KindData, Unset: "equal",
			Doc: "The memory of a job's first processes over that of eq 8, the largest first: [2] is a master with twice a worker's.",
		},
		{
			Name: "preparation", Kind: simcore.KindData, Unset: "none",
			Doc: `Steps before a job resumes on other processors, another cluster or another site, ` +
				`as in [{name = "split", when = "processors", time = 60, time_per_gb = 30}].`,
		},
		choice("scaling", "form of eq 8", "Memory per process is seqmem / n / factor, or seqmem / n^factor.", "fraction", "power"),
		{Name: "checkpoint", Kind: simcore.KindBool, Default: simcore.Bool(true), Doc: "Whether a job can run in several segments."},
		seconds("checkpoint_cost", 0, 0, "Added to each segment that does not end its job."),
		seconds("reconfigure_cost", 0, 0, "Added to a segment that resumes on another number of processors."),
		seconds("failure_delay", 60, 1, "How long a segment survives beyond its requested memory."),
	}
}

func metrics() []simcore.Metric {
	const busy, ever = "busy node-time", "the nodes ever used"
	utilization := func(name, label, equations, over, weight string) simcore.Metric {
		return simcore.Metric{
			Name: name, Better: simcore.Higher, Label: label, Unit: "fraction", Weight: weight,
			Doc: equations + " over " + over + ", by cluster, weighted by node count.",
		}
	}
	return []simcore.Metric{
		{
			Name: "cost_per_work", Better: simcore.Lower, Label: "cost, fitted reading", Unit: "per serial second", Weight: "work done", Headline: true,
			Doc: "Cost (eq 10) over work (eq 9). A failed segment is billed for its requested walltime.",
		},
		{
			Name: "plain_cost_per_work", Better: simcore.Lower, Label: "cost, plain reading", Unit: "per serial second", Weight: "work done", Headline: true,
			Doc: "As cost_per_work, but a failed segment is billed for its elapsed time.",
		},
		{
			Name: "work_rate", Better: simcore.Higher, Label: "work done", Unit: "serial s/s", Weight: "seconds", Headline: true,
			Doc: "Work done (eq 9) per second.",
		},
		{
			Name: "done_fraction", Better: simcore.Higher, Label: "offered load done", Unit: "fraction", Weight: "seconds",
			Doc: "The work rate over the run's mean offered load.",
		},
		{Name: "offered_work", Unit: "serial s/s", Doc: "Work submitted per second."},
		{
			Name: "cpu_efficiency", Better: simcore.Higher, Label: "CPU efficiency", Unit: "fraction", Weight: "segment-seconds",
			Doc: "Eq 11; a failed segment counts as 0.",
		},
		{
			Name: "memory_efficiency", Better: simcore.Higher, Unit: "fraction", Weight: "segment-seconds",
			Doc: "Eq 12, over the segments that succeed.",
		},
		utilization("memory_utilization", "MU, fitted reading", "Eq 13-14", busy, "node-seconds of busy clusters"),
		utilization("plain_memory_utilization", "MU, plain reading", "Eq 13-14", ever, "node-seconds"),
		utilization("processor_utilization", "PU, fitted reading", "Eq 15-16", busy, "node-seconds of busy clusters"),
		utilization("plain_processor_utilization", "PU, plain reading", "Eq 15-16", ever, "node-seconds"),
		{
			Name: "failures_per_job", Better: simcore.Lower, Weight: "seconds",
			Doc: "Segments that run out of memory per second, over the run's mean arrival rate.",
		},
		{
			Name: "queue_length", Better: simcore.Lower, Unit: "jobs", Weight: "seconds", Headline: true,
			Doc: "Jobs waiting anywhere, or being prepared.",
		},
		{Name: "final_queue_length", Better: simcore.Lower, Unit: "jobs", Count: true, Doc: "Jobs waiting at the end of the run."},
		{Name: "job_count", Count: true, Doc: "Jobs submitted."},
		{Name: "completed_count", Better: simcore.Higher, Count: true, Doc: "Jobs that ended within the run."},
		{Name: "mean_response", Better: simcore.Lower, Unit: "s", Doc: "The mean turnaround of the completed jobs."},
		{
			Name: "preparation_time", Better: simcore.Lower, Unit: "s",
			Doc: "Time in preparation steps, if any, for each job submitted.",
		},
		{Name: "lost_segments", Better: simcore.Lower, Count: true, Doc: "Segments that a site's failure ended."},
	}
}

// ignored lists the parameters that have no effect on a scenario.
func ignored(given simcore.Params) []simcore.Ignored {
	audit := param.Audit{Declared: Study{}.Describe().Params, Given: given}
	_, isFile := given["trace"].File()
	audit.Note(isFile, "trace", "it is for generated jobs, and trace is a log", "size")
	audit.NoteLogOnly(isFile)
	audit.Note(!given["checkpoint"].Bool(), "checkpoint", "no job is resumed", "checkpoint_cost", "reconfigure_cost")
	audit.Note(!given["site_uptime"].IsSet(), "site_uptime", "no site fails", "site_downtime")
	return audit.Ignored
}
