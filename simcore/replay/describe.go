package replay

import (
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/formula"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/param"
	"github.com/gridsweep/gridsweep/workloads"
)

// Describe implements simcore.Study.
func (st Study) Describe() simcore.Description {
	return simcore.Description{
		Name:    "replay",
		Doc:     "Replay a job log, or generated jobs, on one machine under a batch policy.",
		Version: "1." + workloads.Version,
		Params:  params(st.policyNames()),
		Metrics: metrics(),
		Records: []simcore.Record{jobRecord()},
	}
}

func params(policies []string) []simcore.Param {
	return []simcore.Param{
		{
			Name: "trace", Kind: simcore.KindFile, Choices: []string{"lublin", "synthetic"}, Default: simcore.Text("lublin"),
			Doc: "An SWF log, plain or gzipped, or generated jobs: lublin, or synthetic, which has users, requests and memory.",
		},
		{
			Name: "processors", Kind: simcore.KindInt, Unset: "auto", Range: simcore.Between(1, 1e9),
			Doc: "The machine's size. Auto takes the log's header, or 128 for generated jobs.",
		},
		{
			Name: "policy", Kind: simcore.KindText, Choices: policies, Default: simcore.Text("easy"),
			Doc: "No backfilling; EASY backfilling, in queue order or shortest job first; or a reservation for every job.",
		},
		{
			Name: "order", Label: "queue order", Kind: simcore.KindText, Choices: formula.OrderNames(), Default: simcore.Text("arrival"),
			Doc: "The queue's order: by arrival, by predicted runtime, by that times size, or by (wait / predicted runtime)^3 times size.",
		},
		{
			Name: "load", Label: "offered load", Kind: simcore.KindFloat, Unset: "recorded", Range: simcore.Between(0.001, 10),
			Doc: "Target offered load, as a fraction of capacity, reached by scaling submit times.",
		},
		{
			Name: "resample", Kind: simcore.KindText, Choices: []string{"none", "weeks"}, Default: simcore.Text("none"),
			Doc: "Weeks gives each replication its own draw of the log's whole weeks.",
		},
		{
			Name: "block_weeks", Kind: simcore.KindInt, Unit: "weeks", Default: simcore.Int(1), Range: simcore.Between(1, 1000),
			Doc: "Consecutive weeks drawn together when resampling.",
		},
		joblog.EstimatorParam("requested", "The runtime that the policy expects"),
		{
			Name: "memory_per_processor", Kind: simcore.KindFloat, Unit: "MB", Unset: "unlimited", Range: simcore.Between(0.001, 1e6),
			Doc: "Makes memory a second resource: one pool of this much for each processor.",
		},
		{
			Name: "overrun", Kind: simcore.KindText, Choices: []string{"kill", "allow"}, Default: simcore.Text("kill"),
			Doc: "What happens to a job that runs past its requested time.",
		},
		param.Integer("jobs", 10_000, 2, 20_000_000, "Jobs to generate for lublin or synthetic."),
		param.Integer("bins", 200, 1, 100_000, "Bins in each series. Warm-up detection needs 40."),
		joblog.SkipMalformedParam(),
	}
}

func metrics() []simcore.Metric {
	return slices.Concat(
		[]simcore.Metric{
			{Name: "job_count", Count: true, Doc: "Jobs simulated."},
			{Name: "dropped_count", Count: true, Doc: "Records of the log that cleaning dropped."},
		},
		perJobMetrics("wait", "wait", "s", "Start less submit time"),
		perJobMetrics("bounded_slowdown", "bounded slowdown", "", "max(1, (wait + runtime) / max(runtime, 10 s))"),
		[]simcore.Metric{
			{Name: "queue_length", Unit: "jobs", Weight: "seconds", Doc: "Jobs waiting, between the first and last arrival."},
			{Name: "offered_load", Unit: "fraction", Doc: "Work submitted over capacity, between the first and last arrival."},
			{Name: "utilization", Unit: "fraction", Weight: "seconds", Headline: true, Doc: "Processors busy, between the first and last arrival."},
			{Name: "makespan", Unit: "s", Doc: "From the first arrival to the last finish."},
			{Name: "memory_utilization", Unit: "fraction", Doc: "Memory held, between the first and last arrival, where it is a resource."},
			{Name: "late_count", Count: true, Doc: "Under conservative: jobs that started later than promised, because another outlived its prediction."},
		},
	)
}

// perJobMetrics declares the mean and tails of a quantity that every job has.
func perJobMetrics(name, label, unit, definition string) []simcore.Metric {
	declared := []simcore.Metric{{
		Name: "mean_" + name, Unit: unit, Weight: "jobs", Headline: true, Reference: "recorded_mean_" + name,
		Doc: definition + "; binned by submit time.",
	}}
	for _, tail := range tails {
		declared = append(declared, simcore.Metric{
			Name: tail.prefix + name, Label: tail.label + " " + label, Unit: unit,
			Doc: "The " + tail.label + " over all jobs.",
		})
	}
	return append(declared, simcore.Metric{
		Name: "recorded_mean_" + name, Label: "log in recorded order", Unit: unit,
		Doc: "When resampling: the whole-run mean with the log's weeks in their recorded order.",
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
		},
	}
}
