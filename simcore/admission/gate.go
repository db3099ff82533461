// Package admission decides which jobs may start on a host without making it page,
// after the Memoir paper. It knows no simulator and no clock, so simulations and real
// hosts share it. Times are in seconds, and memory is in any one unit.
package admission

import (
	"context"
	"slices"
)

// A Rule is a way to admit jobs.
type Rule string

// The rules.
const (
	// ByLoadAverage is the scheduler on its own: it fills the slots and ignores memory.
	ByLoadAverage Rule = "load-average"
	// ByPaper is Memoir's algorithm as written, which looks two minutes ahead. It reads m6 as the memory that is free.
	ByPaper Rule = "paper"
	// ByPaperTotal is the same with m6, "the total memory available at present", read as all of the host's.
	ByPaperTotal Rule = "paper-total"
	// ByProfile admits a job if the predicted memory fits for as long as the job runs.
	ByProfile Rule = "profile"
)

// A Gate guards one host. It keeps no state.
type Gate struct {
	Rule   Rule
	Memory float64 // what the jobs may use together
	Slots  int     // the most jobs at once, under every rule; 0 is no limit

	// The remaining fields are for ByProfile.

	// Margin is the fraction by which a job may be larger, slower or faster than its history.
	Margin float64
	// Overtakes is how many later jobs may start ahead of a waiting one.
	Overtakes int
	// InStep promises that the jobs gain CPU time at the same rate, so that one may grow
	// into what another is about to free. Jobs that sleep or have threads do not; without
	// the promise each counts at the peak of what is left of its profile.
	InStep bool
}

// A Running job holds memory on the host.
type Running struct {
	History Profile
	CPU     float64 // used so far
	Elapsed float64 // wall time since it started
	Memory  float64 // in use now
}

// A Waiting job asks to start.
type Waiting struct {
	History Profile
	// Overtaken counts the later jobs that started first. Admit raises it, and the caller keeps it.
	Overtaken int
}

// A Verdict is the answer to a waiting job.
type Verdict int

// The verdicts.
const (
	Wait Verdict = iota
	Start
	// Never is for a job that the rule would refuse even on an empty host.
	Never
)

// Admit makes one pass over the waiting jobs, oldest first, and returns a verdict
// for each. A job told to start counts as running for the rest of the pass.
func (g Gate) Admit(running []Running, waiting []Waiting) []Verdict {
	verdicts, _ := g.AdmitContext(context.Background(), running, waiting) // Only a cancelled context fails.
	return verdicts
}

// AdmitContext is Admit for a pass that may be long. If ctx is cancelled it returns that
// error and no verdicts, and the counts of overtaking are no longer of use.
func (g Gate) AdmitContext(ctx context.Context, running []Running, waiting []Waiting) ([]Verdict, error) {
	verdicts := make([]Verdict, len(waiting))
	running = slices.Clip(running)
	var passed []*Waiting
	closed := false // to protect a job that has been overtaken enough
	for i := range waiting {
		job := &waiting[i]
		hasSlot := g.Slots == 0 || len(running) < g.Slots
		switch {
		case !g.fits(ctx, nil, job.History):
			verdicts[i] = Never
		case !closed && hasSlot && g.fits(ctx, running, job.History):
			verdicts[i] = Start
			running = append(running, Running{History: job.History, Memory: job.History.At(0)})
			for _, older := range passed {
				older.Overtaken++
				closed = closed || g.protects(older)
			}
		default:
			passed = append(passed, job)
			closed = closed || g.protects(job)
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	return verdicts, nil
}

// protects reports whether no later job may start ahead of this one.
func (g Gate) protects(job *Waiting) bool { return g.Rule == ByProfile && job.Overtaken >= g.Overtakes }

func (g Gate) fits(ctx context.Context, running []Running, job Profile) bool {
	switch g.Rule {
	case ByLoadAverage:
		return true
	case ByPaper:
		return paperFree(g.Memory, running) > paperDemand(running, job)
	case ByPaperTotal:
		return g.Memory > paperDemand(running, job)
	case ByProfile:
		return g.profileFits(ctx, running, job)
	}
	panic("admission: unknown rule " + string(g.Rule))
}
