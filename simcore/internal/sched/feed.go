package sched

import (
	"math"
	"slices"
	"strconv"

	"github.com/gridsweep/gridsweep/simcore/internal/resample"
	"github.com/gridsweep/gridsweep/simcore/internal/reuse"
	"github.com/gridsweep/gridsweep/workloads"
)

// A Workload is jobs as they really are.
type Workload struct {
	// Jobs are in submit order, unless there are Links.
	Jobs []workloads.Job
	// Records may be nil. Each job's estimate is then its request too, and it has no user and no memory.
	Records []workloads.Record
	// Details, unless it is nil, has one for each record.
	Details []workloads.Detail
	// Estimator, unless it is nil, overwrites each job's estimate when the job is submitted.
	Estimator *Estimator
	// Links, unless it is nil, has for each job the one that must end before it is submitted.
	Links []resample.Link
}

// A Feed lets a workload's jobs arrive in turn, and keeps their schedule. It may feed several machines.
type Feed struct {
	records   []workloads.Record
	details   []workloads.Detail
	estimator *Estimator
	// dependents, unless it is nil, adds jobs to the schedule as their times become known.
	dependents *dependents
	schedule   Schedule
	// tasks has one for each job, or none if every job runs in one stint.
	tasks []Task
	// arrived counts the jobs that were submitted, and next is when another will be, or +Inf if none is known to come.
	arrived int
	next    float64
	// unsettled counts the jobs whose finish is not yet certain.
	unsettled int
}

// A Task is a job on its way, through any number of stints and machines.
type Task struct {
	feed *Feed
	// Done is the work that it has kept, in seconds of its runtime. partFrom is that from before its last cap.
	Done, partFrom float64
	// Since is when it last gave up resources, or else its submission.
	Since float64
	// Number is its place in the schedule, and id its number in the Cluster that it was last submitted to.
	Number, id int32
	// Queuings counts the times that it has joined a queue.
	Queuings int32
	// failures counts those that it has met since it last kept any work.
	failures int32
	hasRun   bool
}

// Reset gives the feed a workload for Arrive.
func (f *Feed) Reset(w Workload) {
	waits, finishes := f.schedule.Waits, f.schedule.Finishes
	f.resetPlain(w)
	n := len(w.Jobs)
	f.tasks = reuse.Emptied(f.tasks, n)
	f.schedule.Waits = reuse.Emptied(waits, n)[:n]
	f.schedule.Finishes = reuse.Emptied(finishes, n)[:n]
	clear(f.schedule.Waits)
}

// resetPlain is Reset for jobs that need no tasks.
func (f *Feed) resetPlain(w Workload) {
	n := len(w.Jobs)
	*f = Feed{
		records: w.Records, details: w.Details, estimator: w.Estimator, tasks: f.tasks[:0], unsettled: n,
		schedule: Schedule{
			Jobs: w.Jobs, Start: reuse.Emptied(f.schedule.Start, n)[:n], Backfilled: reuse.Emptied(f.schedule.Backfilled, n)[:n],
		},
	}
	if w.Links != nil {
		f.dependents = newDependents(w.Jobs, w.Links)
		f.schedule.Jobs = make([]workloads.Job, 0, n)
	}
	f.findNext()
	f.awaitDependents()
}

// NextTime is when a job next arrives, or +Inf if none is known to come.
func (f *Feed) NextTime() float64 { return f.next }

// IsDone reports whether the schedule is complete.
func (f *Feed) IsDone() bool { return f.unsettled == 0 }

// Schedule is valid until the next Reset.
func (f *Feed) Schedule() Schedule { return f.schedule }

// findNext leaves out the jobs that follow others and are not yet in the schedule.
func (f *Feed) findNext() {
	f.next = never
	if f.arrived < len(f.schedule.Jobs) {
		// Adding zero turns -0 into 0.
		f.next = f.schedule.Jobs[f.arrived].Submit + 0
	}
}

var never = math.Inf(1)

// awaitDependents completes findNext.
func (f *Feed) awaitDependents() {
	if f.dependents != nil && f.arrived == len(f.schedule.Jobs) {
		f.next = f.dependents.due.NextTime()
	}
}

