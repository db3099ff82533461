package hrms

import (
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/hrms/internal/layout"
	"github.com/gridsweep/gridsweep/simcore/hrms/internal/mesh"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/param"
)

// Describe implements simcore.Study.
func (Study) Describe() simcore.Description {
	return simcore.Description{
		Name:    "hrms",
		Doc:     "Run an adaptive-mesh application across shared sites, on fixed processors or under HRMS.",
		Version: "1.1.1",
		Params:  slices.Concat(applicationParams(), gridParams(), schemeParams()),
		Metrics: metrics(),
		Records: []simcore.Record{regridRecord, boxRecord, freeRecord},
	}
}

func applicationParams() []simcore.Param {
	return []simcore.Param{
		{
			Name: "trace", Kind: simcore.KindFile, Choices: []string{"rm3d", "synthetic"}, Default: simcore.Text("rm3d"),
			Doc: "An AMReX grid log, a CSV file with a column named load, the recorded rm3d, or synthetic.",
		},
		param.Number("ideal_time", "s", 6*3600, 1, 1e9,
			"The trace is scaled to take this long on 256 processors of speed 1 with no overheads."),
		param.Number("data_size", "MB", 32_000, 0.001, 1e12, "The largest hierarchy is scaled to this much data."),
		{
			Name: "blocks", Kind: simcore.KindInt, Unset: "auto", Range: simcore.Between(1, mesh.MaxBlocks),
			Doc: "The most blocks to cut the base grid into. Auto is 16384, or fewer for a very long trace.",
		},
		param.Integer("synthetic_width", 32, 4, 4096, "Base cells across the synthetic tube, which is four times as long."),
		param.Integer("synthetic_levels", 4, 1, 10, "Levels of the synthetic trace, with the base grid."),
		param.Integer("synthetic_regrids", 200, 1, 10_000, "Regrids of the synthetic trace."),
		param.Integer("synthetic_regions", 0, 0, 64,
			"Above 0, replaces the tube by a cube with this many refined regions."),
		param.Integer("synthetic_seed", 1, 0, 1<<53, "Decides the synthetic trace, which all replications share."),
	}
}

func gridParams() []simcore.Param {
	params := []simcore.Param{
		{
			Name: "sites", Kind: simcore.KindData, Default: simcore.Data(defaultGrid),
			Doc: "A list of tables: processors, speed, bandwidth (MB/s a processor), uplink (MB/s a site) and memory (MB a processor).",
		},
		{
			Name: "local_load", Label: "offered local load", Kind: simcore.KindFloat,
			Default: simcore.Float(0.5), Unset: "recorded", Range: simcore.Between(0, 10),
			Doc: "Offered load of each site's own jobs, as a fraction of its capacity. Recorded leaves their arrivals as they are.",
		},
		{
			Name: "local_jobs", Kind: simcore.KindFile, Choices: []string{"lublin"}, Default: simcore.Text("lublin"),
			Doc: "A job log, which each site replays from a random place, or lublin for generated jobs.",
		},
	}
	for site := range namedSites {
		params = append(params, simcore.Param{
			Name: siteLogParam(site), Kind: simcore.KindFile, Choices: []string{"lublin"}, Unset: "same",
			Doc: "Replaces local_jobs at the site with this number.",
		})
	}
	return append(params,
		joblog.ColumnsParam(),
		param.Number("latency", "s", 0, 0, 1e6, "A message's delay within a site."),
		param.Number("uplink_latency", "s", 0, 0, 1e6, "A message's delay between sites."),
		param.Number("lead_time", "s", 14*day, 0, 1e9,
			"Local jobs run this long, and a random part of a day, before the application is submitted."),
		param.Number("horizon", "s", 30*day, 1, 1e9, "A run is stopped this long after the submission."),
		param.Number("disk_bandwidth", "MB/s", 50, 0.001, 1e12, "Each processor's bandwidth for paging."),
		param.Number("thrashing", "", 10, 1, 1e6, "How many times more paging costs without ALOC."),
	)
}

func schemeParams() []simcore.Param {
	return []simcore.Param{
		param.Choice("scheme", "hrms", []string{"baseline", "static", "hrms"},
			"Fixed processors with repartitioning, fixed processors with equal volumes, or HRMS."),
		param.Integer("baseline_processors", 256, 1, layout.MaxProcessors,
			"What baseline and static queue for, divided among the sites by size."),
		param.Number("gamma", "", 0.1, 0, 1e9, "A group is repartitioned when its load imbalance factor is above this."),
		param.Choice("lif", "mean", []string{"mean", "sum"}, "What the load imbalance factor divides by. The paper's equation 4 has the sum."),
		param.Number("beta", "", 0.1, 0, 1e9, "HRMS reschedules when the available capacity has changed by more than this fraction."),
		param.Integer("min_processors", 16, 1, layout.MaxProcessors, "HRMS waits while fewer are available."),
		param.Choice("cliques", "level", []string{"none", "level", "segmentation"}, "How HRMS clusters the domain before it partitions."),
		param.Switch("uniform_cliques", false,
			"Makes coarse regions cliques of their own."),
		param.Choice("partitioner", "curve", []string{"curve", "bisection", "by-character"},
			"How HRMS divides a clique within a site."),
		param.Number("bisect_above", "", 0.1, 0, 1e9,
			"For by-character: a clique is bisected if its communication over its computing is above this."),
		param.Switch("alp", true, "Pipelining: HRMS may give the patches over one heavy block to several processors."),
		param.Switch("release", true, "HRMS releases processors while its efficiency would be below min_efficiency."),
		param.Number("min_efficiency", "fraction", 0.8, 0, 1, "The least ratio of a step's ideal time to its predicted time."),
		param.Switch("aloc", true, "Out-of-core: HRMS pages when memory is short, instead of waiting."),
	}
}

