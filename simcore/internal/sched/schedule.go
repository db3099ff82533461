package sched

import (
	"iter"

	"github.com/gridsweep/gridsweep/workloads"
)

// A Schedule is what became of a workload. Each slice has an entry for each job.
type Schedule struct {
	// Jobs are those of the workload, in the order and at the times that they were submitted.
	Jobs []workloads.Job
	// Start is that of a job's first stint.
	Start []float64
	// Backfilled says that a job first started while an older one went on waiting.
	Backfilled []bool
	// Promised is the start that a job was given on arrival, or nil if no rule gives one. It is NaN for a job that got none.
	Promised []float64
	// Waits and Finishes are nil if every job ran for its runtime from its Start.
	Waits, Finishes []float64
}

// Wait is all the time between a job's submission and its finish in which it held nothing.
func (s *Schedule) Wait(job int) float64 {
	if s.Waits == nil {
		return s.Start[job] - s.Jobs[job].Submit
	}
	return s.Waits[job]
}

// Finish is the end of a job's last stint.
func (s *Schedule) Finish(job int) float64 {
	if s.Finishes == nil {
		return s.Start[job] + s.Jobs[job].Runtime
	}
	return s.Finishes[job]
}

// Turnaround is the time from a job's submission to its finish.
func (s *Schedule) Turnaround(job int) float64 {
	j := &s.Jobs[job]
	if s.Finishes == nil {
		return s.Start[job] - j.Submit + j.Runtime
	}
	return s.Finishes[job] - j.Submit
}

// A Stint is one unbroken period in which a job holds resources.
type Stint struct {
	// The job has held nothing from Queued, which is its submission or the end of its last stint, until Start.
	Queued, Start, End float64
	// Work is what the job has kept of it, in seconds of the runtime in the workload.
	Work float64
	// Lost is the seconds of it whose work was thrown away, and Overhead those that went to a restart and checkpoints.
	Lost, Overhead float64
	// Job is a place in the schedule of the machine's own workload or, if IsGuest, in that of its guests.
	Job        int32
	Processors int32
	Outcome    Outcome
	IsGuest    bool
}

// An Outcome says why a stint ended.
type Outcome uint8

// The outcomes.
const (
	Finished Outcome = iota
	// Stopped and Killed are the rule's doing. Only the first keeps all the work.
	Stopped
	Killed
	// Resized is Stopped, and started again at once on another number of processors.
	Resized
	Failed
	// Cancelled is Killed, and never runs again.
	Cancelled
	// Capped has reached a cap on runtime, and the rest of the job is submitted anew.
	Capped
)

// EndsJob reports whether the stint is its job's last.
func (o Outcome) EndsJob() bool { return o == Finished || o == Cancelled }

func (o Outcome) String() string {
	return [...]string{"finished", "stopped", "killed", "resized", "failed", "cancelled", "capped"}[o]
}

// StintCount counts those of the machine's last run. They are numbered in the order in which they started or,
// if the schedule has no Waits, in that of their jobs.
func (s *Simulation) StintCount() int {
	if s.setup.tracksProgress {
		return len(s.stints)
	}
	return len(s.own.schedule.Jobs)
}

// Stint returns the one of that number.
func (s *Simulation) Stint(number int) Stint {
	if s.setup.tracksProgress {
		return s.stints[number]
	}
	job, start := &s.own.schedule.Jobs[number], s.own.schedule.Start[number]
	return Stint{Queued: job.Submit, Start: start, End: start + job.Runtime, Work: job.Runtime, Job: int32(number), Processors: int32(job.Size)}
}

// Stints yields them all, with their numbers.
func (s *Simulation) Stints() iter.Seq2[int, *Stint] {
	return func(yield func(int, *Stint) bool) {
		for i := range s.stints {
			if !yield(i, &s.stints[i]) {
				return
			}
		}
		// A plain run keeps none.
		var stint Stint
		for i := len(s.stints); i < s.StintCount(); i++ {
			stint = s.Stint(i)
			if !yield(i, &stint) {
				return
			}
		}
	}
}
