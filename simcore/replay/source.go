package replay

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/resample"
	"github.com/gridsweep/gridsweep/simcore/internal/reuse"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/simcore/internal/site"
	"github.com/gridsweep/gridsweep/workloads"
)

// A source gives each replication its jobs.
type source struct {
	machine
	// draw may use the memory of dst, which is empty.
	draw func(ctx context.Context, dst []workloads.Job, replication simcore.Replication) (sample, error)
	// isShuffled says that the log's weeks are resampled, so that runs also report its means with them in order.
	isShuffled bool
	// random says that replications differ, and steady that they are long enough to be cut for warm-up.
	random, steady bool
	// replications is how many there are, or 0 if there is no end to them.
	replications int
	// original is the part of the cleaned log that jobs are drawn from, or a typical generated workload.
	// runnable is the same without the jobs that the machine can never run.
	original, runnable joblog.Log
	// These two are of the original's records.
	roster roster
	fit    fit
	// stretch is the factor on the original's submit times that gives the load.
	stretch float64
	// start and end bound the bins that all replications share.
	start, end float64
	notes      []string
}

// A sample is the jobs of one run.
type sample struct {
	jobs []workloads.Job
	// isShared says that they are the log's own, of which a run must change only a copy.
	isShared bool
	records  []workloads.Record
	// details is nil, or has one for each of records.
	details []workloads.Detail
	roster  roster
	fit     fit
	// The jobs' times from origin to submission are yet to be multiplied by stretch.
	origin, stretch float64
	// opened is the time on the log's clock at which the sample's own reads 0, or for drawn weeks the same time of the week.
	opened float64
	// renumber says that the jobs get new ids, since a resampling may repeat one.
	renumber bool
	// links is nil unless jobs wait for others to end.
	links []resample.Link
	// needs has a list for each member, which has one for each of records, and is nil on a count of processors.
	needs [][]sched.NodeNeed
}

func prepareSource(ctx context.Context, params simcore.Params, ms members, shared *simcore.Shared) (source, error) {
	from, to := params["part_from"].Float(), params["part_to"].Float()
	if from >= to {
		return source{}, simcore.Errorf(partParam(params), "part_from (%v) must be below part_to (%v)", from, to)
	}
	if params["infer_outages"].Bool() && (params["resample"].String() != "none" || params["load"].IsSet()) {
		return source{}, simcore.Errorf("infer_outages", "they are at the log's own times, which resample and load would change")
	}
	if _, isFile := params["trace"].File(); !isFile {
		return prepareGenerated(ctx, params, ms, shared)
	}
	options := workloads.CleanOptions{
		Processors:   params["processors"].Int(),
		AllowOverrun: params["overrun"].String() == "allow",
	}
	if ms.judgeSize() {
		options.Processors = math.MaxInt32
	}
	log, err := joblog.Read(params, options, shared)
	if err != nil {
		return source{}, err
	}
	return prepareLog(log, params, ms, shared)
}

// newSource fits a log to the machine, cuts out its part and finds the stretch that gives the load.
func newSource(log joblog.Log, params simcore.Params, ms members, shared *simcore.Shared) (s source, err error) {
	s.machine, s.notes, err = newMachine(log, params, ms)
	if err != nil {
		return s, err
	}
	s.fit, err = s.machine.fit(log, shared)
	if err != nil {
		return s, err
	}
	s.notes = slices.Concat(log.Notes(), s.notes, s.fit.notes)
	s.original, err = partOf(log, params)
	if err != nil {
		return s, err
	}
	s.runnable = s.original
	if only := s.fit.each[0]; s.fit.dropsAny || only.nodes != nil {
		type key struct {
			first  *workloads.Job
			jobs   int
			sites  simcore.Value
			nodes  *site.Fitting
			memory int64
			size   int
		}
		s.runnable.Workload = new(*s.original.Workload)
		jobs := s.original.Jobs
		alike := key{&jobs[0], len(jobs), params["sites"], only.nodes, only.memory, only.processors}
		if ms.isGrid() && ms.any((*member).isSlurm) {
			shared = new(simcore.Shared) // Limits decide too, and the key lacks them.
		}
		s.runnable.Jobs, _ = simcore.Share(shared, alike, func() ([]workloads.Job, error) { return s.fit.admit(slices.Clone(jobs)), nil })
	}
	if len(s.runnable.Jobs) == 0 {
		return s, simcore.Errorf(partParam(params), "no job in that part of %s can run on the machine", params["trace"])
	}
	s.stretch, err = s.stretchFor(s.original.Jobs, params["load"])
	if err != nil {
		return s, fmt.Errorf("%s: %w", params["trace"], err)
	}
	return s, nil
}

// prepareLog makes a source of one log: as it stands, or resampled.
func prepareLog(log joblog.Log, params simcore.Params, ms members, shared *simcore.Shared) (source, error) {
	s, err := newSource(log, params, ms, shared)
	if err != nil {
		return source{}, err
	}
	s.roster, _ = simcore.Share(shared, &log.Records[0], func() (roster, error) { return newRoster(log.Records), nil })
	switch params["resample"].String() {
	case "weeks":
		err = s.drawWeeks(params)
	case "user-weeks":
		err = s.drawUserWeeks(log.Workload, params, shared)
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
	log.Workload = new(*log.Workload)
	log.Jobs = resample.Part(log.Jobs, params["part_from"].Float(), params["part_to"].Float())
	if len(log.Jobs) == 0 {
		return log, simcore.Errorf(partParam(params), "no job is submitted in that part of %s", params["trace"])
	}
	return log, nil
}

// sampleOf makes a sample of jobs that were taken from the original and put on a clock that starts at 0.
func (s *source) sampleOf(jobs []workloads.Job) sample {
	return sample{
		jobs: jobs, details: s.details(), opened: s.original.Jobs[0].Submit,
		records: s.original.Records, roster: s.roster, fit: s.fit, stretch: s.stretch, renumber: true,
	}
}

// whole is the original as it stands, on its own clock.
func (s *source) whole() sample {
	whole := s.sampleOf(s.original.Jobs)
	whole.isShared = true
	whole.origin = s.original.Jobs[0].Submit
	whole.renumber = false
	whole.opened = 0
	return whole
}

func (s *source) drawWhole() {
	s.start = s.original.Jobs[0].Submit
	s.end = s.start + workloads.Span(s.original.Jobs)*s.stretch
	s.draw = func(_ context.Context, _ []workloads.Job, _ simcore.Replication) (sample, error) {
		return s.whole(), nil
	}
}

func (s *source) drawWeeks(params simcore.Params) error {
	weeks, err := resample.NewWeeks(s.original.Jobs, params["block_weeks"].Int())
	if err != nil {
		return fmt.Errorf("%s: %w", params["trace"], err)
	}
	s.random = true
	s.steady = true
	s.isShuffled = true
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
		drawn := s.sampleOf(weeks.Draw(dst, replication.Stream("user weeks")))
		drawn.opened = weeks.First()
		return drawn, nil
	}
	return nil
}
