package replay

import (
	"context"
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/internal/param"
	"github.com/gridsweep/gridsweep/simcore/internal/sched"
)

// fittedParams stand for what a site does and its log does not record. Package fit chooses their values.
func fittedParams() []simcore.Param {
	return []simcore.Param{
		param.Number("usable_share", "", 1, 0.1, 2,
			"A job holds its processors for its runtime divided by this."),
		param.Number("start_delay", "s", 0, 0, 1e9, "How long every job waits before the scheduler sees it."),
	}
}

// losses are the values of the fitted parameters.
type losses struct {
	usableShare, startDelay float64
}

func newLosses(params simcore.Params) losses {
	return losses{usableShare: params["usable_share"].Float(), startDelay: params["start_delay"].Float()}
}

// slow makes a machine lose the share that is not usable. The caps on runtime grow with the jobs, so that the same jobs reach them.
func (l losses) slow(setup *sched.Setup, hasCaps bool) {
	if l.usableShare == 1 {
		return
	}
	setup.Speed *= l.usableShare
	setup.MaxRuntime /= l.usableShare
	if !hasCaps {
		return
	}
	for _, needs := range []*[]sched.NodeNeed{&setup.NodeNeeds, &setup.GuestNeeds} {
		*needs = slices.Clone(*needs)
		for i := range *needs {
			(*needs)[i].MaxRuntime /= l.usableShare
		}
	}
}

// scheduleDelayed hands the scheduler each job after the start delay, and counts that time as part of the job's wait.
func (s *scenario) scheduleDelayed(ctx context.Context, memory *scratch, drawn sample, replication simcore.Replication) (outcome, error) {
	if s.startDelay == 0 {
		return s.schedule(ctx, memory, drawn, replication)
	}
	for i := range drawn.jobs {
		drawn.jobs[i].Submit += s.startDelay
	}
	for i := range drawn.links {
		drawn.links[i].Think += s.startDelay
	}
	o, err := s.schedule(ctx, memory, drawn, replication)
	for i := range o.Jobs {
		o.Jobs[i].Submit -= s.startDelay
	}
	for i := range o.Waits {
		o.Waits[i] += s.startDelay
	}
	return o, err
}

// countDelays adds the delayed jobs to the length of the queue, where that is taken from stints, which know nothing of the delay.
func (c *census) countDelays(delay float64) {
	if delay == 0 {
		return
	}
	for _, job := range c.schedule.Jobs {
		c.queue.Spread(job.Submit, lesser(job.Submit+delay, c.lastArrival), 1, 0)
	}
}
