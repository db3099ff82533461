package replay

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/resample"
	"github.com/gridsweep/gridsweep/simcore/internal/reuse"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/workloads"
)

// A source gives each replication its jobs.
type source struct {
	// draw may use the memory of dst, which is empty.
	draw func(ctx context.Context, dst []workloads.Job, replication simcore.Replication) (sample, error)
	// hasRecorded says that the runs also report the means of the log as it stands.
	hasRecorded bool
	// random says that replications differ, and steady that they are long enough to be cut for warm-up.
	random, steady bool
	// replications is how many there are, or 0 if there is no end to them.
	replications int
	// original is the cleaned log, or a typical generated workload.
	original joblog.Log
	roster   roster
	// load is the offered load to expect, and stretch the factor on the original's submit times that gives it.
	load, stretch float64
	// memory is the machine's, in KB, and 0 where it is not a resource.
	memory int64
	// site and fitting, which is that of the original, are nil on a count of processors.
	site    *site
	fitting *fitting
	// start and end bound the bins that all replications share.
	start, end float64
	notes      []string
}

// A sample is the jobs of one run, which the run may change.
type sample struct {
	jobs    []workloads.Job
	records []workloads.Record
	roster  roster
	// The jobs' times from origin to submission are yet to be multiplied by stretch.
	origin, stretch float64
	// links is nil unless jobs wait for others to end.
	links    []resample.Link
	dropped  int
	renumber bool
	// These are nil on a count of processors. needs goes with records.
	fitting    *fitting
	needs      []sched.NodeNeed
	placements *placements
}

func prepareSource(ctx context.Context, params simcore.Params, site *site, shared *simcore.Shared) (source, error) {
	from, to := params["part_from"].Float(), params["part_to"].Float()
	if from >= to {
		return source{}, simcore.Errorf(partParam(params), "part_from (%v) must be below part_to (%v)", from, to)
	}
	if params["infer_outages"].Bool() && (params["resample"].String() != "none" || params["load"].IsSet()) {
		return source{}, simcore.Errorf("infer_outages", "they are at the log's own times, which resample and load would change")
	}
	if _, isFile := params["trace"].File(); !isFile {
		return prepareGenerated(ctx, params, site, shared)
	}
	options := workloads.CleanOptions{Processors: site.processors(params), AllowOverrun: params["overrun"].String() == "allow"}
	// Under slurm a job runs for as long as the log says, since Slurm's own grace is in that.
	options.AllowOverrun = options.AllowOverrun || site != nil && site.isSlurm
	log, err := joblog.Read(params, options, shared)
	if err != nil {
		return source{}, err
	}
	return prepareLog(log, params, site, shared)
}

// prepareLog makes a source of one log: as it stands, or resampled.
func prepareLog(log joblog.Log, params simcore.Params, site *site, shared *simcore.Shared) (source, error) {
	s, err := newSource(log, params, site, shared)
	if err != nil {
		return source{}, err
	}
	s.roster, _ = simcore.Share(shared, &log.Records[0], func() (roster, error) { return newRoster(log.Records), nil })
	uncut := s.original.Workload
	type part struct {
		workload *workloads.Workload
		from, to simcore.Value
	}
	s.original, err = simcore.Share(shared, part{uncut, params["part_from"], params["part_to"]}, func() (joblog.Log, error) {
		return partOf(s.original, params)
	})
	if err != nil {
		return source{}, err
	}
	s.load, s.stretch, err = scaling(s.original.Workload, params["load"])
	if err != nil {
		return source{}, fmt.Errorf("%s: %w", params["trace"], err)
	}
	switch params["resample"].String() {
	case "weeks":
		err = s.drawWeeks(params)
	case "user-weeks":
		err = s.drawUserWeeks(uncut, params, shared)
	case "windows":
		err = s.drawWindows(params)
	default:
		s.drawWhole()
	}
	return s, err
}

// partParam names the parameter to blame for a bad part.
func partParam(params simcore.Params) string {
	if params["part_from"].Float() > 0 {
		return "part_from"
	}
	return "part_to"
}

