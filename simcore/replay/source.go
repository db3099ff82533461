package replay

import (
	"cmp"
	"fmt"
	"math/rand/v2"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/workloads"
)

// A source gives each replication its jobs.
type source struct {
	// draw appends to dst.
	draw func(dst []workloads.Job, replication simcore.Replication) (sample, error)
	// asRecorded gives the log that draw resamples, and is nil where it does not.
	asRecorded func(dst []workloads.Job) sample
	random     bool
	// original is the cleaned log, or a typical generated workload.
	original joblog.Log
	load     float64
	// memory is the machine's, in KB, and 0 where it is not a resource.
	memory int64
	// start and end bound the bins that all replications share.
	start, end float64
	notes      []string
}

// A sample is the jobs of one run, which the run may change.
type sample struct {
	jobs     []workloads.Job
	records  []workloads.Record
	dropped  int
	renumber bool
}

func prepareLog(params simcore.Params, shared *simcore.Shared) (source, error) {
	file, _ := params["trace"].File()
	log, err := joblog.Read(params, workloads.CleanOptions{Processors: params["processors"].Int(), AllowOverrun: params["overrun"].String() == "allow"}, shared)
	if err != nil {
		return source{}, err
	}
	s, err := newSource(log, params, shared)
	if err != nil {
		return source{}, err
	}
	workload := s.original.Workload
	load, factor, err := scaling(workload, params["load"])
	if err != nil {
		return source{}, fmt.Errorf("%s: %w", file.Path, err)
	}
	s.load = load
	first := workload.Jobs[0].Submit
	asRecorded := func(dst []workloads.Job) sample {
		dst = append(dst, workload.Jobs...)
		if factor != 1 {
			workloads.Stretch(dst, first, factor)
		}
		return sample{jobs: dst, records: log.Records, dropped: workload.Dropped.Total()}
	}
	if params["resample"].String() == "none" {
		s.start, s.end = first, first+workloads.Span(workload.Jobs)*factor
		s.draw = func(dst []workloads.Job, _ simcore.Replication) (sample, error) { return asRecorded(dst), nil }
		return s, nil
	}
	weeks, err := workload.Weeks(params["block_weeks"].Int())
	if err != nil {
		return source{}, fmt.Errorf("%s: %w", file.Path, err)
	}
	s.random, s.asRecorded, s.end = true, asRecorded, weeks.Duration()*factor
	s.draw = func(dst []workloads.Job, replication simcore.Replication) (sample, error) {
		dst = weeks.Draw(dst, replication.Stream("weeks"))
		workloads.Stretch(dst, 0, factor)
		return sample{jobs: dst, records: log.Records, dropped: workload.Dropped.Total(), renumber: true}, nil
	}
	return s, nil
}

// scaling returns the offered load to expect, and the factor on submit times that gives it.
func scaling(workload *workloads.Workload, target simcore.Value) (load, factor float64, err error) {
	if !target.IsSet() {
		return workloads.OfferedLoad(workload.Jobs, workload.Processors), 1, nil
	}
	factor, err = workload.StretchFor(target.Float())
	return target.Float(), factor, err
}

// typicalJobs is the size of the sample that tells how long a generated workload lasts.
const typicalJobs = 50_000

// A generator is a comparable model of jobs.
type generator interface {
	Generate(jobs int, rng *rand.Rand) *workloads.Trace
}

func generate(model generator, jobs int, rng *rand.Rand) (joblog.Log, error) {
	trace := model.Generate(jobs, rng)
	workload, err := trace.Clean(workloads.CleanOptions{})
	return joblog.Log{Workload: workload, Records: trace.Records}, err
}

func prepareGenerated(params simcore.Params, shared *simcore.Shared) (source, error) {
	name, processors := params["trace"].String(), cmp.Or(params["processors"].Int(), 128)
	var model generator = workloads.Lublin{Processors: processors}
	if name == "synthetic" {
		model = workloads.Synthetic{Processors: processors}
	}
	typical, err := simcore.Share(shared, model, func() (joblog.Log, error) {
		return generate(model, typicalJobs, simcore.Replication{}.Stream("typical"))
	})
	if err != nil {
		return source{}, err
	}
	s, err := newSource(typical, params, shared)
	if err != nil {
		return source{}, err
	}
	load, factor, err := scaling(s.original.Workload, params["load"])
	if err != nil {
		return source{}, err
	}
	jobs := params["jobs"].Int()
	s.random, s.load, s.end = true, load, workloads.Span(typical.Jobs)*factor*float64(jobs)/typicalJobs
	if params["resample"].String() != "none" {
		s.notes = append(s.notes, "resample has no effect: every replication generates its own jobs")
	}
	s.draw = func(_ []workloads.Job, replication simcore.Replication) (sample, error) {
		log, err := generate(model, jobs, replication.Stream(name))
		if err == nil {
			log, err = withinMemory(log, s.memory)
		}
		if err != nil {
			return sample{}, err
		}
		_, factor, err := scaling(log.Workload, params["load"])
		workloads.Stretch(log.Jobs, 0, factor)
		return sample{jobs: log.Jobs, records: log.Records, dropped: log.Dropped.Total()}, err
	}
	return s, nil
}
