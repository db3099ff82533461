package watch

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/gridsweep/gridsweep/harness/internal/executor/sweep"
	"github.com/gridsweep/gridsweep/simcore/estimate"
)

const (
	// A move must gain this fraction, and under fast this many seconds, to be worth a rough estimate's risk.
	margin      = 0.2
	leastGain   = 3
	outageLimit = 2 * time.Minute
)

// Exhausted reports whether a site's quota is used up.
func Exhausted(state *sweep.State, site *sweep.Site) bool {
	return site.Quota > 0 && Spent(state, site.Name) >= 3600*site.Quota
}

// Trouble says why a site can take no work, or is empty.
func Trouble(state *sweep.State, cluster *Cluster, site *sweep.Site) string {
	switch partition := cluster.Partition(site.Name); {
	case Exhausted(state, site):
		return "its quota is used up"
	case site.Name == sweep.Local:
	case cluster.Err != nil && cluster.Outage > outageLimit:
		return "Slurm does not answer"
	case partition == nil:
	case partition.State != "up":
		return "the partition is " + partition.State
	case !partition.Nodes:
		return "none of its nodes is up"
	}
	return ""
}

// Optimise is the paper's optimiser and its recovery. It moves tasks away from sites
// in trouble and, if the sweep has an objective, to where they do better by it.
func (f *Forecast) Optimise(trouble map[string]string) {
	clear(f.queues)
	objective := f.state.Settings.Objective
	for _, t := range f.inOrder() {
		here := f.state.Site(t.Site)
		staying := f.Offer(t, here)
		// A partition that is closed lets its running jobs finish.
		forced := trouble[t.Site] != "" && (!underWay(t, t.Site) || Exhausted(f.state, here))
		short := !t.Pinned && !underWay(t, t.Site) && !f.affords(t, here)
		there, going := f.best(t, trouble, forced)
		switch {
		case there == nil || t.Recalled:
		case forced:
			f.move(t, there, trouble[t.Site])
		case short:
			f.move(t, there, "its quota would not last")
		case objective == "" || t.Pinned:
		case t.Tries == 0 && objective.Prefers(going, staying, 0):
			t.MoveTo(there.Name)
		case f.worthMoving(t, going, staying):
			f.move(t, there, fmt.Sprintf("%s is better for %s", there.Name, objective))
		}
		f.book(t, t.Site)
	}
}

func (f *Forecast) worthMoving(t *sweep.Task, going, staying estimate.Offer) bool {
	objective := f.state.Settings.Objective
	// A run under way would be thrown away on a guess.
	if !f.Informed && underWay(t, t.Site) {
		return false
	}
	saves := objective == estimate.Cheap && going.Cost < staying.Cost
	return objective.Prefers(going, staying, margin) && (saves || staying.Time()-going.Time() > leastGain)
}

// best returns the other site with the best offer, or nil. Unless forced to move, a task never goes back.
func (f *Forecast) best(t *sweep.Task, trouble map[string]string, forced bool) (best *sweep.Site, offer estimate.Offer) {
	for i := range f.state.Sites {
		site := &f.state.Sites[i]
		if site.Name == t.Site || trouble[site.Name] != "" || !forced && (slices.Contains(t.Left, site.Name) || !f.affords(t, site)) {
			continue
		}
		other := f.Offer(t, site)
		if math.IsInf(other.Queue, 1) && !forced {
			continue
		}
		if best == nil || cmp.Or(f.state.Settings.Objective, estimate.Fast).Prefers(other, offer, 0) {
			best, offer = site, other
		}
	}
	return best, offer
}

func (f *Forecast) affords(t *sweep.Task, site *sweep.Site) bool {
	return site.Quota == 0 || !f.Informed || f.queue(site.Name).spent+f.charge(t, site.Name) <= 3600*site.Quota
}

func (f *Forecast) move(t *sweep.Task, to *sweep.Site, why string) {
	if !slices.Contains(t.Left, t.Site) {
		t.Left = append(t.Left, t.Site)
	}
	t.Note = fmt.Sprintf("moved from %s: %s", t.Site, why)
	t.MoveTo(to.Name)
}
