package joblog

import (
	"fmt"
	"slices"
)

// Shares of the jobs, or of their work, that have no requested time.
const (
	// Below noticeable, nothing is said.
	noticeable = 0.01
	// From clairvoyant on, the scheduler knows enough real runtimes to flatter it.
	clairvoyant = 0.1
)

// Notes are what cleaning has to tell the user.
func (l Log) Notes() []string {
	notes := slices.Clone(l.Warnings)
	dropped := l.Dropped.Total()
	if dropped > 0 {
		notes = append(notes, fmt.Sprintf("dropped %d of %d records: %s", dropped, dropped+len(l.Jobs), l.Dropped))
	}
	return notes
}

// Clairvoyance warns, in proportion to their share, of jobs whose estimate is their real runtime.
// who names what goes by the estimates, such as "backfilling".
func (l Log) Clairvoyance(who string) []string {
	if l.Unestimated == 0 {
		return nil
	}
	unestimated := 0
	var work, unestimatedWork float64
	for i, job := range l.Jobs {
		area := job.Runtime * float64(job.Size)
		work += area
		if job.Estimate == job.Runtime && l.Record(i).RequestedTime <= 0 {
			unestimated++
			unestimatedWork += area
		}
	}
	effect := who + " is clairvoyant: it knows their real runtimes"
	if unestimated == len(l.Jobs) {
		return []string{"the jobs have no requested time, so " + effect}
	}
	workShare := unestimatedWork / work
	share := max(workShare, float64(unestimated)/float64(len(l.Jobs)))
	if share < noticeable {
		return nil
	}
	if share < clairvoyant {
		effect = "their real runtimes stand as their estimates"
	}
	const form = "%d of %d jobs have no requested time (%.3g%% of the work), so %s"
	return []string{fmt.Sprintf(form, unestimated, len(l.Jobs), 100*workShare, effect)}
}
