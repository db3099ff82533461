package replay

import (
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
	return adjustments{
		dependencies: params["dependencies"].Bool(), fModel: params["f_model"],
		shake: params["shake"].Float(), shakeShare: params["shake_share"].Float(),
	}
}

func (a *adjustments) shakes() bool { return a.shake > 0 && a.shakeShare > 0 }

func (a *adjustments) areRandom() bool { return a.shakes() || a.fModel.Float() > 0 }

// adjust makes the jobs that were drawn into those that are submitted.
func (s *scenario) adjust(memory *scratch, drawn *sample, replication simcore.Replication) {
	if s.dependencies {
		drawn.links = resample.Links(drawn.jobs, drawn.records)
	}
	if drawn.stretch != 1 {
		workloads.Stretch(drawn.jobs, drawn.origin, drawn.stretch)
	}
	// The requests are drawn before shaking reorders the jobs, so that it changes none of them.
	if s.fModel.IsSet() {
		if drawn.needs != nil {
			// Each job is about to get a record of its own.
			drawn.needs = make([]sched.NodeNeed, len(drawn.jobs))
			for i, job := range drawn.jobs {
				drawn.needs[i] = drawn.fitting.needs[job.Record]
			}
		}
		memory.records = resample.FModel(memory.records, drawn.jobs, drawn.records, s.fModel.Float(), replication.Stream("f-model"))
		drawn.records = memory.records
		drawn.roster = newRoster(drawn.records)
	}
	if s.shakes() {
		resample.Shake(drawn.jobs, s.shakeShare, s.shake, replication.Stream("shake"))
		// Links go by the jobs' places, and linked jobs need no order.
		if drawn.links == nil {
			resample.Sort(drawn.jobs)
		}
	}
	if s.estimator == joblog.Exact {
		for i := range drawn.jobs {
			drawn.jobs[i].Estimate = drawn.jobs[i].Runtime
		}
	}
}
