package memoir

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/admission"
	"github.com/gridsweep/gridsweep/simcore/internal/joblog"
)

// A workload makes each replication's batch.
type workload struct {
	kind  string // paper, mixed or trace
	count int
	// These are the parameters job_memory, job_time and ramp.
	peak, cpu, ramp float64
	noise, newJobs  float64
	source          joblog.Source // of the kind trace
}

// startingShare is how much of its peak a job that ramps has when it starts.
const startingShare = 0.05

// ramped grows to its peak in that much CPU time, or by its end if that is sooner, and stays there.
func ramped(peak, cpu, ramp float64) admission.Profile {
	if ramp == 0 {
		return admission.Flat(peak, cpu)
	}
	profile := admission.Profile{{Memory: startingShare * peak}, {CPU: min(ramp, cpu), Memory: peak}}
	if ramp < cpu {
		profile = append(profile, admission.Point{CPU: cpu, Memory: peak})
	}
	return profile
}

// mixed draws a job that ramps and stays, or rises and falls, or is small until a late phase.
func (w *workload) mixed(rng *rand.Rand) admission.Profile {
	uniform := func(low, high float64) float64 { return low + (high-low)*rng.Float64() }
	peak := w.peak * uniform(0.1, 1)
	cpu := w.cpu * uniform(0.25, 1.75)
	turn := cpu * uniform(0.05, 0.8)
	low := startingShare * peak
	switch rng.IntN(3) {
	case 0:
		return ramped(peak, cpu, turn)
	case 1:
		return admission.Profile{{Memory: low}, {CPU: turn, Memory: peak}, {CPU: cpu, Memory: low}}
	}
	return admission.Profile{{Memory: low}, {CPU: turn, Memory: low}, {CPU: turn + cpu/10, Memory: peak}, {CPU: cpu, Memory: peak}}
}

// rerun is another run of a job: its memory and its time are each scaled by a log-normal factor.
func (w *workload) rerun(history admission.Profile, rng *rand.Rand) admission.Profile {
	memory := math.Exp(w.noise * rng.NormFloat64())
	time := math.Exp(w.noise * rng.NormFloat64())
	return scaled(history, memory, time)
}

func scaled(history admission.Profile, memory, time float64) admission.Profile {
	actual := make(admission.Profile, len(history))
	for i, point := range history {
		actual[i] = admission.Point{CPU: point.CPU * time, Memory: point.Memory * memory}
	}
	return actual
}

// generate draws the jobs of the kinds paper and mixed.
func (w *workload) generate(replication simcore.Replication) []*job {
	shapes, noise := replication.Stream("shapes"), replication.Stream("noise")
	jobs := make([]*job, w.count)
	for i := range jobs {
		history := ramped(w.peak, w.cpu, w.ramp)
		if w.kind == "mixed" {
			history = w.mixed(shapes)
		}
		jobs[i] = &job{Waiting: admission.Waiting{History: history}, actual: w.rerun(history, noise)}
	}
	return jobs
}

// draw returns a replication's batch, in which the new jobs have no history.
func (w *workload) draw(ctx context.Context, replication simcore.Replication) ([]*job, error) {
	var jobs []*job
	if w.kind == "trace" {
		log, err := w.source.Log(ctx, replication)
		if err != nil {
			return nil, err
		}
		jobs, err = w.fromLog(ctx, log, replication.Stream("first job"))
		if err != nil {
			return nil, err
		}
	} else {
		jobs = w.generate(replication)
	}
	novelty := replication.Stream("new jobs")
	for _, j := range jobs {
		if novelty.Float64() < w.newJobs {
			j.History = nil
		}
	}
	return jobs, nil
}
