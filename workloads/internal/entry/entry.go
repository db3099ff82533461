// Package entry is what the readers of all log formats share.
//
// A reader turns each row of its format into an Entry, or says what else the row
// is. It tells both to a Log, whose counts must add up: every row read is a job,
// a step, a repeat, an event, a remark or malformed. The package also reads the
// numbers, sizes, durations and dates that several formats spell alike.
package entry

import "math"

// The statuses of SWF that accounting logs can tell.
const (
	StatusUnknown   = -1
	StatusFailed    = 0
	StatusCompleted = 1
	StatusCancelled = 5
)

const (
	// EpochFloor is in 1973: a time past it is a date, and not seconds from the log's start.
	EpochFloor = 1e8
	// MaxSeconds bounds every time and duration.
	MaxSeconds = 1e12
	// FirstDay bounds the start of 1970 in any time zone, which logs write for "never".
	FirstDay = 86400
)

// An Entry is a job as an accounting log names it. Times are seconds, and NaN is not known.
type Entry struct {
	ID, User, Group, Queue, Executable string
	Account, QOS, Partition            string
	Constraints, GPUType, NodeList     string
	// Array is the id of the array of which the job is a task, if it is one.
	Array string

	Submit, Start, End, Wait, Runtime float64
	RequestedTime                     float64
	Processors, RequestedProcessors   float64
	AskedProcessors                   float64 // the request, where the job's size is not that
	Nodes, GPUs                       float64 // of the whole job
	UsedMemory, RequestedMemory       float64 // KB for each processor
	HeldMemory                        float64 // KB set aside for the whole job, where that is not the request
	PrecedingJob, ThinkTime           float64

	Status     int32
	Unfinished bool
	// IsUnlimited says that the job asked to run for ever, and AsksAllMemory that it asked for all that its nodes have.
	IsUnlimited, AsksAllMemory bool
}

// New returns an entry of which nothing is known.
func New() Entry {
	nan := math.NaN()
	return Entry{
		Submit: nan, Start: nan, End: nan, Wait: nan, Runtime: nan, RequestedTime: nan,
		Processors: nan, RequestedProcessors: nan, Nodes: nan, GPUs: nan,
		UsedMemory: nan, RequestedMemory: nan, HeldMemory: nan, PrecedingJob: nan, ThinkTime: nan, Status: StatusUnknown,
	}
}

// Positive returns the first of the values that is above 0, or NaN.
func Positive(values ...float64) float64 {
	for _, x := range values {
		if x > 0 {
			return x
		}
	}
	return math.NaN()
}

// EpochSeconds reads a time since 1970 in seconds, or in milli-, micro- or nanoseconds. 0 is never.
func EpochSeconds(x float64) float64 {
	switch {
	case x <= 0:
		return math.NaN()
	case x > 1e17:
		return x / 1e9
	case x > 1e14:
		return x / 1e6
	case x > 1e11:
		return x / 1e3
	}
	return x
}

// Microseconds rounds a difference of dates, which sheds the error of subtracting such large numbers.
func Microseconds(seconds float64) float64 { return math.Round(seconds*1e6) / 1e6 }
