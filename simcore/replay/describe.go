package replay

import (
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/site"
)

// Describe implements simcore.Study.
func (st Study) Describe() simcore.Description {
	return simcore.Description{
		Name:    "replay",
		Doc:     "Replay a job log, or generated jobs, on one machine under a batch policy.",
		Version: "2",
		Length:  "jobs",
		Params:  st.params(),
		Metrics: metrics(),
		Records: []simcore.Record{jobRecord(), site.PartitionRecord()},
	}
}

func metrics() []simcore.Metric {
	return slices.Concat(
		[]simcore.Metric{
			{Name: "job_count", Count: true, Doc: "Jobs simulated."},
			{Name: "dropped_count", Count: true, Doc: "Records of the log that cleaning dropped, and jobs that can never run on the machine."},
		},
		perJobMetrics("wait", "wait", "s", "Start less submit time"),
		perJobMetrics("bounded_slowdown", "bounded slowdown", "", "max(1, (wait + runtime) / max(runtime, slowdown_bound))"),
		[]simcore.Metric{
			{
				Name: "queue_length", Better: simcore.Lower, Unit: "jobs", Weight: "seconds",
				Doc: "Jobs waiting, between the first and last arrival.",
			},
			{Name: "offered_load", Unit: "fraction", Doc: "Work submitted over capacity, between the first and last arrival."},
			{
				Name: "utilization", Better: simcore.Higher, Unit: "fraction", Weight: "seconds", Headline: true,
				Doc: "Processors busy, between the first and last arrival.",
			},
			{Name: "makespan", Better: simcore.Lower, Unit: "s", Doc: "From the first arrival to the last finish."},
			{
				Name: "memory_utilization", Better: simcore.Higher, Unit: "fraction",
				Doc: "Memory held, between the first and last arrival, where it is a resource.",
			},
			{
				Name: "late_count", Better: simcore.Lower, Count: true,
				Doc: "Under conservative: jobs that started later than promised, because another outlived its prediction.",
			},
		},
		classMetrics(),
		fairnessMetrics(),
		loggedMetrics(),
		site.Metrics(),
		joblog.ChecksumMetrics(),
	)
}

// perJobMetrics declares the mean and tails of a quantity that every job has.
func perJobMetrics(name, label, unit, definition string) []simcore.Metric {
	metrics := []simcore.Metric{{
		Name: "mean_" + name, Better: simcore.Lower, Unit: unit, Weight: "jobs", Headline: true, Reference: "unshuffled_mean_" + name,
		Doc: definition + "; binned by submit time.",
	}}
	for _, tail := range tails {
		metrics = append(metrics, simcore.Metric{
			Name: tail.prefix + name, Better: simcore.Lower, Label: tail.label + " " + label, Unit: unit,
			Doc: "The " + tail.label + " over all jobs.",
		})
	}
	return append(metrics, simcore.Metric{
		Name: "unshuffled_mean_" + name, Better: simcore.Lower, Label: "simulated, weeks in recorded order", Unit: unit,
		Doc: `Under resample = "weeks": the simulated whole-run mean with the log's weeks in their own order.`,
	})
}

func jobRecord() simcore.Record {
	return simcore.Record{
		Name: "jobs",
		Doc:  "One row for each simulated job.",
		Columns: []simcore.Column{
			{Name: "job_id", Kind: simcore.KindInt, Doc: "The log's job number; counted from 1 when resampling."},
			{Name: "submit", Kind: simcore.KindFloat, Unit: "s"},
			{Name: "start", Kind: simcore.KindFloat, Unit: "s"},
			{Name: "finish", Kind: simcore.KindFloat, Unit: "s"},
			{Name: "processors", Kind: simcore.KindInt},
			{Name: "source_id", Kind: simcore.KindInt, Doc: "The log's job number."},
			{Name: "user_id", Kind: simcore.KindInt, Doc: "NULL where the log has none."},
			{Name: "queue", Kind: simcore.KindInt, Doc: "NULL where the log has none."},
			{Name: "requested_time", Kind: simcore.KindFloat, Unit: "s", Doc: "NULL where the log has none."},
			{Name: "predicted_time", Kind: simcore.KindFloat, Unit: "s", Doc: "The runtime that the policy expected."},
			{Name: "backfilled", Kind: simcore.KindBool, Doc: "Started ahead of an older waiting job."},
			{Name: "promised_start", Kind: simcore.KindFloat, Unit: "s", Doc: "Under conservative: the reservation made on arrival."},
			{Name: "memory", Kind: simcore.KindFloat, Unit: "MB", Doc: "Held by the whole job, where memory is a resource."},
			{
				Name: "logged_start", Kind: simcore.KindFloat, Unit: "s",
				Doc: "When the job really started, on the run's clock, for a log or its windows at their own load.",
			},
			{Name: "partition", Kind: simcore.KindText, Doc: "On a machine of nodes."},
			{Name: "gpus", Kind: simcore.KindInt, Doc: "Held by the whole job, on a machine of nodes."},
			{Name: "node_list", Kind: simcore.KindText, Doc: "The nodes that the job got, as a host list."},
		},
	}
}
