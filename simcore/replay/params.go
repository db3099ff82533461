package replay

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/formula"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/param"
	"github.com/gridsweep/gridsweep/simcore/internal/resample"
	"github.com/gridsweep/gridsweep/simcore/internal/site"
)

// params lists the study's parameters, and then those of users' policies.
func (st Study) params() []simcore.Param {
	var own []simcore.Param
	for _, p := range st.Policies {
		for _, declared := range paramsOf(p) {
			if !hasParam(own, declared.Name) {
				declared.Subject = cmp.Or(declared.Subject, aboutPolicy)
				own = append(own, declared)
			}
		}
	}
	return slices.Concat(studyParams(st.policyNames()), own)
}

func studyParams(policies []string) []simcore.Param {
	basics := basicParams(policies)
	for i, p := range basics {
		basics[i].Subject = cmp.Or(basicSubjects[p.Name], aboutJobs)
	}
	return slices.Concat(
		basics, param.About(aboutPolicy, orderParams()), param.About(aboutSampling, workloadParams()),
		param.About(aboutMetrics, metricParams()), param.About(aboutMachine, site.MachineParams()), param.About("fitted", fittedParams()),
		param.About("stopping", stoppingParams()), param.About("failures", failureParams()), param.About("sites", gridParams()),
		param.About("time and power", powerParams()), param.About("slurm", site.SlurmParams()),
	)
}

// The subjects that parameters of several lists have.
const (
	aboutJobs     = "jobs"
	aboutSampling = "sampling"
	aboutMachine  = "machine"
	aboutPolicy   = "policy"
	aboutMetrics  = "metrics"
)

// basicSubjects has those of the basic parameters that are not about the jobs.
var basicSubjects = map[string]string{
	"processors": aboutMachine, "memory_per_processor": aboutMachine, "policy": aboutPolicy, "order": aboutPolicy, "estimator": aboutPolicy,
	"resample": aboutSampling, "block_weeks": aboutSampling, "bins": aboutMetrics,
}

func hasParam(params []simcore.Param, name string) bool {
	return slices.ContainsFunc(params, func(p simcore.Param) bool { return p.Name == name })
}

func basicParams(policies []string) []simcore.Param {
	return []simcore.Param{
		{
			Name: "trace", Kind: simcore.KindFile, Choices: []string{"lublin", "synthetic"}, Default: simcore.Text("lublin"),
			Doc: "A job log, plain or gzipped, or generated jobs: lublin, or synthetic, which has users, requests and memory.",
		},
		{
			Name: "processors", Kind: simcore.KindInt, Unset: "auto", Range: simcore.Between(1, 1e9),
			Doc: "The machine's size. Auto is the log's, or 128 for generated jobs. " +
				"Beside nodes or sites it is the size that load and generated jobs refer to.",
		},
		param.Choice("policy", "easy", policies, "The scheduler; docs/reference/scheduling.md has the rules."),
		{
			Name: "order", Label: "queue order", Kind: simcore.KindText, Default: simcore.Text("arrival"),
			Choices: formula.Order.Names(),
			Doc:     "A ready-made order for the queue.",
		},
		{
			Name: "load", Label: "offered load", Kind: simcore.KindFloat, Unset: "recorded", Range: simcore.Between(0.001, 10),
			Doc: "Scales submit times to offer this share of capacity.",
		},
		param.Choice("resample", "none", []string{"none", "weeks", "windows", "user-weeks"},
			"How each replication is drawn from the log."),
		{
			Name: "block_weeks", Kind: simcore.KindInt, Unit: "weeks", Default: simcore.Int(1), Range: simcore.Between(1, 1000),
			Doc: "Consecutive weeks drawn together when resampling.",
		},
		joblog.EstimatorParam("requested", "The runtime that the policy expects"),
		{
			Name: "memory_per_processor", Kind: simcore.KindFloat, Unit: "MB", Unset: "unlimited", Range: simcore.Between(0.001, 1e6),
			Doc: "Gives the machine one pool of memory.",
		},
		param.Choice("overrun", "kill", []string{"kill", "allow"}, "What happens to a job that runs past its requested time."),
		param.Integer("jobs", 10_000, 2, 20_000_000, "Jobs to generate for lublin or synthetic."),
		param.Integer("bins", 200, 1, 100_000, "Bins in each series. Warm-up detection needs 40."),
		joblog.SkipMalformedParam(),
		joblog.ColumnsParam(),
	}
}

