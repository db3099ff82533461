package machine

import "math"

// outagesFrom returns the outages, less most of those that are over. Time must not run backwards.
func (s *State) outagesFrom(now float64) []Outage {
	for s.pastOutages < len(s.m.Outages) && s.m.Outages[s.pastOutages].End <= now {
		s.pastOutages++
	}
	return s.m.Outages[s.pastOutages:]
}

// avoidOutages takes out of nodes those on which a job that starts at a time would meet an outage.
//
// An announced one must not begin within the job's limit. No job is killed, so one that really starts
// is also kept from nodes that will fail, or be stopped while it overruns, before it has ended.
func (s *State) avoidOutages(nodes NodeSet, job Job, start, now float64) {
	outages := s.outagesFrom(now)
	for i := range outages {
		outage := &outages[i]
		if outage.Start >= start+max(job.Limit, job.Runtime) {
			return
		}
		isKnown := outage.Announced || outage.Start <= now
		isForeseen := isKnown && outage.Start < start+job.Limit
		isMet := start == now && outage.Start < start+job.Runtime
		if outage.End > start && (isForeseen || isMet) {
			nodes.Remove(outage.Nodes)
		}
	}
}

// AwaitsOutage reports whether outages alone would keep a job from starting now, were the machine empty.
func (s *State) AwaitsOutage(job Job, now float64) bool {
	if len(s.outagesFrom(now)) == 0 {
		return false
	}
	copy(s.scratch, job.pool.nodes)
	s.avoidOutages(s.scratch, job, now, now)
	empty := view{math.Inf(1), s.scratch, s.scratch}
	return s.units(job.Request, &empty, s.scratch) < job.units
}

// NextOutageEdge is the first time after another at which an outage begins or ends, or +Inf.
func (s *State) NextOutageEdge(after, now float64) float64 {
	next := math.Inf(1)
	for _, outage := range s.outagesFrom(now) {
		if outage.Start > after {
			return min(next, outage.Start)
		}
		if outage.End > after {
			next = min(next, outage.End)
		}
	}
	return next
}
