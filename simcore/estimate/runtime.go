package estimate

import "hash/fnv"

// A Label tells one user, queue or program from another. The zero Label is unknown.
type Label uint64

// Name returns the label of a name, which is unknown for "".
func Name(name string) Label {
	if name == "" {
		return 0
	}
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return Label(hash.Sum64() | 1<<63)
}

// Number returns the label of a log's number, which is unknown if that is negative.
func Number(n int) Label { return Label(max(n, -1) + 1) }

// A Job is what is known of a job when it is submitted. Any field may be left zero.
type Job struct {
	User, Queue, Executable Label
	Size                    int     // processors
	Requested               float64 // its time limit
	Memory                  float64 // requested, in any one unit
	Submit                  float64 // on any one clock
}

// An Outcome is a job that has ended.
type Outcome struct {
	Job
	Runtime float64
	End     float64 // on the clock of Submit
}

// A Runtime estimator learns from jobs that have ended. It is not safe for concurrent use.
type Runtime interface {
	// Predict returns a positive runtime. With no history that is the request, or else 600 s.
	Predict(job Job) float64
	// Observe takes outcomes in the order that they ended.
	Observe(outcome Outcome)
}

// uninformed is the prediction where there is no history to go by.
func uninformed(job Job) float64 {
	if job.Requested > 0 {
		return job.Requested
	}
	return 600
}

// shortest keeps a prediction positive after jobs that took no measurable time.
const shortest = 1e-6

// capped limits a runtime to a job's request, at which a scheduler would end it.
func capped(runtime, requested float64) float64 {
	switch {
	case requested > 0 && runtime > requested:
		return requested
	case runtime < shortest:
		return shortest
	}
	return runtime
}

// Requested returns the estimator that believes the user.
func Requested() Runtime { return requested{} }

type requested struct{}

func (requested) Predict(job Job) float64 { return uninformed(job) }
func (requested) Observe(Outcome)         {}

// Accuracy is the smaller of a prediction and a runtime over the larger: 1 is exact.
func Accuracy(predicted, actual float64) float64 {
	return min(predicted, actual) / max(predicted, actual)
}
