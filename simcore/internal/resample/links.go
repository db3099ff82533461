package resample

import (
	"math"

	"github.com/gridsweep/gridsweep/workloads"
)

// A Link says that a job is submitted only after another has ended.
type Link struct {
	// After is the other job's place among the jobs, or -1 if there is none.
	After int
	// Think is the time in seconds from that end to the submission.
	Think float64
}

// Links finds each job's preceding job among those before it. Jobs may have been left out or moved by whole
// Weeks, but not yet stretched or shaken: a job follows only the copy of its preceding job that moved with it.
func Links(jobs []workloads.Job, records []workloads.Record, precedents workloads.Precedents) []Link {
	type copyOf struct {
		id    int64
		moved float64
	}
	places := map[copyOf]int{}
	links := make([]Link, len(jobs))
	for i := range jobs {
		record := &records[jobs[i].Record]
		// All jobs may have moved by the same part of a week too, so count from the first.
		firstMoved := jobs[0].Submit - records[jobs[0].Record].Submit
		moved := math.Round((jobs[i].Submit - record.Submit - firstMoved) / Week)
		links[i].After = -1
		precedent := precedents.Of(jobs[i].Record)
		place, found := places[copyOf{precedent.ID, moved}]
		if found && precedent.ID > 0 {
			links[i] = Link{After: place, Think: max(0, precedent.ThinkTime)}
		}
		places[copyOf{record.ID, moved}] = i
	}
	return links
}
