package workloads

import (
	"errors"
	"math"
)

// Span is the time from the first arrival to the last, of jobs in submit order.
func Span(jobs []Job) float64 {
	if len(jobs) == 0 {
		return 0
	}
	return jobs[len(jobs)-1].Submit - jobs[0].Submit
}

// OfferedLoad is the jobs' processor-seconds of work over the machine's capacity
// between the first and last arrival. It is NaN when all arrive at once.
func OfferedLoad(jobs []Job, processors int) float64 {
	span := Span(jobs)
	if span == 0 {
		return math.NaN()
	}
	var work float64
	for i := range jobs {
		work += jobs[i].Runtime * float64(jobs[i].Size)
	}
	return work / (float64(processors) * span)
}

// StretchFor returns the factor by which Stretch brings the workload to an offered load.
func (w *Workload) StretchFor(load float64) (float64, error) {
	if Span(w.Jobs) == 0 {
		return 0, errors.New("all jobs arrive at once, so there is no load to scale")
	}
	return OfferedLoad(w.Jobs, w.Processors) / load, nil
}

// Stretch multiplies, in place, each job's time from origin to submission.
func Stretch(jobs []Job, origin, factor float64) {
	for i := range jobs {
		jobs[i].Submit = origin + (jobs[i].Submit-origin)*factor
	}
}
