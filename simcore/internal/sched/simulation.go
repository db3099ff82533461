package sched

import (
	"context"
	"fmt"
	"math"

	"github.com/gridsweep/gridsweep/simcore/internal/machine"
	"github.com/gridsweep/gridsweep/simcore/internal/resample"
	"github.com/gridsweep/gridsweep/simcore/internal/reuse"
	"github.com/gridsweep/gridsweep/simcore/policy"
	"github.com/gridsweep/gridsweep/workloads"
	"github.com/gridsweep/gridsweep/workloads/plural"
)

// A Setup is one run: a machine and the jobs that come to it.
type Setup struct {
	Config
	// Jobs each fit the machine. They are in submit order, unless there are Links.
	Jobs []workloads.Job
	// Records may be nil under FCFS and EASY with no memory, no Estimator and no need of Details.
	Records []workloads.Record
	// Estimator, unless it is nil, overwrites each job's estimate when the job is submitted.
	Estimator *Estimator
	// Links, unless it is nil, has for each job the one that must end before it is submitted.
	Links []resample.Link
	// On a Machine, NodeNeeds has one for each record, and Placed, unless it is nil, is told what each job gets.
	NodeNeeds []NodeNeed
	Placed    func(job int, shares []machine.Share)
}

// Plain is the setup of EASY in the order of arrival, on processors alone.
func Plain(jobs []workloads.Job, processors int) Setup {
	return Setup{Config: Config{Capacity: policy.Resources{Processors: processors}, Rule: EASY}, Jobs: jobs}
}

// A Schedule is the outcome of a run. Each slice has an entry for each job.
type Schedule struct {
	// Jobs are those of the setup, in the order and at the times that they were submitted.
	Jobs  []workloads.Job
	Start []float64
	// Backfilled says that a job started while an older one went on waiting.
	Backfilled []bool
	// Promised is the start that a job was given on arrival, or nil if the rule gives none.
	Promised []float64
}

// A Simulation drives a Cluster through a workload. One may make many runs in turn, and reuses its memory.
type Simulation struct {
	cluster  Cluster
	schedule Schedule
	finishes finishes
	// arrived counts the jobs of the schedule that were submitted, and total those that will be.
	arrived, total int
	nextArrival    float64
	// records is nil if nothing reads them.
	records      []workloads.Record
	needsDetails bool
	estimator    *Estimator
	// dependents, unless it is nil, adds jobs to the schedule as their times become known.
	dependents *dependents
	nodeNeeds  []NodeNeed
	placed     func(job int, shares []machine.Share)
}

// instantsPerCheck is how many instants pass between two checks of the context. A rule whose passes can be long checks it too.
const instantsPerCheck = 64

// Run schedules every job. The schedule is valid until the next call.
func (s *Simulation) Run(ctx context.Context, setup Setup) (Schedule, error) {
	s.reset(setup)
	var guard wakeGuard
	wakes := setup.Rule == Custom || setup.Rule == Slurm
	for instants := uint(0); s.cluster.oldest < s.total; instants++ {
		if instants%instantsPerCheck == 0 && ctx.Err() != nil {
			return Schedule{}, ctx.Err()
		}
		now := s.nextTime()
		if now > math.MaxFloat64 {
			return Schedule{}, fmt.Errorf("the policy left %s waiting on an idle machine after the last arrival", plural.Count(s.waiting(), "job"))
		}
		if wakes {
			if err := guard.check(s, now); err != nil {
				return Schedule{}, err
			}
		}
		if err := s.step(ctx, now); err != nil {
			return Schedule{}, err
		}
	}
	if observer, ok := setup.Policy.(policy.Observer); ok {
		s.drain(observer)
	}
	s.schedule.Promised = s.cluster.promised
	return s.schedule, nil
}

func (s *Simulation) reset(setup Setup) {
	n := len(setup.Jobs)
	s.cluster.Reset(setup.Config)
	s.cluster.jobs = reuse.Emptied(s.cluster.jobs, n)
	s.schedule = Schedule{
		Jobs:       setup.Jobs,
		Start:      reuse.Emptied(s.schedule.Start, n)[:n],
		Backfilled: reuse.Emptied(s.schedule.Backfilled, n)[:n],
	}
	s.finishes.reset()
	s.arrived = 0
	s.total = n
	s.estimator = setup.Estimator
	s.nodeNeeds = setup.NodeNeeds
	s.placed = setup.Placed
	s.needsDetails = setup.NeedsDetails()
	s.records = nil
	if s.needsDetails || s.estimator != nil || setup.Capacity.Memory > 0 || setup.Rule == Conservative || setup.Machine != nil {
		s.records = setup.Records
	}
	s.dependents = nil
	if setup.Links != nil {
		s.dependents = newDependents(setup.Jobs, setup.Links)
		s.schedule.Jobs = make([]workloads.Job, 0, n)
	}
	s.findNextArrival()
}