func orderParams() []simcore.Param {
	return []simcore.Param{
		{
			Name: "priority", Kind: simcore.KindText, Unset: "auto", Open: true,
			Doc: `A formula that orders the queue, highest first, such as "wait / predicted * processors^alpha". Auto takes order.`,
		},
		{
			Name: "backfill_priority", Kind: simcore.KindText, Unset: "auto", Open: true,
			Doc: "The formula or order for backfilling. Auto takes the queue's.",
		},
		{
			Name: "threshold", Kind: simcore.KindFloat, Unit: "s", Unset: "none", Range: simcore.Between(0, 1e12),
			Doc: "Jobs that have waited longer lead the queue, oldest first.",
		},
		param.Number("usage_half_life", "s", resample.Week, 1, 1e12,
			"The half-life of usage in formulas."),
	}
}

func workloadParams() []simcore.Param {
	return []simcore.Param{
		param.Number("part_from", "", 0, 0, 1, "Skips the jobs before this share of the log's time."),
		param.Number("part_to", "", 1, 0, 1, "Skips the jobs from this share of the log's time on."),
		{
			Name: "window_jobs", Kind: simcore.KindInt, Unit: "jobs", Unset: "none", Range: simcore.Between(1, 1e9),
			Doc: "The length of a window.",
		},
		{
			Name: "window_days", Kind: simcore.KindFloat, Unit: "days", Unset: "none", Range: simcore.Between(0.001, 1e5),
			Doc: "The length of a window.",
		},
		param.Choice("windows", "consecutive", []string{"consecutive", "drawn"},
			"Whether windows follow one another or start at random."),
		{
			Name: "window_starts", Kind: simcore.KindData, Unset: "auto",
			Doc: "Each window's first job, counted from 0.",
		},
		param.Number("shake", "s", 0, 0, 1e9, "Moves some arrivals by a uniform amount of up to this much either way."),
		param.Number("shake_share", "", 0.1, 0, 1, "The share of the arrivals that shake moves."),
		{
			Name: "f_model", Label: "f of the estimates", Kind: simcore.KindFloat, Unset: "none", Range: simcore.Between(0, 1e6),
			Doc: "Replaces each request by one drawn uniformly from the runtime to f_model + 1 times that.",
		},
		param.Switch("dependencies", false, "Makes a job wait for its preceding job and think time."),
	}
}

func metricParams() []simcore.Param {
	return []simcore.Param{
		param.Number("slowdown_bound", "s", 10, 0, 1e9, "In the bounded slowdown, a shorter runtime counts as this long."),
		param.Number("short_runtime", "s", 3600, 0, 1e9, "The longest runtime in the class short."),
		param.Integer("narrow_processors", 8, 1, 1e9, "The largest size in the class narrow."),
	}
}

func stoppingParams() []simcore.Param {
	return []simcore.Param{
		param.Optional("quantum", "s", "none", 1e-6, 1e12, "The time between extra passes of a policy that stops jobs."),
		param.Number("restart_cost", "s", 0, 0, 1e9, "The time that a resumed job needs before it works."),
		param.Optional("max_runtime", "s", "none", 1e-3, 1e12, "Splits a longer job into parts that follow one another."),
		{
			Name: "speedup", Kind: simcore.KindText, Unset: "auto", Open: true,
			Doc: `A formula of a job's speed on any number of processors, such as "processors^0.8". ` +
				"Auto is linear under equipartition, and otherwise keeps jobs rigid.",
		},
	}
}

func failureParams() []simcore.Param {
	mtbf := param.Optional("node_mtbf", "s", "never", 1e-3, 1e15,
		"A node's mean uptime. Without nodes, each processor is one.")
	mtbf.Label = "node MTBF"
	return []simcore.Param{
		mtbf,
		param.Number("repair_time", "s", 0, 0, 1e9, "How long a failed node is down."),
		param.Optional("checkpoint_interval", "s", "never", 1e-3, 1e12, "The work after which a job writes a checkpoint."),
		param.Number("checkpoint_cost", "s", 0, 0, 1e9, "The time to write a checkpoint."),
	}
}

func gridParams() []simcore.Param {
	return []simcore.Param{
		{
			Name: "sites", Kind: simcore.KindData, Unset: "none", PathKey: "trace",
			Doc: `Several machines, as in [{name = "a", processors = 128}]; docs/reference/grid.md has all keys.`,
		},
		{
			Name: "routing", Kind: simcore.KindText, Default: simcore.Text("least-backlog"), Open: true,
			Doc: `A formula that chooses a job's site, highest first, such as "-site_jobs"; a policy that routes; or one of ` +
				strings.Join(append(formula.Routing.Names(), inTurn), ", ") + ".",
		},
		{
			Name: "routing_choices", Kind: simcore.KindInt, Unset: "all", Range: simcore.Between(1, maxSites),
			Doc: "How many sites the router draws to choose from.",
		},
		param.Number("information_age", "s", 0, 0, 1e12, "The time between the router's snapshots of the sites."),
		param.Optional("move_after", "s", "never", 1e-3, 1e12, "Routes a job again each time that it has waited this long at a site."),
		param.Number("move_cost", "s", 0, 0, 1e9, "How long a job takes to reach another site."),
	}
}
