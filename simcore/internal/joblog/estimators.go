package joblog

import (
	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/estimate"
	"github.com/gridsweep/gridsweep/workloads"
)

// An Estimator is a choice of the parameter estimator.
type Estimator string

// The estimators that need no history.
const (
	AsRequested Estimator = "requested"
	// Exact is the bound that knows each real runtime. It is no estimate.Runtime, as those are never shown one in advance.
	Exact Estimator = "exact"
)

var learners = map[Estimator]func() estimate.Runtime{
	"last-two": estimate.LastTwo, "gae": estimate.GAE, "gae-mean": estimate.GAEMean, "best": estimate.Best,
}

// EstimatorParam declares the parameter estimator.
func EstimatorParam(byDefault, doc string) simcore.Param {
	return simcore.Param{
		Name: "estimator", Kind: simcore.KindText, Default: simcore.Text(byDefault),
		Choices: []string{string(AsRequested), "last-two", "gae", "gae-mean", "best", string(Exact)},
		Doc:     doc + "; docs/papers/gae.md defines the choices.",
	}
}

// Learns reports whether the estimator goes by history.
func (e Estimator) Learns() bool { return learners[e] != nil }

// New returns the estimator with no history. For Exact the caller must set its answers aside.
func (e Estimator) New() estimate.Runtime {
	if e.Learns() {
		return learners[e]()
	}
	return estimate.Requested()
}

// Needs lists what the estimator reads in a log.
func (e Estimator) Needs() []Need {
	by := "the estimator " + string(e)
	switch {
	case e.Learns():
		return []Need{{User, by, "they count as one user's"}}
	case e == Exact:
		return nil
	}
	return []Need{{Requested, by, "they are predicted to take 600 s"}}
}

// Submitted is what an estimator may know of a job that has not run. It takes the request
// from the record, because cleaning puts the real runtime in the place of a missing one.
func Submitted(job *workloads.Job, record *workloads.Record) estimate.Job {
	return estimate.Job{
		User: estimate.Number(int(record.User)), Queue: estimate.Number(int(record.Queue)),
		Executable: estimate.Number(int(record.Executable)),
		Size:       job.Size, Requested: max(0, record.RequestedTime), Memory: max(0, record.RequestedMemory), Submit: job.Submit,
	}
}
