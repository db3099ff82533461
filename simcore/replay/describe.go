package replay

import (
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/workloads"
)

// Describe implements simcore.Study.
func (Study) Describe() simcore.Description {
	return simcore.Description{
		Name:    "replay",
		Doc:     "Replay a job log, or generated jobs, on one machine under a batch policy.",
		Version: "1." + workloads.Version,
		Params:  params(),
		Metrics: metrics(),
		Records: []simcore.Record{jobRecord()},
	}
}

func params() []simcore.Param {
	return []simcore.Param{
		{
			Name: "trace", Kind: simcore.KindFile, Choices: []string{"lublin"}, Default: simcore.Text("lublin"),
			Doc: "An SWF log, plain or gzipped, or lublin for generated jobs.",
		},
		{
			Name: "processors", Kind: simcore.KindInt, Unset: "auto", Range: simcore.Between(1, 1e9),
			Doc: "The machine's size. Auto takes the log's header, or 128 for lublin.",
		},
		{
			Name: "policy", Kind: simcore.KindText, Choices: []string{"fcfs", "easy"}, Default: simcore.Text("easy"),
			Doc: "First come first served, or EASY backfilling.",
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
		{
			Name: "estimator", Kind: simcore.KindText, Choices: []string{"requested", "exact"}, Default: simcore.Text("requested"),
			Doc: "The runtime that the policy expects: the user's request, or the real one.",
		},
		{
			Name: "overrun", Kind: simcore.KindText, Choices: []string{"kill", "allow"}, Default: simcore.Text("kill"),
			Doc: "What happens to a job that runs past its requested time.",
		},
		{
			Name: "jobs", Kind: simcore.KindInt, Default: simcore.Int(10_000), Range: simcore.Between(2, 20_000_000),
			Doc: "Jobs to generate for lublin.",
		},
		{
			Name: "bins", Kind: simcore.KindInt, Default: simcore.Int(200), Range: simcore.Between(1, 100_000),
			Doc: "Bins in each series. Warm-up detection needs 40.",
		},
		{
			Name: "skip_malformed", Kind: simcore.KindBool, Default: simcore.Bool(false),
			Doc: "Skip and count the log's malformed records instead of refusing it.",
		},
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
		},
	}
}
