package hrms

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/workloads"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

const (
	// typicalJobs is the sample that tells the Lublin model's own load. Its work is heavy-tailed, so this is large.
	typicalJobs  = 200_000
	maxLocalJobs = 5_000_000
	// minLocalLoad bounds the gaps, which the generator walks half an hour at a time.
	minLocalLoad = 0.001
	// namedSites may each have a log of their own.
	namedSites = 4
)

// A localSource gives one site its local jobs.
type localSource struct {
	// log is the user's, or a typical generated one with no records.
	log       joblog.Log
	generated bool
	// stretch multiplies the times between arrivals.
	stretch float64
}

// prepareLocal returns no sources for a grid with no local jobs.
func prepareLocal(
	ctx context.Context, params simcore.Params, g grid, duration float64, shared *simcore.Shared,
) (sources []localSource, warnings []string, err error) {
	for i := len(g); i < namedSites; i++ {
		if name := siteLogParam(i); params[name].IsSet() {
			return nil, nil, simcore.Errorf(name, "the grid has only %s", plural.Count(len(g), "site"))
		}
	}
	load := params["local_load"]
	if load.IsSet() && load.Float() == 0 {
		return nil, nil, nil
	}
	if load.IsSet() && load.Float() < minLocalLoad {
		return nil, nil, simcore.Errorf("local_load", "it must be 0, or at least %v", minLocalLoad)
	}
	var jobs float64
	for i, s := range g {
		if ctx.Err() != nil {
			return nil, nil, ctx.Err()
		}
		name := "local_jobs"
		if params[siteLogParam(i)].IsSet() {
			name = siteLogParam(i)
		}
		source, err := newLocalSource(params[name], params, s.Processors, shared)
		if err != nil {
			return nil, nil, simcore.Errorf(name, "%w", err)
		}
		if !source.generated {
			for _, note := range source.log.Notes() {
				warnings = append(warnings, fmt.Sprintf("%s on %d processors: %s", params[name], s.Processors, note))
			}
		}
		sources = append(sources, source)
		jobs += duration / source.meanGap()
	}
	if jobs > maxLocalJobs {
		const form = "a run would have %.3g local jobs, past the limit of %d; shorten horizon or lead_time, or lower local_load"
		return nil, nil, simcore.Errorf("horizon", form, jobs, maxLocalJobs)
	}
	return sources, warnings, nil
}

func siteLogParam(site int) string { return "local_jobs_" + strconv.Itoa(site+1) }

func newLocalSource(origin simcore.Value, params simcore.Params, processors int, shared *simcore.Shared) (localSource, error) {
	_, isFile := origin.File()
	log, err := localLog(origin, params, processors, shared)
	if err != nil {
		return localSource{}, err
	}
	source := localSource{log: log, generated: !isFile, stretch: 1}
	if load := params["local_load"]; load.IsSet() {
		var work float64
		for _, job := range log.Jobs {
			work += job.Runtime * float64(job.Size)
		}
		source.stretch = work / (float64(processors) * source.period()) / load.Float()
	}
	return source, nil
}

func localLog(origin simcore.Value, params simcore.Params, processors int, shared *simcore.Shared) (joblog.Log, error) {
	file, isFile := origin.File()
	if !isFile {
		model := workloads.Lublin{Processors: processors}
		typical, err := simcore.Share(shared, model, func() (*workloads.Workload, error) {
			return model.Generate(typicalJobs, simcore.Replication{}.Stream("typical")).Clean(workloads.CleanOptions{})
		})
		return joblog.Log{Workload: typical}, err
	}
	log, err := joblog.ReadFile(file, params, workloads.CleanOptions{Processors: processors}, shared)
	if err == nil && workloads.Span(log.Jobs) == 0 {
		err = fmt.Errorf("%s: all jobs arrive at once, so the log cannot be repeated", file.Path)
	}
	return log, err
}

func (s localSource) meanGap() float64 {
	return s.stretch * workloads.Span(s.log.Jobs) / float64(len(s.log.Jobs)-1)
}

// period is the length of the log with one mean gap from its last job round to its first.
func (s localSource) period() float64 { return s.meanGap() * float64(len(s.log.Jobs)) }

// draw returns the jobs that arrive from time 0 until then.
func (s localSource) draw(replication simcore.Replication, stream string, until float64) (drawn []workloads.Job) {
	if s.generated {
		return s.generate(replication, stream, until)
	}
	// The log goes round and round, from a random place.
	jobs, period := s.log.Jobs, s.period()
	for lap := -period * replication.Stream(stream).Float64(); ; lap += period {
		for _, job := range jobs {
			job.Submit = lap + (job.Submit-jobs[0].Submit)*s.stretch
			if job.Submit > until {
				return drawn
			}
			if job.Submit >= 0 {
				drawn = append(drawn, job)
			}
		}
	}
}

// generate starts again with more jobs if there are too few, since a longer trace begins with the shorter one.
func (s localSource) generate(replication simcore.Replication, stream string, until float64) []workloads.Job {
	model := workloads.Lublin{Processors: s.log.Processors, GapFactor: s.stretch}
	for count := int(math.Ceil(1.25*until/s.meanGap())) + 100; ; count *= 2 {
		records := model.Generate(count, replication.Stream(stream)).Records
		arrived := slices.IndexFunc(records, func(r workloads.Record) bool { return r.Submit > until })
		if arrived < 0 {
			continue
		}
		jobs := make([]workloads.Job, 0, arrived)
		for _, r := range records[:arrived] {
			if r.Runtime > 0 {
				jobs = append(jobs, workloads.Job{Submit: r.Submit, Runtime: r.Runtime, Estimate: r.Runtime, Size: int(r.Processors)})
			}
		}
		return jobs
	}
}