// findNextArrival gives +Inf if no job is known to come.
func (s *Simulation) findNextArrival() {
	switch {
	case s.arrived < len(s.schedule.Jobs):
		// Adding zero turns -0 into 0.
		s.nextArrival = s.schedule.Jobs[s.arrived].Submit + 0
	case s.dependents != nil:
		s.nextArrival = s.dependents.due.NextTime()
	default:
		s.nextArrival = math.Inf(1)
	}
}

// nextTime is that of the next instant at which anything happens, or +Inf.
func (s *Simulation) nextTime() float64 {
	// Times are never negative, so their bits are in the same order as they are, and the least takes no branch.
	arrival := math.Float64bits(s.nextArrival)
	finish := math.Float64bits(s.finishes.next)
	wake := math.Float64bits(s.cluster.NextWake())
	return math.Float64frombits(min(arrival, finish, wake))
}

// step applies an instant's finishes, then its submissions, and makes one pass.
func (s *Simulation) step(ctx context.Context, now float64) error {
	for s.finishes.next <= now {
		s.finish(s.finishes.pop(), now)
	}
	if s.dependents != nil {
		s.schedule.Jobs = s.dependents.appendDue(s.schedule.Jobs, now)
		s.findNextArrival()
	}
	for s.nextArrival <= now {
		job := &s.schedule.Jobs[s.arrived]
		if s.records == nil {
			// With its estimate for a limit, a job that outlives that is expected to end now.
			s.cluster.Submit(now, policy.Resources{Processors: job.Size}, job.Estimate, job.Estimate)
		} else {
			s.submitRecorded(job, &s.records[job.Record])
		}
		s.arrived++
		s.findNextArrival()
	}
	started, err := s.cluster.Pass(ctx, now)
	for _, id := range started {
		s.schedule.Start[id] = now
		s.schedule.Backfilled[id] = id > s.cluster.oldest
		s.finishes.add(now+s.schedule.Jobs[id].Runtime, id)
		if s.placed != nil {
			s.placed(id, s.cluster.Shares(id))
		}
	}
	return err
}

func (s *Simulation) finish(id int, now float64) {
	s.cluster.Finish(now, id)
	if s.estimator != nil {
		job := &s.schedule.Jobs[id]
		s.estimator.Observe(job, &s.records[job.Record], now)
	}
	if s.dependents != nil {
		s.dependents.release(id, now)
	}
}

// submitRecorded submits a job with what only its record tells.
func (s *Simulation) submitRecorded(job *workloads.Job, record *workloads.Record) {
	limit := max(0, record.RequestedTime)
	if s.estimator != nil {
		job.Estimate = s.estimator.Predict(job, record)
		if limit > 0 {
			job.Estimate = min(job.Estimate, limit)
		}
	}
	memory := Memory(job, record)
	need := policy.Resources{Processors: job.Size}
	if s.cluster.config.Capacity.Memory > 0 {
		need.Memory = memory
	}
	s.cluster.Submit(job.Submit, need, job.Estimate, limit)
	if s.nodeNeeds != nil {
		s.cluster.Locate(s.nodeNeeds[job.Record], job.Runtime)
	}
	if s.needsDetails {
		s.cluster.Describe(Details{LogSubmit: record.Submit, Memory: float64(memory) / KBPerMB, User: record.User, Queue: record.Queue})
	}
}

// drain tells a policy of the jobs that end after the last one has started.
func (s *Simulation) drain(observer policy.Observer) {
	for s.finishes.next <= math.MaxFloat64 {
		end := s.finishes.next
		observer.Finished(s.cluster.policyJob(s.finishes.pop()), end)
	}
}

// waiting counts the jobs that have arrived and not started.
func (s *Simulation) waiting() (count int) {
	for id := s.cluster.oldest; id < s.arrived; id++ {
		if !s.cluster.hasStarted(id) {
			count++
		}
	}
	return count
}
