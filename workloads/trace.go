// Package workloads reads job logs and generates jobs.
//
// A Trace is a log as it was written. Cleaning it gives a Workload, the jobs
// that a simulation sees, which can be scaled to a load or resampled by weeks.
package workloads

import (
	"cmp"
	"slices"
)

// Version is raised whenever reading, cleaning, resampling or generating gives
// different jobs. A study that uses this package puts it in its own version.
const Version = "1"

// A Trace is a job log before cleaning.
type Trace struct {
	Format     string
	Records    []Record // in file order
	Processors int      // the machine's size by the header; 0 where it gives none
	Malformed  int      // records skipped because they could not be read
	Warnings   []string

	preemption preemption
}

// A Record is one line of a log. A negative field is unknown.
type Record struct {
	ID                  int64
	Submit              float64 // s from the start of the log
	Wait                float64 // s
	Runtime             float64 // s
	RequestedTime       float64 // s
	UsedMemory          float64 // KB per processor
	RequestedMemory     float64 // KB per processor
	Processors          int32   // allocated
	RequestedProcessors int32
	Status              int32
	User                int32
	Group               int32
	Executable          int32
	Queue               int32
	Partition           int32
	// PrecedingJob is the ID of a job that had to end before this one was submitted. It is positive, or there is none.
	PrecedingJob int64
	// ThinkTime is the seconds from the end of PrecedingJob to this job's submission.
	ThinkTime float64
}

// preemption is how a log writes a job that ran in several parts.
type preemption int

const (
	noParts         preemption = iota
	partsOnly                  // a line for each part
	partsAndSummary            // a line for each part and one for the whole
)

// size is cleaning rule 1: the request where there is one, else the allocation.
func (r *Record) size() int {
	if r.RequestedProcessors > 0 {
		return int(r.RequestedProcessors)
	}
	return int(r.Processors)
}

func (r *Record) isPart() bool { return r.Status >= 2 && r.Status <= 4 }

// peakUse is the most processors that ran at once, by the records that have a wait.
func (t *Trace) peakUse() (peak int) {
	type change struct {
		time       float64
		processors int
	}
	var changes []change
	for i := range t.Records {
		if r := &t.Records[i]; r.Submit >= 0 && r.Wait >= 0 && r.Runtime > 0 && r.size() > 0 {
			changes = append(changes, change{r.Submit + r.Wait, r.size()}, change{r.Submit + r.Wait + r.Runtime, -r.size()})
		}
	}
	slices.SortFunc(changes, func(a, b change) int { return cmp.Or(cmp.Compare(a.time, b.time), a.processors-b.processors) })
	used := 0
	for _, c := range changes {
		used += c.processors
		peak = max(peak, used)
	}
	return peak
}
