package replay

import (
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
	"github.com/gridsweep/gridsweep/simcore/internal/resample"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
	"github.com/gridsweep/gridsweep/workloads"
)

// adjustments are what is done to a run's jobs once they are drawn.
type adjustments struct {
	dependencies      bool
	shake, shakeShare float64
	// fModel is unset where the requests stay as they are.
	fModel simcore.Value
}

func newAdjustments(params simcore.Params) adjustments {
	_, isFile := params["trace"].File()
	return adjustments{
		dependencies: isFile && params["dependencies"].Bool(), fModel: params["f_model"],
		shake: params["shake"].Float(), shakeShare: params["shake_share"].Float(),
	}
}

func (a *adjustments) shakes() bool { return a.shake > 0 && a.shakeShare > 0 }

func (a *adjustments) areRandom() bool { return a.shakes() || a.fModel.Float() > 0 }

// changesJobs reports whether a run may write to its jobs. If not, a log as it stands needs no copy.
func (s *scenario) changesJobs() bool {
	isAdjusted := s.stretch != 1 || s.shakes() || s.fModel.IsSet() || s.fit.dropsAny || s.members.judgeSize()
	return isAdjusted || s.estimator != joblog.AsRequested
}

// adjust makes the jobs that were drawn into those that are submitted. It moves the arrivals
// before it drops the jobs that the machine cannot run, so that the others arrive alike on every machine.
func (s *scenario) adjust(memory *scratch, drawn *sample, replication simcore.Replication) {
	if drawn.isShared && s.changesJobs() {
		memory.jobs = append(memory.jobs[:0], drawn.jobs...)
		drawn.jobs = memory.jobs
	}
	if s.dependencies {
		// Links go by the jobs' places and their times before any change.
		drawn.links = resample.Links(drawn.fit.admit(slices.Clone(drawn.jobs)), drawn.records, s.original.Trace.Precedents)
	}
	if drawn.stretch != 1 {
		workloads.Stretch(drawn.jobs, drawn.origin, drawn.stretch)
	}
	if s.shakes() {
		resample.Shake(drawn.jobs, s.shakeShare, s.shake, replication.Stream("shake"))
	}
	drawn.jobs = drawn.fit.admit(drawn.jobs)
	drawn.needs = make([][]sched.NodeNeed, len(drawn.fit.each))
	for i, own := range drawn.fit.each {
		if own.nodes != nil {
			drawn.needs[i] = own.nodes.Needs
		}
	}
	// The requests are drawn before the shaken jobs are sorted, so that shaking changes none of them.
	if s.fModel.IsSet() {
		// Each job is about to get a record of its own.
		if details := drawn.details; details != nil {
			drawn.details = make([]workloads.Detail, len(drawn.jobs))
			for i, job := range drawn.jobs {
				drawn.details[i] = details[job.Record]
			}
		}
		for member, needs := range drawn.needs {
			if needs == nil {
				continue
			}
			drawn.needs[member] = make([]sched.NodeNeed, len(drawn.jobs))
			for i, job := range drawn.jobs {
				drawn.needs[member][i] = needs[job.Record]
			}
		}
		memory.records = resample.FModel(memory.records, drawn.jobs, drawn.records, s.fModel.Float(), replication.Stream("f-model"))
		drawn.records = memory.records
		drawn.roster = newRoster(drawn.records)
	}
	// Linked jobs need no order.
	if s.shakes() && drawn.links == nil {
		resample.Sort(drawn.jobs)
	}
}
