package sched

import (
	"context"
	"math"

	"github.com/gridsweep/gridsweep/simcore/internal/machine"
	"github.com/gridsweep/gridsweep/simcore/internal/slurm"
)

// A NodeNeed is what a job asks of a machine of nodes.
type NodeNeed struct {
	Request *machine.Request
	// Owner and RequestedCPUs are for Slurm's rule.
	Owner         *slurm.Owner
	RequestedCPUs int32
}

// nodes tracks each node of a Cluster whose Config has a Machine. The Cluster still counts
// its free processors, as a quick first test of whether a job fits.
type nodes struct {
	state  *machine.State
	shadow *machine.Shadow
	jobs   []nodeJob
	// outageEdge is when an outage next begins or ends.
	outageEdge float64
}

type nodeJob struct {
	NodeNeed
	runtime float64
	memo    *machine.Memo
}

func newNodes(m *machine.Machine) *nodes {
	state := machine.NewState(m)
	return &nodes{state: state, shadow: machine.NewShadow(state), outageEdge: math.Inf(1)}
}

// Locate gives the needs of the job that was last submitted to a machine of nodes.
// Its real runtime serves only to keep it out of outages, since no job is killed.
func (c *Cluster) Locate(need NodeNeed, runtime float64) {
	c.nodes.jobs = append(c.nodes.jobs, nodeJob{NodeNeed: need, runtime: runtime, memo: c.nodes.state.MemoOf(need.Request)})
}

// Shares returns what a running job holds of a machine of nodes.
func (c *Cluster) Shares(id int) []machine.Share { return c.nodes.state.Shares(id) }

func (c *Cluster) nodeJob(id int) machine.Job {
	j := &c.nodes.jobs[id]
	return machine.Job{Request: j.Request, Limit: c.jobs[id].predicted, Runtime: j.runtime}
}

func (c *Cluster) fitsNodes(id int) bool {
	j := &c.nodes.jobs[id]
	return c.nodes.state.HasRoom(j.memo) && c.nodes.state.Fits(c.nodeJob(id), c.now, nil)
}

// occupyNodes gives a job the best nodes, unless its rule has given it some.
func (c *Cluster) occupyNodes(id int) {
	if state := c.nodes.state; state.Shares(id) == nil {
		state.Start(id, state.Choose(c.nodeJob(id), c.now, nil), c.jobs[id].expected)
	}
}

// reserveNodes is reserve on a machine of nodes, where a start may also have to wait for the end of an outage.
func (c *Cluster) reserveNodes(id int) reservation {
	shadow := c.nodes.shadow
	shadow.Begin(c.nodeJob(id))
	free, time := c.free, c.now
	for next := len(c.running) - 1; ; {
		for ; next >= 0 && c.running[next].time <= time; next-- {
			free = free.Plus(c.running[next].freed)
			for ended := c.running[next].first; ended != none; ended = c.jobs[ended].next {
				shadow.Expect(int(ended))
			}
		}
		later := c.nodes.state.NextOutageEdge(time, c.now)
		if next >= 0 {
			later = min(later, c.running[next].time)
		}
		if shadow.Fits(time, c.now) || math.IsInf(later, 1) {
			return reservation{shadow: time, spare: free.Minus(c.jobs[id].need)}
		}
		time = later
	}
}

// canBackfillNodes completes canBackfill.
func (c *Cluster) canBackfillNodes(id int, r *reservation) bool {
	return c.fitsNodes(id) && (c.now+c.jobs[id].predicted <= r.shadow || c.nodes.shadow.Place(c.nodeJob(id), c.now) != nil)
}

// placeBeside gives nodes to a job that will run past the shadow time.
func (c *Cluster) placeBeside(id int) {
	shares := c.nodes.shadow.Place(c.nodeJob(id), c.now)
	c.nodes.shadow.Deduct(shares)
	c.nodes.state.Start(id, shares, c.now+c.jobs[id].predicted)
}

// slurmRule leaves the passes to a model of Slurm's controller.
type slurmRule struct{ scheduler *slurm.Scheduler }

func newSlurmRule(c *Cluster) slurmRule {
	return slurmRule{slurm.NewScheduler(c.config.Slurm, c.config.Machine, c.nodes.state, c.start)}
}

func (r slurmRule) pass(ctx context.Context, c *Cluster) {
	if c.interrupted(ctx) {
		return
	}
	for _, id := range c.ended {
		r.scheduler.Finish(c.now, id)
	}
	for id := c.firstNew; id < len(c.jobs); id++ {
		j := &c.nodes.jobs[id]
		r.scheduler.Submit(c.now, id, slurm.Job{Job: c.nodeJob(id), Owner: j.Owner, RequestedCPUs: j.RequestedCPUs})
	}
	c.wake = r.scheduler.Pass(c.now)
}
