package workloads

import (
	"cmp"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/workloads/internal/entry"
)

// A Trace is a job log before cleaning.
type Trace struct {
	Format     string
	Reader     string   // the format's reader and its version, which count in the ids of runs on this log
	Records    []Record // in file order
	Processors int      // the machine's size by the header; 0 where it gives none
	Malformed  int      // records skipped because they could not be read
	Warnings   []string

	// Details has one for each record, in the same order. It is nil for SWF, GWF and for generated jobs.
	Details    []Detail
	Precedents Precedents
	Rows       Rows
	// Columns are those that were read, if the log is a table.
	Columns []Column
	// Origin is the date of time 0 in seconds since 1970, by the log's own clock. It is 0 if the log does not say.
	Origin float64

	preemption preemption
}

// Rows accounts for a file: Read = records + malformed + Steps + Repeats + Events + Remarks.
// Headers, titles and empty lines are no rows.
type Rows struct {
	Read    int
	Steps   int // steps of a job, and tasks of a parallel job
	Repeats int // of a job in another row
	Events  int // PBS's lines about anything but the end of a job
	Remarks int // totals and comments among the jobs
}

// A Detail is what an accounting log tells of a job and SWF cannot. What it does not tell is empty or 0.
type Detail struct {
	User, Account, QOS string
	// Partition is the queue, where the log has no partitions.
	Partition string
	// Constraints are the features that the job's nodes must have, as Slurm writes them.
	Constraints string
	GPUType     string  // if the job asked for one
	NodeList    string  // where it ran, as the log writes it
	Memory      float64 // KB set aside for the whole job
	Nodes, GPUs int32   // of the whole job
	// RequestedProcessors is what the job asked for, where its size is the more that it held.
	RequestedProcessors int32
	// Array is the same for all tasks of one array, and 0 for a job that is in none.
	Array int32
	// IsUnlimited says that the job asked to run for ever, which is not the same as giving no limit.
	IsUnlimited bool
	// AsksAllMemory says that it asked for all the memory of its nodes.
	AsksAllMemory bool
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
}

// A Precedent is a job that had to end before another was submitted.
type Precedent struct {
	// ID is positive, or 0 where there is no such job.
	ID int64
	// ThinkTime is the seconds from its end to that submission, and negative if unknown.
	ThinkTime float64
}

// Precedents are by record. Few logs have any, so the list ends with the last record that has one.
type Precedents []Precedent

// Of returns a record's.
func (p Precedents) Of(record int) Precedent {
	if record < len(p) {
		return p[record]
	}
	return Precedent{}
}

// set takes whatever is no job's number for none.
func (p *Precedents) set(record int, id, thinkTime float64) {
	switch {
	case id >= 1 && id <= 1<<53 && id == math.Trunc(id):
		*p = append(*p, make(Precedents, max(0, record+1-len(*p)))...)
		(*p)[record] = Precedent{int64(id), thinkTime}
	case record < len(*p):
		(*p)[record] = Precedent{}
	}
}

// preemption is how a log writes a job that ran in several parts.
type preemption int

const (
	noParts         preemption = iota
	partsOnly                  // a line for each part
	partsAndSummary            // a line for each part and one for the whole
)

// size is the job's processors: the request where there is one, else the allocation.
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
		r := &t.Records[i]
		isCountedInSummary := t.preemption == partsAndSummary && r.isPart()
		if r.Submit >= 0 && r.Wait >= 0 && r.Runtime > 0 && r.size() > 0 && !isCountedInSummary {
			// Unrounded, a job that starts as another ends could overlap it by an error in the last bit.
			start, end := entry.Microseconds(r.Submit+r.Wait), entry.Microseconds(r.Submit+r.Wait+r.Runtime)
			changes = append(changes, change{start, r.size()}, change{end, -r.size()})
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