func metrics() []simcore.Metric {
	return []simcore.Metric{
		{Name: "wait", Better: simcore.Lower, Unit: "s", Headline: true, Doc: "From the submission to the first step."},
		{
			Name: "suspended_time", Better: simcore.Lower, Unit: "s", Headline: true,
			Doc: "Time after the first step with too few processors to run.",
		},
		{Name: "execution", Better: simcore.Lower, Unit: "s", Doc: "From the first step to the end, with any suspensions."},
		{Name: "response", Better: simcore.Lower, Unit: "s", Headline: true, Doc: "Wait and execution."},
		{
			Name: "processor_time", Better: simcore.Lower, Unit: "processor-s",
			Doc: "Equation 6: processors held while running, weighted by speed over the grid's mean.",
		},
		{Name: "mean_processors", Headline: true, Doc: "Equation 7: processor_time over execution."},
		{Name: "efficiency", Better: simcore.Higher, Unit: "fraction", Doc: "The part of processor_time spent advancing cells."},
		{Name: "work", Unit: "cells", Doc: "Cells advanced by all processors."},
		{Name: "utilization", Unit: "fraction", Doc: "Processors that local jobs alone keep busy, up to the horizon."},
		{
			Name: "local_delay", Better: simcore.Lower, Unit: "s",
			Doc: "Mean extra wait of the local jobs that queue while the application is there.",
		},
		{Name: "communication_time", Better: simcore.Lower, Unit: "s", Doc: "Exchange of boundaries, on each step's slowest processor."},
		{Name: "migration_time", Better: simcore.Lower, Unit: "s", Doc: "Moving data to new owners."},
		{Name: "paging_time", Better: simcore.Lower, Unit: "s", Doc: "Moving data to and from disk, on each step's slowest processor."},
		{
			Name: "held_while_waiting", Better: simcore.Lower, Unit: "processor-s",
			Doc: "What a baseline holds at some sites while it waits for the others.",
		},
		{Name: "repartitions", Count: true, Doc: "Regrids at which the load imbalance factor caused a new partition."},
		{Name: "reschedules", Count: true, Doc: "Regrids at which HRMS changed its processors or resumed."},
		{
			Name: "stopped", Better: simcore.Lower, Count: true, Horizon: true,
			Doc: "1 if the horizon came first; times are then lower bounds.",
		},
	}
}

// ignored lists the parameters that have no effect on a scenario.
func (s *scenario) ignored(given simcore.Params) []simcore.Ignored {
	audit := param.Audit{Declared: Study{}.Describe().Params, Given: given}
	audit.Note(given["trace"] != simcore.Text("synthetic"), "trace", `it is for trace = "synthetic"`,
		"synthetic_width", "synthetic_levels", "synthetic_regrids", "synthetic_regions", "synthetic_seed")
	everySiteHasOwn := true
	for site := range s.grid {
		audit.Note(s.sources == nil, "local_load", "the sites have no jobs of their own", "local_jobs", siteLogParam(site))
		everySiteHasOwn = everySiteHasOwn && given[siteLogParam(site)].IsSet()
	}
	audit.Note(everySiteHasOwn, "local_jobs_1", "every site has a log of its own", "local_jobs")
	readsLog := slices.ContainsFunc(s.sources, func(source localSource) bool { return !source.generated })
	audit.Note(!readsLog, "local_jobs", "it is for a log of local jobs", "columns")

	scheme := given["scheme"].String()
	audit.Note(scheme != "hrms", "scheme", "it is for the scheme hrms",
		"beta", "min_processors", "cliques", "uniform_cliques", "partitioner", "bisect_above", "alp", "release", "min_efficiency", "aloc")
	audit.Note(scheme == "hrms", "scheme", "it is for the schemes baseline and static", "baseline_processors")
	audit.Note(scheme == "static", "scheme", "the scheme static never repartitions", "gamma", "lif")
	audit.Note(scheme == "hrms" && given["aloc"].Bool(), "aloc", "it is for paging without ALOC", "thrashing")
	audit.Note(!given["release"].Bool(), "release", "no processor is released", "min_efficiency")
	audit.Note(given["partitioner"].String() != "by-character", "partitioner", "it is for by-character", "bisect_above")
	return audit.Ignored
}
