package watch

import (
	"math"
	"slices"
	"strings"

	"github.com/gridsweep/gridsweep/harness/internal/executor/slurm"
	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/simcore/estimate"
)

// A queue is a site as this sweep will find it.
type queue struct {
	// lanes has, in rising order, the seconds until each place for one of the sweep's tasks is free.
	lanes []float64
	// spent is the core-seconds used or booked.
	spent float64
}

func (q *queue) wait() float64 {
	if len(q.lanes) == 0 {
		return math.Inf(1)
	}
	return q.lanes[0]
}

func (q *queue) occupy(seconds float64) {
	if len(q.lanes) > 0 {
		free := q.lanes[0] + seconds
		at, _ := slices.BinarySearch(q.lanes[1:], free)
		copy(q.lanes, q.lanes[1:at+1])
		q.lanes[at] = free
	}
}

func (f *Forecast) queue(site string) *queue {
	if f.queues[site] == nil {
		// All of the pool's workers share in its first task, so it is one fast lane.
		f.queues[site] = &queue{lanes: []float64{0}, spent: Spent(f.state, site)}
		if site != sweep.Local {
			f.queues[site].lanes = f.lanes(site)
		}
	}
	return f.queues[site]
}

// Spent is the core-seconds that the sweep has used at a site.
func Spent(state *sweep.State, site string) float64 {
	spent := state.Site(site).Spent
	for i := range state.Tasks {
		if t := &state.Tasks[i]; t.Agent != "" && t.At == site {
			spent += state.CoreSeconds(t)
		}
	}
	return spent
}

// lanes has one for each running task, and then as many as other people's jobs will leave room for.
func (f *Forecast) lanes(site string) (lanes []float64) {
	var stalled float64
	for i := range f.state.Tasks {
		if t := &f.state.Tasks[i]; underWay(t, site) {
			lanes = append(lanes, f.runTime(t, site))
		} else if t.Agent != "" && t.At == site && t.Phase == sweep.Queued {
			stalled = max(stalled, f.now.Sub(t.Submitted).Seconds())
		}
	}
	if len(lanes) > 0 {
		stalled = 0
	}
	if partition := f.survey.Cluster.Partition(site); partition != nil {
		running, waiting, cpus := f.others(partition)
		size := f.cores(site)
		most := len(f.state.Tasks)
		if throttle := f.state.Settings.Throttle; throttle > 0 {
			most = min(most, throttle)
		}
		most = min(most-len(lanes), cpus/size)
		// Beyond the first few, lanes are taken in growing groups, so that a long queue is replayed only some dozens of times.
		for have := 0; have < most; {
			more := min(1+have/8, most-have)
			have += more
			// Limits that squeue does not show can hold a job back. It is expected to wait as long again.
			free := max(stalled, estimate.QueueReplay(running, waiting, have*size, cpus))
			lanes = append(lanes, slices.Repeat([]float64{free}, more)...)
		}
	}
	slices.Sort(lanes)
	return lanes
}

// others returns other people's jobs that run in a partition or wait ahead of the sweep, and the CPUs that are theirs or idle.
func (f *Forecast) others(partition *slurm.Partition) (running, waiting []estimate.Task, cpus int) {
	ours := map[*slurm.Job]bool{}
	ourCPUs := 0
	behind := false
	for _, status := range f.survey.Statuses {
		ours[status.Job] = true
	}
	busy := partition.CPUs - partition.Idle
	for i := range f.survey.Cluster.Jobs {
		job := &f.survey.Cluster.Jobs[i]
		// With no limit to go by, a job is expected to run as long again, and at least the estimator's default.
		predicted := estimate.Requested().Predict(estimate.Job{Requested: job.Limit.Seconds()})
		if job.Limit == 0 {
			predicted = max(predicted, 2*job.Elapsed.Seconds())
		}
		task := estimate.Task{Size: job.CPUs, Predicted: predicted, Elapsed: job.Elapsed.Seconds()}
		switch {
		case job.Ended() || !slices.Contains(strings.Split(job.Partition, ","), partition.Name):
		case ours[job] && job.Pending():
			behind = true
		case ours[job]:
			ourCPUs += job.CPUs
		case !job.Pending():
			running = append(running, task)
			busy -= job.CPUs
		case !behind && job.Priority > 0 && !strings.HasPrefix(job.Reason, "Dependency"):
			waiting = append(waiting, task)
		}
	}
	// Nodes may also serve other partitions, whose jobs take CPUs all the same.
	if unexplained := busy - ourCPUs; unexplained > 0 {
		running = append(running, estimate.Task{Size: unexplained, Predicted: estimate.Requested().Predict(estimate.Job{})})
	}
	return running, waiting, partition.CPUs - ourCPUs
}
