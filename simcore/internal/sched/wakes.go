package sched

import (
	"fmt"
	"math"
)

// An idle pass is one that the rule asked for, at an instant when no job arrives or ends.
const (
	// maxIdlePasses is how many a user's policy may make between one start or finish and the next.
	maxIdlePasses = 1_000_000
	// maxFinalPasses is how many any rule may make on an idle machine after the last arrival.
	maxFinalPasses = 100_000
	// passesPerCheck is how many tell the pace at which a policy moves the clock.
	passesPerCheck = 10_000
)

// A wakeGuard stops a rule that wakes itself for ever.
type wakeGuard struct {
	// passes counts the idle passes since a job last started or ended, and final those after the last arrival or finish.
	passes, final int
	// checked is the time of the first idle pass, and then of the last check of the pace.
	checked float64
}

// check is called before each instant. It fails as soon as the pace of the passes shows that the limit would be reached.
func (g *wakeGuard) check(s *Simulation, now float64) error {
	if len(s.cluster.started) > 0 || s.finishes.next <= now {
		*g = wakeGuard{}
	}
	next := min(s.nextArrival, s.finishes.next)
	if next <= now {
		return nil
	}
	if g.passes == 0 {
		g.checked = now
	}
	g.passes++
	isEndless := false
	if math.IsInf(next, 1) {
		g.final++
		isEndless = g.final == maxFinalPasses
	} else if s.cluster.config.Rule == Custom && g.passes%passesPerCheck == 0 {
		passesToNext := passesPerCheck * (next - now) / (now - g.checked)
		isEndless = float64(g.passes)+passesToNext > maxIdlePasses
		g.checked = now
	}
	if isEndless {
		return fmt.Errorf("at time %.10g the policy %s has woken %d times while no job started or ended; it must start one or wake less often",
			now, s.cluster.config.PolicyName, g.passes)
	}
	return nil
}
