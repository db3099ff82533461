package workloads

import (
	"fmt"
	"slices"
)

const (
	// notableWork is the share of a log's work whose loss is announced.
	notableWork = 0.02
	// notableJobs is the share of its jobs that may be cut to under half their runtime before that is announced.
	notableJobs = 0.05
	// decade is longer than any real job, and shorter than the time since 1970.
	decade = 10 * 365 * 86400
)

// changes measure what cleaning does to a log. Work is in processor-seconds.
type changes struct {
	jobs, dropped, sizeless int
	work, droppedWork       float64

	requested, overrun, halved int
	overrunWork                float64
	// fitMinutes counts the jobs past their request that would be within it if it were in minutes.
	fitMinutes int

	ancient     int
	ancientWork float64
}

// add takes a job as the log has it.
func (c *changes) add(job Job, admitted bool) {
	if job.Size <= 0 && job.Runtime > 0 {
		c.sizeless++
	}
	if job.Size <= 0 || job.Runtime <= 0 {
		return
	}
	work := job.Runtime * float64(job.Size)
	c.jobs++
	c.work += work
	if !admitted {
		c.dropped++
		c.droppedWork += work
		return
	}
	if job.Runtime > decade {
		c.ancient++
		c.ancientWork += work
	}
	if job.Estimate <= 0 {
		return
	}
	c.requested++
	if job.Runtime <= job.Estimate {
		return
	}
	c.overrun++
	c.overrunWork += (job.Runtime - job.Estimate) * float64(job.Size)
	if job.Runtime > 2*job.Estimate {
		c.halved++
		// A scheduler lets a job run a little past its limit.
		if job.Runtime <= 66*job.Estimate+60 {
			c.fitMinutes++
		}
	}
}

// warnings announce the changes that are large enough to alter a study's conclusions.
func (c *changes) warnings(t *Trace, allowOverrun bool) (warnings []string) {
	percent := func(work float64) string { return fmt.Sprintf("%.3g%%", 100*work/c.work) }
	if c.droppedWork > notableWork*c.work {
		const form = "%d of the %d jobs that ran are dropped, and with them %s of the work"
		warnings = append(warnings, fmt.Sprintf(form, c.dropped, c.jobs, percent(c.droppedWork)))
	}
	if float64(c.sizeless) > notableJobs*float64(c.jobs) {
		warnings = append(warnings, fmt.Sprintf("%d of the %d jobs that ran have no size, and are dropped%s",
			c.sizeless, c.jobs+c.sizeless, t.blameColumns(Dropped{NoSize: c.sizeless})))
	}
	if c.ancient > 0 {
		const form = "%d of %d jobs ran for over ten years (%s of the work), " +
			"as happens when a start of 0 or 1970 is taken from the end"
		warnings = append(warnings, fmt.Sprintf(form, c.ancient, c.jobs, percent(c.ancientWork)))
	}
	looksLikeMinutes := 3*c.halved > c.requested && 10*c.fitMinutes >= 9*c.halved
	isNotable := c.overrunWork > notableWork*c.work || float64(c.halved) > notableJobs*float64(c.jobs)
	if !looksLikeMinutes && (allowOverrun || !isNotable) {
		return warnings
	}
	form := "%d of %d jobs ran past their requested time and are cut to it, which loses %s of the work"
	if allowOverrun {
		form = "%d of %d jobs ran past their requested time, for %s of the work"
	}
	warning := fmt.Sprintf(form, c.overrun, c.jobs, percent(c.overrunWork))
	limit := slices.IndexFunc(t.Columns, func(column Column) bool { return column.Role == "requested_time" })
	switch {
	case looksLikeMinutes && limit >= 0:
		warning += fmt.Sprintf("; if the limits are in minutes, set columns = {requested_time = %q}",
			t.Columns[limit].Name+" (min)")
	case looksLikeMinutes:
		warning += "; the limits may be in minutes, where seconds are expected"
	default:
		warning += `; if those limits were soft, replay's overrun = "allow" lets the jobs run on`
	}
	return append(warnings, warning)
}
