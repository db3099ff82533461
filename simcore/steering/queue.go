package steering

import (
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore/estimate"
)

// A task that has yet to join a queue has a turn after all that have, and the one asked about is last of all.
const (
	notQueued = math.MaxInt - 1
	lastTurn  = math.MaxInt
)

// noteQueued lists a task for the estimator, behind those of its own priority and above.
func (s *site) noteQueued(t *task) {
	s.turns++
	t.turn = s.turns
	place := len(s.waiting)
	for place > 0 && s.waiting[place-1].job.priority < t.job.priority {
		place--
	}
	s.waiting = slices.Insert(s.waiting, place, t)
}

// outranks reports whether the estimator takes another task to go before one that has that turn.
func (g *grid) outranks(other, t *task, turn int) bool {
	if g.byPriority && other.job.priority != t.job.priority {
		return other.job.priority > t.job.priority
	}
	return other.turn < turn
}

// queueTime is section 6.2: how long a task would wait at a site, from the remaining times of the tasks that outrank it.
// The paper sums those. A replay also waits for the running tasks of lower priority, since none is preempted.
func (g *grid) queueTime(s *site, t *task) float64 {
	turn := lastTurn
	if t.site == s {
		turn = t.turn
	}
	ahead := g.ahead[:0]
	for _, other := range s.running {
		if !g.bySum || g.outranks(other, t, turn) {
			ahead = append(ahead, estimate.Task{Size: 1, Predicted: other.expected(), Elapsed: other.done})
		}
	}
	running := len(ahead)
	for _, others := range [...][]*task{s.waiting, s.fetching} {
		for _, other := range others {
			if g.outranks(other, t, turn) {
				ahead = append(ahead, estimate.Task{Size: 1, Predicted: other.expected(), Elapsed: other.done})
			}
		}
	}
	for _, sibling := range s.proposed {
		ahead = append(ahead, estimate.Task{Size: 1, Predicted: sibling.expected(), Elapsed: sibling.saved})
	}
	g.ahead = ahead
	if g.bySum {
		return estimate.QueueSum(ahead[:running], ahead[running:]) / s.seenSpeed
	}
	if len(ahead) < s.slots {
		return 0
	}
	return estimate.QueueReplay(ahead[:running], ahead[running:], 1, s.slots) / s.seenSpeed
}
