// Package resample makes many workloads of one log, so that each can be a replication.
//
// Part, Windows and UserWeeks choose jobs. Shake and FModel disturb those that were chosen, and
// Links finds which of them wait for others. All take jobs in submit order, and docs/reference/workloads.md states their rules.
package resample

import (
	"sort"

	"github.com/gridsweep/gridsweep/workloads"
)

// Lengths of time, in seconds.
const (
	Day  = 24 * 3600
	Week = 7 * Day
)

// Part returns the jobs submitted between two shares of the time from the first arrival to the last.
// A job on the border of two parts belongs to the later one, so parts that meet share no job and lose none.
func Part(jobs []workloads.Job, from, to float64) []workloads.Job {
	first := jobs[0].Submit
	span := workloads.Span(jobs)
	end := len(jobs)
	if to < 1 {
		end = firstFrom(jobs, first+to*span)
	}
	return jobs[firstFrom(jobs, first+from*span):end]
}

// firstFrom returns the place of the first job that is submitted at a time or later.
func firstFrom(jobs []workloads.Job, time float64) int {
	return sort.Search(len(jobs), func(i int) bool { return jobs[i].Submit >= time })
}

// appendMoved appends jobs on a clock that reads 0 at origin.
func appendMoved(dst, jobs []workloads.Job, origin float64) []workloads.Job {
	for _, job := range jobs {
		job.Submit -= origin
		dst = append(dst, job)
	}
	return dst
}
