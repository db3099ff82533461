package replay

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/gridsweep/gridsweep/simcore"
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
	original *workloads.Workload
	load     float64
	// start and end bound the bins that all replications share.
	start, end float64
	notes      []string
}

// A sample is the jobs of one run, which the run may change.
type sample struct {
	jobs     []workloads.Job
	records  []workloads.Record
	renumber bool
}

func prepareLog(params simcore.Params, shared *simcore.Shared) (source, error) {
	file, _ := params["trace"].File()
	trace, workload, err := readLog(file, params, shared)
	if err != nil {
		return source{}, err
	}
	load, factor, err := scaling(workload, params["load"])
	if err != nil {
		return source{}, fmt.Errorf("%s: %w", file.Path, err)
	}
	s := source{original: workload, load: load}
	first := workload.Jobs[0].Submit
	asRecorded := func(dst []workloads.Job) sample {
		dst = append(dst, workload.Jobs...)
		if factor != 1 {
			workloads.Stretch(dst, first, factor)
		}
		return sample{jobs: dst, records: trace.Records}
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
		return sample{jobs: dst, records: trace.Records, renumber: true}, nil
	}
	return s, nil
}

// readLog parses a file once in a sweep, and cleans it once for each machine.
func readLog(file simcore.File, params simcore.Params, shared *simcore.Shared) (*workloads.Trace, *workloads.Workload, error) {
	type reading struct {
		content string
		options workloads.ReadOptions
	}
	read := reading{file.SHA256, workloads.ReadOptions{SkipMalformed: params["skip_malformed"].Bool()}}
	trace, err := simcore.Share(shared, read, func() (trace *workloads.Trace, err error) {
		err = file.Read(func(r io.Reader) error {
			trace, err = workloads.Read(file.Path, r, read.options)
			return err
		})
		return trace, err
	})
	if errors.Is(err, workloads.ErrMalformed) {
		err = fmt.Errorf("%w; --skip-malformed skips and counts such records", err)
	}
	if err != nil {
		return nil, nil, err
	}
	type cleaning struct {
		reading
		options workloads.CleanOptions
	}
	clean := cleaning{read, workloads.CleanOptions{Processors: params["processors"].Int(), AllowOverrun: params["overrun"].String() == "allow"}}
	workload, err := simcore.Share(shared, clean, func() (*workloads.Workload, error) { return trace.Clean(clean.options) })
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	return trace, workload, nil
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

func prepareGenerated(params simcore.Params, shared *simcore.Shared) (source, error) {
	model := workloads.Lublin{Processors: cmp.Or(params["processors"].Int(), 128)}
	typical, err := simcore.Share(shared, model, func() (*workloads.Workload, error) {
		return model.Generate(typicalJobs, simcore.Replication{}.Stream("typical")).Clean(workloads.CleanOptions{})
	})
	if err != nil {
		return source{}, err
	}
	load, factor, err := scaling(typical, params["load"])
	if err != nil {
		return source{}, err
	}
	jobs := params["jobs"].Int()
	s := source{random: true, original: typical, load: load, end: workloads.Span(typical.Jobs) * factor * float64(jobs) / typicalJobs}
	if params["resample"].String() != "none" {
		s.notes = []string{"resample has no effect: every replication generates its own jobs"}
	}
	s.draw = func(_ []workloads.Job, replication simcore.Replication) (sample, error) {
		trace := model.Generate(jobs, replication.Stream("lublin"))
		workload, err := trace.Clean(workloads.CleanOptions{})
		if err != nil {
			return sample{}, err
		}
		_, factor, err := scaling(workload, params["load"])
		workloads.Stretch(workload.Jobs, 0, factor)
		return sample{jobs: workload.Jobs, records: trace.Records}, err
	}
	return s, nil
}
