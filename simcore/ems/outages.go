package ems

import "github.com/gridsweep/gridsweep/simcore"

// outageSettings are in seconds. With an uptime of 0 no site fails.
type outageSettings struct{ uptime, downtime float64 }

// planOutages gives each site a stream, so that it fails at the same times in every scenario.
func (sim *simulation) planOutages(replication simcore.Replication) {
	if sim.outages.uptime == 0 {
		return
	}
	for site, name := range sim.grid.sites {
		sim.uptimes = append(sim.uptimes, replication.Stream("outages at "+name))
		sim.recoverSite(site)
	}
}

// failSite loses the site's running segments, and sends all its jobs back to the meta-scheduler.
func (sim *simulation) failSite(site int) {
	now := sim.events.Now()
	sim.down[site] = true
	sim.events.After(sim.outages.downtime, event{kind: siteRecovers, subject: int32(site)})
	for c, cluster := range sim.clusters {
		if sim.grid.clusters[c].site != site {
			continue
		}
		running, waiting := cluster.Clear()
		for _, request := range running {
			if sim.ctx.Err() != nil {
				return
			}
			if seg := &sim.jobs[request.ID].current; seg.end > now {
				seg.end = now
				seg.outcome = siteFailed
			}
			sim.endSegment(request.ID)
		}
		for _, request := range waiting {
			sim.ready = append(sim.ready, request.ID)
		}
	}
}

func (sim *simulation) recoverSite(site int) {
	sim.down[site] = false
	sim.events.After(sim.uptimes[site].ExpFloat64()*sim.outages.uptime, event{kind: siteFails, subject: int32(site)})
	sim.ready = append(sim.ready, sim.parked...)
	sim.parked = sim.parked[:0]
}
