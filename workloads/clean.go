package workloads

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Job is what a scheduler sees of a record. Times are in seconds.
type Job struct {
	Submit   float64
	Runtime  float64
	Estimate float64
	Size     int // processors
	Record   int // index into the trace's Records
}

// A Workload is a cleaned trace. It has at least one job.
type Workload struct {
	Jobs       []Job // in submit order, then file order
	Processors int
	Dropped    Dropped
	// Unestimated counts jobs with no requested time, whose estimate is their real runtime.
	Unestimated int
	// Overrun counts jobs that ran past their requested time.
	Overrun  int
	Warnings []string
}

// Dropped counts the records that became no job, by reason.
type Dropped struct {
	Malformed int
	NoSize    int
	TooLarge  int
	NoRuntime int
	NoSubmit  int
	Parts     int // parts of a preempted job, which counts once
}

// Total is the number of records dropped for any reason.
func (d Dropped) Total() int {
	return d.Malformed + d.NoSize + d.TooLarge + d.NoRuntime + d.NoSubmit + d.Parts
}

// String lists the reasons that occur, with their counts.
func (d Dropped) String() string {
	var reasons []string
	note := func(count int, reason string) {
		if count > 0 {
			reasons = append(reasons, fmt.Sprintf("%d %s", count, reason))
		}
	}
	note(d.Malformed, "malformed")
	note(d.NoSize, "with no size")
	note(d.TooLarge, "larger than the machine")
	note(d.NoRuntime, "with no runtime")
	note(d.NoSubmit, "with no submit time")
	note(d.Parts, "folded into a preempted job")
	return strings.Join(reasons, ", ")
}

// CleanOptions adjust Clean.
type CleanOptions struct {
	// Processors is the machine's size; 0 takes it from the trace.
	Processors int
	// AllowOverrun lets a job run past its estimate, where a scheduler would kill it.
	AllowOverrun bool
}

// Clean turns records into jobs, counting each one that it drops. It fails if none is left.
func (t *Trace) Clean(options CleanOptions) (*Workload, error) {
	w := &Workload{
		Jobs:       make([]Job, 0, len(t.Records)),
		Processors: cmp.Or(options.Processors, t.Processors),
		Dropped:    Dropped{Malformed: t.Malformed},
		Warnings:   slices.Clone(t.Warnings),
	}
	if w.Processors == 0 {
		for i := range t.Records {
			w.Processors = max(w.Processors, t.Records[i].size())
		}
		warning := fmt.Sprintf("the log gives no machine size, so the largest job's %d processors are taken; set processors to choose", w.Processors)
		if peak := t.peakUse(); peak > w.Processors {
			warning += fmt.Sprintf(" (as recorded, up to %d were in use at once)", peak)
		}
		w.Warnings = append(w.Warnings, warning)
	}
	folded, runtimes := t.foldParts()
	w.Dropped.Parts = len(folded)
	for i, record := range t.Records {
		if folded[i] {
			continue
		}
		if runtime, ok := runtimes[i]; ok {
			record.Runtime = runtime
		}
		w.admit(i, &record, options.AllowOverrun)
	}
	if len(w.Jobs) == 0 {
		return nil, fmt.Errorf("no job is left after cleaning: %s", w.Dropped)
	}
	bySubmit := func(a, b Job) int { return cmp.Compare(a.Submit, b.Submit) }
	if !slices.IsSortedFunc(w.Jobs, bySubmit) {
		slices.SortStableFunc(w.Jobs, bySubmit)
	}
	return w, nil
}

func (w *Workload) admit(index int, r *Record, allowOverrun bool) {
	job := Job{Submit: r.Submit, Runtime: r.Runtime, Estimate: r.RequestedTime, Size: r.size(), Record: index}
	switch {
	case job.Size <= 0:
		w.Dropped.NoSize++
	case job.Size > w.Processors:
		w.Dropped.TooLarge++
	case job.Runtime <= 0:
		w.Dropped.NoRuntime++
	case job.Submit < 0:
		w.Dropped.NoSubmit++
	default:
		if job.Estimate <= 0 {
			job.Estimate = job.Runtime
			w.Unestimated++
		}
		if job.Runtime > job.Estimate {
			w.Overrun++
			if !allowOverrun {
				job.Runtime = job.Estimate
			}
		}
		w.Jobs = append(w.Jobs, job)
	}
}

// foldParts makes one job of a preempted job's records. The summary line stands
// for the job where there is one, else the first part with the runtime of all.
// It returns the records folded away and the runtimes that change, by index.
func (t *Trace) foldParts() (folded map[int]bool, runtimes map[int]float64) {
	if t.preemption == noParts {
		return nil, nil
	}
	summarised := map[int64]bool{}
	for _, r := range t.Records {
		if t.preemption == partsAndSummary && !r.isPart() {
			summarised[r.ID] = true
		}
	}
	folded, runtimes = map[int]bool{}, map[int]float64{}
	firstPart := map[int64]int{}
	for i, r := range t.Records {
		first, seen := firstPart[r.ID]
		switch {
		case !r.isPart():
		case summarised[r.ID]:
			folded[i] = true
		case seen:
			folded[i] = true
			runtimes[first] += max(r.Runtime, 0)
		default:
			firstPart[r.ID] = i
			runtimes[i] = max(r.Runtime, 0)
		}
	}
	return folded, runtimes
}
