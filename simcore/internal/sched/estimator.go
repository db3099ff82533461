package sched

import (
	"github.com/gridsweep/gridsweep/simcore/estimate"
	"github.com/gridsweep/gridsweep/workloads"
)

// An Estimator learns runtimes from the jobs that end in the simulation.
type Estimator struct {
	Runtime estimate.Runtime
	// Known gives what Runtime may know of a job that has not run.
	Known func(job *workloads.Job, record *workloads.Record) estimate.Job
}

// Predict returns a job's runtime by the history so far.
func (e *Estimator) Predict(job *workloads.Job, record *workloads.Record) float64 {
	return e.Runtime.Predict(e.Known(job, record))
}

// Observe adds a job that has ended to the history.
func (e *Estimator) Observe(job *workloads.Job, record *workloads.Record, end float64) {
	e.Runtime.Observe(estimate.Outcome{Job: e.Known(job, record), Runtime: job.Runtime, End: end})
}
