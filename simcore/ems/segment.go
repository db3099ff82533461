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

// A segment is one submission of a job to a cluster.
type segment struct {
	candidate
	request   *lrm.Request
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
	for part := range s.app.stretches(j.work, j.done, seg.to) {
		use := kib(j.peaks[seg.width] * part.level)
		if use > seg.memory {
			seg.used = seg.memory
			seg.usedLevel = part.level
			seg.outcome = outOfMemory
			seg.end = min(seg.end, now+seg.lead+(part.from-j.done)/s.grid.workRate(seg.configuration)+s.failureDelay)
			return
		}
		if use > seg.used {
			seg.used = use
			seg.usedLevel = part.level
		}
	}
}

// learn takes from an ended segment what the meta-scheduler could see of it. Only success keeps its work.
func (j *job) learn() {
	seg := &j.current
	switch seg.outcome {
	case succeeded:
		j.learnSuccess(seg.width, seg.used, seg.usedLevel)
		j.done = seg.to
		j.lastWidth = seg.width
	case outOfMemory:
		j.learnFailure(seg.width, seg.memory, seg.usedLevel)
	case siteFailed:
	}
}