// partOf keeps the jobs between part_from and part_to. They share the log's memory.
func partOf(log joblog.Log, params simcore.Params) (joblog.Log, error) {
	part := *log.Workload
	part.Jobs = resample.Part(log.Jobs, params["part_from"].Float(), params["part_to"].Float())
	switch len(part.Jobs) {
	case len(log.Jobs):
		return log, nil
	case 0:
		return log, simcore.Errorf(partParam(params), "no job is submitted in that part of %s", params["trace"])
	}
	log.Workload = &part
	part.Unestimated = 0
	for i := range part.Jobs {
		if log.Record(i).RequestedTime <= 0 {
			part.Unestimated++
		}
	}
	return log, nil
}

// scaling returns the offered load to expect, and the factor on submit times that gives it.
func scaling(workload *workloads.Workload, target simcore.Value) (load, factor float64, err error) {
	if !target.IsSet() {
		return workloads.OfferedLoad(workload.Jobs, workload.Processors), 1, nil
	}
	factor, err = workload.StretchFor(target.Float())
	return target.Float(), factor, err
}

// sampleOf makes a sample of jobs that were taken from the original and put on a clock that starts at 0.
func (s *source) sampleOf(jobs []workloads.Job) sample {
	drawn := sample{
		jobs: jobs, records: s.original.Records, roster: s.roster,
		stretch: s.stretch, dropped: s.original.Dropped.Total(), renumber: true,
	}
	return drawn.on(s.fitting)
}

// on returns the sample on a machine of nodes, if there is a fitting.
func (drawn sample) on(f *fitting) sample {
	if f != nil {
		drawn.fitting = f
		drawn.needs = f.needs
	}
	return drawn
}

// whole is the original as it stands, on its own clock.
func (s *source) whole(dst []workloads.Job) sample {
	whole := s.sampleOf(append(dst, s.original.Jobs...))
	whole.origin = s.original.Jobs[0].Submit
	whole.renumber = false
	return whole
}

func (s *source) drawWhole() {
	s.start = s.original.Jobs[0].Submit
	s.end = s.start + workloads.Span(s.original.Jobs)*s.stretch
	s.draw = func(_ context.Context, dst []workloads.Job, _ simcore.Replication) (sample, error) {
		return s.whole(dst), nil
	}
}

func (s *source) drawWeeks(params simcore.Params) error {
	weeks, err := s.original.Weeks(params["block_weeks"].Int())
	if err != nil {
		return fmt.Errorf("%s: %w", params["trace"], err)
	}
	s.random = true
	s.steady = true
	s.hasRecorded = true
	s.end = weeks.Duration() * s.stretch
	s.draw = func(_ context.Context, dst []workloads.Job, replication simcore.Replication) (sample, error) {
		dst = weeks.Draw(reuse.Emptied(dst, len(s.original.Jobs)), replication.Stream("weeks"))
		if len(dst) == 0 {
			return sample{}, errors.New("every week drawn is empty; the log is too sparse to resample")
		}
		return s.sampleOf(dst), nil
	}
	return nil
}

func (s *source) drawUserWeeks(uncut *workloads.Workload, params simcore.Params, shared *simcore.Shared) error {
	need := joblog.Need{Field: joblog.User, By: `resample = "user-weeks"`, Otherwise: "they count as one user's"}
	notes, err := s.original.Check(params["trace"].String(), need)
	if err != nil {
		return err
	}
	type cut struct {
		workload *workloads.Workload
		from, to float64
		block    int
	}
	key := cut{uncut, params["part_from"].Float(), params["part_to"].Float(), params["block_weeks"].Int()}
	weeks, err := simcore.Share(shared, key, func() (*resample.UserWeeks, error) {
		return resample.NewUserWeeks(uncut.Jobs, s.original.Records, key.from, key.to, key.block)
	})
	if err != nil {
		return fmt.Errorf("%s: %w", params["trace"], err)
	}
	s.notes = slices.Concat(s.notes, notes)
	s.random = true
	s.end = weeks.Duration() * s.stretch
	s.draw = func(_ context.Context, dst []workloads.Job, replication simcore.Replication) (sample, error) {
		return s.sampleOf(weeks.Draw(dst, replication.Stream("user weeks"))), nil
	}
	return nil
}