// takeNext is take for a workload with no links and no estimator.
func (f *Feed) takeNext() *workloads.Job {
	f.arrived++
	f.findNext()
	return &f.schedule.Jobs[f.arrived-1]
}

// take returns the job that arrives now, at the NextTime.
func (f *Feed) take(now float64) *workloads.Job {
	if f.dependents != nil {
		f.schedule.Jobs = f.dependents.appendDue(f.schedule.Jobs, now)
	}
	job := f.takeNext()
	f.awaitDependents()
	if f.estimator != nil {
		record := &f.records[job.Record]
		job.Estimate = f.estimator.Predict(job, record)
		if record.RequestedTime > 0 {
			job.Estimate = min(job.Estimate, record.RequestedTime)
		}
	}
	return job
}

// Arrive returns the job that arrives now, at the NextTime. All that end now must have done so.
func (f *Feed) Arrive(now float64) *Task {
	f.take(now)
	number := len(f.tasks)
	f.tasks = append(f.tasks, Task{})
	t := &f.tasks[number]
	t.feed = f
	t.Since = now
	t.Number = int32(number)
	return t
}

// settle ends a job now.
func (f *Feed) settle(number int, now float64) {
	f.schedule.Finishes[number] = now
	f.unsettled--
	f.observe(number, now)
}

// observe tells the estimator and the jobs that wait for one that it has ended.
func (f *Feed) observe(number int, now float64) {
	if f.estimator != nil {
		job := &f.schedule.Jobs[number]
		f.estimator.Observe(job, &f.records[job.Record], now)
	}
	if f.dependents != nil {
		f.dependents.release(number, now)
		f.awaitDependents()
	}
}

// promise notes the start that a job was given on arrival.
func (f *Feed) promise(number int32, start float64) {
	if f.schedule.Promised == nil {
		f.schedule.Promised = slices.Repeat([]float64{math.NaN()}, len(f.schedule.Start))
	}
	if start < unknownRepair {
		f.schedule.Promised[number] = start
	}
}

var noRecord = workloads.Record{User: -1, Queue: -1, Group: -1, Partition: -1}

func (f *Feed) recordOf(job *workloads.Job) *workloads.Record {
	if f.records == nil {
		return &noRecord
	}
	return &f.records[job.Record]
}

func (f *Feed) detailsOf(job *workloads.Job) Details {
	record := f.recordOf(job)
	d := Details{LogSubmit: record.Submit, Memory: float64(Memory(job, record)) / KBPerMB, User: record.User, Queue: record.Queue}
	var detail *workloads.Detail
	if f.details != nil {
		detail = &f.details[job.Record]
		d.GPUs, d.Nodes = detail.GPUs, detail.Nodes
	}
	d.Partition, d.Account = Names(record, detail)
	return d
}

// Names returns a job's partition and account. Where a log has no details they are its numbers of the partition and the group.
func Names(record *workloads.Record, detail *workloads.Detail) (partition, account string) {
	if detail != nil {
		return detail.Partition, detail.Account
	}
	if record.Partition >= 0 {
		partition = strconv.Itoa(int(record.Partition))
	}
	if record.Group >= 0 {
		account = strconv.Itoa(int(record.Group))
	}
	return partition, account
}

// requested is a job's requested time, or 0.
func (f *Feed) requested(job *workloads.Job) float64 {
	if f.records == nil {
		return job.Estimate
	}
	return max(0, f.records[job.Record].RequestedTime)
}

// Job returns the job with its estimate. The caller must not show its runtime to a policy.
func (t *Task) Job() *workloads.Job { return &t.feed.schedule.Jobs[t.Number] }

// Waited is all the time in which a job that is not running has held nothing.
func (t *Task) Waited(now float64) float64 { return t.feed.schedule.Waits[t.Number] + (now - t.Since) }

// Details returns what only formulas and users' policies read of the job.
func (t *Task) Details() Details { return t.feed.detailsOf(t.Job()) }

// Record returns what the log says of the job.
func (t *Task) Record() *workloads.Record { return t.feed.recordOf(t.Job()) }
