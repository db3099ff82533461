package sched

import (
	"fmt"
	"math"

	"github.com/gridsweep/gridsweep/workloads/plural"
)

// An idle pass is one that the rule asked for, at an instant when no job arrives or ends and no node fails or comes back.
const (
	// maxIdlePasses is how many a user's policy or a quantum may cause between one start or finish and the next.
	maxIdlePasses = 1_000_000
	// maxFinalPasses is how many any rule may make on an idle machine after the last arrival.
	maxFinalPasses = 100_000
	// passesPerCheck is how many tell the pace at which a policy moves the clock.
	passesPerCheck = 10_000
)

const (
	// maxFruitless is how many stints in a row may end with no work kept.
	maxFruitless = 200_000
	// maxStints is how many a machine may have beyond two for each job.
	maxStints = 10_000_000
	// maxIdleFailures is how many failures and repairs, beyond twenty for each node, may pass while jobs wait and none runs.
	maxIdleFailures = 200_000
	// A job that has failed sampleFailures times in a row, and expects more than maxTries before it keeps any work, is given up.
	sampleFailures = 20
	maxTries       = 10_000
)

// A guard fails a run that would practically never end. It reads what no rule may, but it changes no schedule.
type guard struct {
	// passes counts the idle passes since a job last started or ended, and final those after the last arrival or finish.
	passes, final int
	// checked is the time of the first idle pass, and then of the last check of the pace.
	checked float64
	// idleFailures and fruitless are the counts that the constants above bound.
	idleFailures, fruitless int
}

// checkInstant is called before each instant.
func (g *guard) checkInstant(s *Simulation) {
	c := &s.cluster
	switch {
	case s.finishes.next <= s.now:
		g.passes, g.final = 0, 0
	case s.failures.next <= s.now:
		g.checkIdleFailures(s)
	case c.nextPass <= s.now && s.nextArrival() > s.now && s.holds.due > s.now && c.config.Rule != Conservative:
		g.checkIdlePass(s)
	}
}

// checkIdlePass fails the run as soon as the pace of the passes shows that the limit would be reached.
func (g *guard) checkIdlePass(s *Simulation) {
	config := &s.cluster.config
	if g.passes == 0 {
		g.checked = s.now
	}
	g.passes++
	isEndless := false
	if next := min(s.nextArrival(), s.finishes.next, s.failures.next); math.IsInf(next, 1) {
		g.final++
		isEndless = g.final == maxFinalPasses
	} else if (config.Rule == Custom || config.Quantum > 0) && g.passes%passesPerCheck == 0 {
		passesToNext := passesPerCheck * (next - s.now) / (s.now - g.checked)
		isEndless = float64(g.passes)+passesToNext > maxIdlePasses
		g.checked = s.now
	}
	if !isEndless {
		return
	}
	remedy := "it must start one or wake less often"
	if config.Quantum > 0 {
		remedy = "it must start one, or have a longer quantum"
	}
	const form = "at time %.10g the policy %s has woken %d times while no job started or ended; %s"
	s.cluster.abort(fmt.Errorf(form, s.now, config.PolicyName, g.passes, remedy))
}

func (g *guard) checkIdleFailures(s *Simulation) {
	c := &s.cluster
	if !c.hasWaiting() || c.free != c.usable() {
		return
	}
	g.idleFailures++
	if g.idleFailures > maxIdleFailures+20*s.failures.nodes {
		const form = "job %d can practically never finish: it needs %s at once, and by time %.10g no job has started " +
			"during %d failures and repairs; raise node_mtbf or shorten repair_time"
		size := plural.Count(c.jobs[c.oldest].need.Processors, "processor")
		c.abort(fmt.Errorf(form, s.visits[c.oldest].task.Record().ID, size, s.now, g.idleFailures))
	}
}

// checkStart is called for each stint that begins.
func (g *guard) checkStart(s *Simulation) {
	g.passes, g.final, g.idleFailures = 0, 0, 0
	if len(s.stints) <= maxStints {
		return
	}
	jobs := len(s.setup.Jobs)
	if s.setup.Guests != nil {
		jobs += len(s.setup.Guests.schedule.Start)
	}
	if limit := maxStints + 2*jobs; len(s.stints) > limit {
		const form = "by time %.10g the jobs have had more than the limit of %d stints; " +
			"they stop too often for quantum, node_mtbf or the cap on runtime to be simulated"
		s.cluster.abort(fmt.Errorf(form, s.now, limit))
	}
}

// checkWork is called for each stint that ends, with the work that was kept of it.
func (g *guard) checkWork(s *Simulation, work float64) {
	g.fruitless++
	if work > 0 {
		g.fruitless = 0
	}
	if g.fruitless == maxFruitless {
		const form = "the jobs can practically never finish: by time %.10g, %d stints in a row have ended with no work kept, " +
			"as when jobs are killed, or stopped before restart_cost is paid"
		s.cluster.abort(fmt.Errorf(form, s.now, g.fruitless))
	}
}

// checkFailure is called for a running job that is about to fail at random.
func (g *guard) checkFailure(s *Simulation, id int) {
	c, v := &s.cluster, &s.visits[id]
	v.task.failures++
	if v.task.failures < sampleFailures {
		return
	}
	nodes := c.jobs[id].need.Processors
	if c.nodes != nil {
		nodes = len(c.nodes.state.Shares(id))
	}
	needed, _ := c.measureStint(id, v.work)
	if costs := &c.config.Costs; costs.Interval > 0 {
		needed = min(needed, costs.Restart+costs.Interval+costs.Checkpoint)
	}
	if between := s.setup.Failures.MTBF / float64(nodes); math.Exp(needed/between) > maxTries {
		const form = "job %d can practically never finish: on %s it meets a failure every %.4g s on average, " +
			"and it needs %.4g s without one to keep any work; set a shorter checkpoint_interval or a longer node_mtbf"
		c.abort(fmt.Errorf(form, v.task.Record().ID, plural.Count(nodes, "node"), between, needed))
	}
}
