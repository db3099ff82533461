// Fairsweep is gridsweep with one more policy for replay.
package main

import (
	"slices"

	"github.com/gridsweep/gridsweep/harness/cli"
	"github.com/gridsweep/gridsweep/simcore/policy"
	"github.com/gridsweep/gridsweep/simcore/studies"
)

func main() { cli.Main(studies.Builtin(fair{})...) }

// patience is how long a job may be passed over, in seconds.
const patience = 24 * 3600

// fair starts whatever fits, and tries first the users who hold the fewest processors.
type fair struct{}

func (fair) Name() string { return "fair" }

func (fair) Schedule(m policy.Machine) {
	held := map[int]int{}
	for _, job := range m.Running() {
		held[job.User] += job.Need.Processors
	}
	queue := m.Waiting()
	// Jobs that have waited too long go first, and nothing passes them.
	for ; len(queue) > 0 && m.Now()-queue[0].Submit > patience; queue = queue[1:] {
		if !m.Fits(queue[0]) {
			return
		}
		m.Start(queue[0])
	}
	slices.SortStableFunc(queue, func(a, b policy.Job) int { return held[a.User] - held[b.User] })
	for _, job := range queue {
		if m.Fits(job) {
			m.Start(job)
		}
	}
}
