// Package policy is how a user's module adds a scheduling policy to the replay study:
//
//	func main() { cli.Main(studies.Builtin(myPolicy{})...) }
//
// docs/guides/own-policy.md has a worked example. Times are in seconds.
package policy

// A Policy decides which jobs run.
type Policy interface {
	// Name is the policy's value of the parameter policy. It matches [a-z][a-z0-9_-]*.
	Name() string
	// Schedule makes one pass. It is called whenever jobs are waiting at an instant when
	// some ended or arrived, a node failed or came back, or a quantum ended. If the parameter speedup
	// is set it is called while jobs run, too. Runs call it at the same time, so a policy that remembers
	// anything or draws random numbers must be Seeded. It must use no clock.
	Schedule(machine Machine)
}

// A Versioned policy keeps its stored runs until its version changes. The runs of any
// other count by the executable's hash, so that every edit makes them stale.
type Versioned interface {
	Version() string
}

// A Machine is what a policy sees and does in one pass. Gridsweep implements it, and may add methods.
type Machine interface {
	Now() float64
	// Capacity is the whole machine, and Free what no running job holds of the nodes that are up.
	Capacity() Resources
	Free() Resources
	// GPUs counts those of a machine of nodes.
	GPUs() (capacity, free int)
	// Nodes lists those of such a machine, in a slice that is good until the next call. The policy must not change it.
	Nodes() []Node
	// Clock is the time of day, and what electricity emits and costs now.
	Clock() Clock
	// Waiting lists the queue in the scenario's order. The policy may reorder the slice,
	// which is good until the next call and does not change when jobs start.
	Waiting() []Job
	// Running lists the running jobs by expected end, on the same terms.
	Running() []Job
	// Arrived lists the jobs that were submitted at this instant, oldest first, on the same terms.
	// A policy that keeps a queue of its own need not call Waiting, which copies the whole of it.
	// A job that a failure has just sent back to the queue is listed again, with its ID. One that the
	// parameter hold keeps back is in no list until it is released, and then arrives.
	Arrived() []Job
	// Fits reports whether a waiting job could start now. On a machine of nodes that takes more than being within Free.
	Fits(job Job) bool
	// Start starts a waiting job now. The run fails, with the cause, if the job is not waiting or does not fit.
	Start(job Job)
	// StartOn is Start on a machine of nodes. The job gets what it needs of the nodes at those places in Nodes, and of no others.
	StartOn(job Job, nodes []int)
	// Stop takes a running job's resources. The job keeps its work, and waits again.
	// The run fails if the job is not running, or was started in this pass.
	Stop(job Job)
	// Kill is Stop, but the job loses the work that it has done since it last started or wrote a checkpoint.
	Kill(job Job)
	// Resize changes the processors that a job needs, and returns the job as it then is. It needs the parameter speedup.
	// A running job is stopped first, so it must be started again.
	Resize(job Job, processors int) Job
	// Move hands a job back to the router, which sends it to another site. A running job is stopped first.
	Move(job Job)
	// Backfill is EASY's: it reserves for head, a waiting job, and starts in the order given each candidate
	// that fits now and cannot delay it. Candidates that are not waiting, and head itself, are passed over.
	// It returns the jobs that it started, on the terms of Waiting.
	Backfill(head Job, candidates []Job) []Job
	// WakeAt asks for a pass at a later time, in place of any that was asked for before.
	WakeAt(time float64)
	// Fail ends the run when Schedule returns. The reason completes the sentence "the policy NAME ...".
	Fail(reason error)
}

// A Job is what a scheduler knows of a job, which is not its real runtime.
type Job struct {
	ID     int // its place in the order of arrival, from 0
	Need   Resources
	Submit float64
	// Predicted is how long it is expected to hold its resources from its Start. That is its runtime by the parameter
	// estimator, corrected if it has outlived that, less the work that it had done and plus restart and checkpoints.
	Predicted   float64
	Requested   float64 // 0 where the log has none
	Start       float64 // of a running job
	User, Queue int     // negative where the log has none
	// Nodes is the least number of them that it needs, or 0 if neither the log nor the machine says.
	Nodes, GPUs int32
	// Partition is its place among those of a machine of nodes, from 0.
	Partition int32
	// PartitionName and Account are empty where the log has none. In SWF they are the numbers of the partition and the group.
	PartitionName, Account string
	// Attained is the work that it has done, and Remaining its first prediction less that, at least 0.
	// Both are in seconds on RequestedProcessors, which is its size before any Resize.
	Attained, Remaining float64
	RequestedProcessors int
	// Failed is set only for an Observer: the job has not ended, but lost its resources to a failure.
	Failed bool
}

// A Node is one computer of a machine of nodes.
type Node struct {
	Name string
	// Partitions are the places of those that it is in.
	Partitions []int
	// Nothing is free of a node that has failed.
	Capacity, Free Resources
	GPUs, FreeGPUs int
}

// A Clock is a moment on the log's own clock.
type Clock struct {
	Hour    int // from 0 to 23
	Weekday int // from 0 for Monday to 6
	// CarbonIntensity is in g/kWh, and Price is that of a kWh. They are 0 without the parameters carbon_trace and price_trace.
	CarbonIntensity, Price float64
}

// Resources are what a job holds while it runs.
type Resources struct {
	Processors int
	Memory     int64 // KB; 0 unless the parameter memory_per_processor is set
}

// Within reports whether r fits into room.
func (r Resources) Within(room Resources) bool {
	return r.Processors <= room.Processors && r.Memory <= room.Memory
}

// Plus adds other to r.
func (r Resources) Plus(other Resources) Resources {
	return Resources{r.Processors + other.Processors, r.Memory + other.Memory}
}

// Minus takes other from r.
func (r Resources) Minus(other Resources) Resources {
	return Resources{r.Processors - other.Processors, r.Memory - other.Memory}
}
