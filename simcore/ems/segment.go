package ems

import (
	"github.com/gridsweep/gridsweep/simcore/ems/internal/lrm"
)

// An outcome is how a segment ends.
type outcome string

const (
	succeeded   outcome = "ok"
	outOfMemory outcome = "out-of-memory"
	siteFailed  outcome = "site-failure"
)

// A plan is a chosen configuration with the segment that it will run.
type plan struct {
	*configuration
	memory   int     // requested for each process
	to       float64 // the job's work done at the segment's end
	lead     float64 // s before work resumes
	walltime float64 // as requested
}

// lead is the seconds before a job resumes its work on a configuration.
func (a *application) lead(j *job, config *configuration) float64 {
	if j.lastWidth >= 0 && j.lastWidth != config.width {
		return a.reconfigureCost
	}
	return 0
}

// reach is the job's work done after a segment of at most that walltime.
// It reports false if a job that cannot checkpoint would not end in it.
func (a *application) reach(j *job, config *configuration, longest float64) (to float64, isViable bool) {
	lead := a.lead(j, config)
	if lead+(j.work-j.done)/config.workRate <= longest {
		return j.work, true
	}
	return min(j.work, j.done+computationCompleted(longest-lead-a.checkpointCost, config.workRate)), a.checkpoints
}

// refine is section 3.3.2: it plans the longest segment of at most that walltime, which stops at the end of the phase if asked to.
func (a *application) refine(j *job, c candidate, longest float64, toPhaseEnd bool) plan {
	p := plan{configuration: c.configuration, memory: c.memory, lead: a.lead(j, c.configuration)}
	p.to, _ = a.reach(j, c.configuration, longest)
	if toPhaseEnd && a.checkpoints {
		p.to = min(p.to, j.phase.to)
	}
	// A segment lasts at least a millisecond, so that the clock always moves.
	p.walltime = max(p.lead+(p.to-j.done)/c.workRate, 1e-3)
	if p.to < j.work {
		p.walltime += a.checkpointCost
	}
	return p
}

// A segment is one submission of a job to a cluster.
type segment struct {
	plan
	request   lrm.Request
	submitted float64

	// The rest is set when it starts.
	running    bool
	start, end float64
	outcome    outcome
	// used is the peak memory of the largest process, which the request caps, and usedLevel the phase memory at that peak.
	used      int
	usedLevel float64
}

// begin settles how the segment will end, unless its site fails first.
func (s *scenario) begin(j *job, now float64) {
	seg := &j.current
	seg.running = true
	seg.start = now
	seg.end = now + seg.walltime
	seg.outcome = succeeded
	seg.used = 0
	for part := range s.app.stretches(j.work, j.done, seg.to) {
		use := kib(j.peaks[seg.width] * part.level)
		if use > seg.memory {
			seg.used = seg.memory
			seg.usedLevel = part.level
			seg.outcome = outOfMemory
			seg.end = min(seg.end, now+seg.lead+(part.from-j.done)/seg.workRate+s.failureDelay)
			return
		}
		if use > seg.used {
			seg.used = use
			seg.usedLevel = part.level
		}
	}
}

// learn takes from an ended segment what the meta-scheduler could see of it. Only success keeps its work.
func (j *job) learn(app *application) {
	seg := &j.current
	switch seg.outcome {
	case succeeded:
		j.learnSuccess(seg.width, seg.used, seg.usedLevel)
		j.done = seg.to
		j.phase = app.restOfPhase(j.work, j.done)
		j.lastWidth = seg.width
	case outOfMemory:
		j.learnFailure(seg.width, seg.memory, seg.usedLevel)
	case siteFailed:
	}
}
