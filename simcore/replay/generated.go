package replay

import (
	"cmp"
	"context"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/workloads"
)

// typicalJobs is the size of the sample that tells how long a generated workload lasts.
const typicalJobs = 50_000

// prepareGenerated gives each replication jobs of its own, or windows or user-weeks of one generated log.
func prepareGenerated(ctx context.Context, params simcore.Params, ms members, shared *simcore.Shared) (source, error) {
	name := params["trace"].String()
	processors := cmp.Or(params["processors"].Int(), 128)
	switch {
	case params["processors"].IsSet():
	case ms.isGrid():
		processors = ms.largest()
	case ms[0].hasNodes():
		processors = ms[0].cluster.OriginalCores
	}
	var model joblog.Generator = workloads.Lublin{Processors: processors}
	if name == "synthetic" {
		model = workloads.Synthetic{Processors: processors}
	}
	jobs := params["jobs"].Int()
	if resampling := params["resample"].String(); resampling == "windows" || resampling == "user-weeks" {
		log, err := fixedLog(ctx, model, jobs, shared)
		if err != nil {
			return source{}, err
		}
		return prepareLog(log, params, ms, shared)
	}
	typical, err := fixedLog(ctx, model, typicalJobs, shared)
	if err != nil {
		return source{}, err
	}
	s, err := newSource(typical, params, ms, shared)
	if err != nil {
		return source{}, err
	}
	s.random = true
	s.steady = true
	duration := workloads.Span(typical.Jobs) * s.stretch * float64(jobs) / typicalJobs
	s.end = duration * (params["part_to"].Float() - params["part_from"].Float())
	s.draw = func(ctx context.Context, _ []workloads.Job, replication simcore.Replication) (sample, error) {
		log, err := joblog.Generate(ctx, model, jobs, replication.Stream(name))
		if err != nil {
			return sample{}, err
		}
		return s.generatedSample(log, params)
	}
	return s, nil
}

// generatedSample treats one replication's jobs as newSource does a log.
func (s *source) generatedSample(log joblog.Log, params simcore.Params) (drawn sample, err error) {
	drawn.fit, err = s.machine.fit(log, new(simcore.Shared))
	if err != nil {
		return sample{}, err
	}
	log, err = partOf(log, params)
	if err != nil {
		return sample{}, err
	}
	if params["part_from"].Float() > 0 {
		// The bins start at 0.
		origin := log.Jobs[0].Submit
		for i := range log.Jobs {
			log.Jobs[i].Submit -= origin
		}
	}
	drawn.jobs = log.Jobs
	drawn.records = log.Records
	drawn.roster = newRoster(log.Records)
	drawn.stretch, err = s.stretchFor(log.Jobs, params["load"])
	return drawn, err
}

// fixedLog generates the one log of that size that no seed changes.
func fixedLog(ctx context.Context, model joblog.Generator, jobs int, shared *simcore.Shared) (joblog.Log, error) {
	type key struct {
		model joblog.Generator
		jobs  int
	}
	return simcore.Share(shared, key{model, jobs}, func() (joblog.Log, error) {
		return joblog.Generate(ctx, model, jobs, simcore.Replication{}.Stream("typical"))
	})
}
