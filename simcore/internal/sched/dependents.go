package sched

import (
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/resample"
	"github.com/gridsweep/gridsweep/workloads"
)

// dependents submits each job at its own time or, if it follows another, a think time after that one ends.
// Jobs are named here by their places in the workload, which need not be their order of arrival.
type dependents struct {
	jobs  []workloads.Job
	links []resample.Link
	// followers lists the jobs that wait for each one.
	followers map[int][]int
	// due has the jobs whose submit times are known.
	due simcore.Events[int]
	// submitted has the jobs that have arrived, in that order.
	submitted []int
}

func newDependents(jobs []workloads.Job, links []resample.Link) *dependents {
	d := &dependents{jobs: jobs, links: links, followers: map[int][]int{}}
	for place, link := range links {
		if link.After < 0 {
			d.due.At(jobs[place].Submit, place)
		} else {
			d.followers[link.After] = append(d.followers[link.After], place)
		}
	}
	return d
}

// release starts the think times of the followers of the job with that number, which has ended.
func (d *dependents) release(id int, now float64) {
	for _, place := range d.followers[d.submitted[id]] {
		d.due.At(now+d.links[place].Think, place)
	}
}

// appendDue appends the jobs that are submitted now, in the workload's order.
func (d *dependents) appendDue(arrivals []workloads.Job, now float64) []workloads.Job {
	first := len(d.submitted)
	for d.due.NextTime() <= now {
		place, _ := d.due.Next()
		d.submitted = append(d.submitted, place)
	}
	slices.Sort(d.submitted[first:])
	for _, place := range d.submitted[first:] {
		job := d.jobs[place]
		job.Submit = now
		arrivals = append(arrivals, job)
	}
	return arrivals
}
