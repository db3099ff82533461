package ems

import (
	"slices"

	"github.com/gridsweep/gridsweep/simcore"
)

const maxSteps = 100

// A step is one thing that must be done to a checkpoint before another configuration can resume it
// (sections 3.1.2 and 3.2.2). Steps run before the segment is submitted, so they hold no processors and cost nothing.
type step struct {
	Name string `json:"name"`
	// When names what must change for the step to be needed.
	When string `json:"when"`
	// Time is in seconds, and TimePerGB adds to it by the job's sequential memory.
	Time      float64 `json:"time"`
	TimePerGB float64 `json:"time_per_gb"`
}

// What can change between a checkpoint and the segment that resumes it.
const (
	newProcessors = "processors"
	newCluster    = "cluster"
	newSite       = "site"
)

func (a *application) readSteps(params simcore.Params) error {
	if !params["preparation"].IsSet() {
		return nil
	}
	err := params.Decode("preparation", &a.steps)
	if err != nil {
		return err
	}
	if len(a.steps) > maxSteps {
		return simcore.Errorf("preparation", "there may be at most %d steps", maxSteps)
	}
	seconds := simcore.Between(0, 1e9)
	for i, s := range a.steps {
		taken := slices.ContainsFunc(a.steps[:i], func(earlier step) bool { return earlier.Name == s.Name })
		switch {
		case s.Name == "" || taken:
			return simcore.Errorf("preparation", "step %d needs a name of its own", i+1)
		case s.When != newProcessors && s.When != newCluster && s.When != newSite:
			return simcore.Errorf("preparation", "%s needs when, one of processors, cluster and site", s.Name)
		case !seconds.Contains(s.Time) || !seconds.Contains(s.TimePerGB):
			return simcore.Errorf("preparation", "the time and time_per_gb of %s must be %s", s.Name, seconds)
		}
	}
	return nil
}

// needs reports whether a checkpoint that suits one configuration must go through the step to suit another.
func (g *grid) needs(s step, from, to *configuration) bool {
	switch s.When {
	case newProcessors:
		return from.width != to.width
	case newCluster:
		return from.cluster != to.cluster
	}
	return g.clusters[from.cluster].site != g.clusters[to.cluster].site
}

// prepare runs the steps that the job's chosen segment needs, one after another, and returns when they end.
// The checkpoint stays as they leave it, so a second try on the same configuration needs none.
func (sim *simulation) prepare(j *job) (end float64) {
	end = sim.events.Now()
	from := j.checkpointFor
	j.checkpointFor = j.current.configuration
	if j.done == 0 {
		return end // There is no checkpoint yet.
	}
	for _, s := range sim.app.steps {
		if !sim.grid.needs(s, from, j.checkpointFor) {
			continue
		}
		start := end
		end += s.Time + s.TimePerGB*j.sequential/kibPerGB
		sim.accounts.prepared(start, end)
		if sim.preparations != nil {
			sim.recordStep(j, s, from, start, end)
		}
	}
	return end
}
