package slurm

import (
	"strings"

	"github.com/gridsweep/gridsweep/workloads/lazy"
)

// The reasons that squeue gives for a job's wait are listed under JOB REASON CODES in its manual page.
var (
	// never matches a request that breaks a limit by itself, however idle the cluster is.
	never = lazy.Regexp(`^(PartitionTimeLimit|BadConstraints|DependencyNeverSatisfied|MaxMemPerLimit|` +
		`AccountNotAllowed|QOSNotAllowed|QOSMin\w+|(QOS|Assoc)Max\w*Per(Job|Node)\w*)$`)
	// doubtful matches what usually lasts until somebody acts, but can also pass, as when nodes or the database are down.
	doubtful = lazy.Regexp(`^(PartitionNodeLimit|PartitionConfig|InvalidAccount|InvalidQOS|JobHeldAdmin|ReqNodeNotAvail.*|` +
		`(QOS|Assoc)Grp\w*Minutes\w*|(QOS|Assoc)GrpWall\w*)$`)
	// submitLimit matches sbatch's words for a limit on the count of jobs, in which each member of an array counts.
	submitLimit = lazy.Regexp(`(Max|Grp)Submit|Job submit limit reached`)
)

// Refined returns the job with a more exact reason, where the partition shows one. Until its scheduler has come
// to a new job, Slurm says no more than PartitionConfig of any limit that it breaks.
func (j *Job) Refined(partition *Partition) *Job {
	tooLong := partition != nil && partition.TimeLimit > 0 && j.Limit > partition.TimeLimit
	if j.Reason != "PartitionConfig" || !tooLong {
		return j
	}
	refined := *j
	refined.Reason = "PartitionTimeLimit"
	return &refined
}

// NeverStarts reports whether a waiting job asks for what the cluster's settings will not give.
func (j *Job) NeverStarts() bool { return j.Pending() && never().MatchString(j.Reason) }

// Stuck reports whether a waiting job may well need an operator before it starts.
func (j *Job) Stuck() bool { return j.Pending() && doubtful().MatchString(j.Reason) }

// LaunchFailed reports whether Slurm holds the job because it could not start it. Such a job waits for ever.
// The reason is "launch failed", "launch failure limit exceeded" or "user env retrieval failed", and then "requeued held".
// Some versions print it with underscores.
func (j *Job) LaunchFailed() bool {
	reason := strings.ReplaceAll(j.Reason, "_", " ")
	return j.Pending() && (strings.HasSuffix(reason, "requeued held") || reason == "JobHoldMaxRequeue")
}

// OverSubmitLimit reports whether sbatch refused an array because the user or account would have too many jobs.
func OverSubmitLimit(refusal error) bool { return submitLimit().MatchString(refusal.Error()) }
