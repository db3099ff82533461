package sched

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gridsweep/gridsweep/simcore/policy"
)

// A holeWatch frees resources in a plan, and notes which waiting jobs that might help.
//
// A job that was at its earliest place can have a better one only if, at some time within that, what is free has
// since risen from less than its need to at least that. Most releases do that for few of the needs in the queue.
// The job then either slides back from its reservation, which is quick to test, or jumps to a hole that holds all of it.
// Holes that are long enough for that are rare, so they are listed.
type holeWatch struct {
	classes []*class
	// sizes has a bit for each class's processors, modulo 64, or all bits if memory counts. It may have more.
	sizes uint64
	// lastDue is no earlier than any reservation.
	lastDue float64
	// releases counts them all, and walked those before the last walk over the queue began.
	releases, walked int
	// risen is a buffer for the steps in which a release may have made room for some class.
	risen []int
}

// A class is the waiting jobs that have one need.
type class struct {
	need    policy.Resources
	batches int
	// lastGain is the number of the last release that may have given them room.
	lastGain int
	// holes are those that some batch may not have seen, the oldest first.
	holes []hole
	// reach holds for all the jobs, and met for those that the current walk has met.
	reach, met reach
	// behind belongs to the draft.
	behind backfill
}

// A reach bounds the holes that can help some jobs: none is shorter than shortest, and none is due after lastDue.
type reach struct{ shortest, lastDue float64 }

var noReach = reach{shortest: math.Inf(1)}

func (r *reach) include(b *batch) {
	r.shortest = sooner(r.shortest, b.predicted)
	r.lastDue = later(r.lastDue, b.last())
}

// A hole is a span, as long as can be, in which a class had room.
// Reservations may since have cut it into pieces, of which none is longer than longest.
type hole struct {
	span
	longest float64
	release int // the number of that which made it
}

// cover takes in a piece.
func (h *hole) cover(from, length float64) {
	h.from = sooner(h.from, from)
	h.longest = later(h.longest, length)
}

// join returns the class of a new batch.
func (w *holeWatch) join(need policy.Resources) *class {
	i := slices.IndexFunc(w.classes, func(c *class) bool { return c.need == need })
	if i < 0 {
		i = len(w.classes)
		w.classes = append(w.classes, &class{need: need, reach: noReach, met: noReach})
		w.sizes |= sizeBit(need)
	}
	w.classes[i].batches++
	return w.classes[i]
}

func sizeBit(need policy.Resources) uint64 {
	if need.Memory > 0 {
		return math.MaxUint64
	}
	return 1 << (need.Processors & 63)
}

// leave undoes join.
func (w *holeWatch) leave(c *class) {
	c.batches--
	if c.batches == 0 {
		i := slices.Index(w.classes, c)
		w.classes = slices.Delete(w.classes, i, i+1)
	}
}

// watch takes account of a batch's new reservations.
func (w *holeWatch) watch(b *batch) {
	b.reach.include(b)
	w.lastDue = later(w.lastDue, b.last())
}

// release frees some resources between two times, and notes the holes that this makes or widens.
func (w *holeWatch) release(p *plan, from, to float64, freed policy.Resources) {
	if from >= to {
		return
	}
	w.releases++
	p.add(from, to, freed)
	steps, risen := p.steps, w.risen[:0]
	// Rotated to follow what a step had, these bits stand for the numbers of processors that it has gained.
	gained := uint64(1)<<min(freed.Processors, 64) - 1
	least, most := math.MaxInt, 0
	for i, until := p.near, sooner(to, w.lastDue); steps[i].time < until; i++ {
		if had := steps[i].free.Processors - freed.Processors; bits.RotateLeft64(gained, had+1)&w.sizes != 0 {
			risen = append(risen, i)
			least = min(least, had)
			most = max(most, had+freed.Processors)
		}
	}
	w.risen = risen
	if len(risen) == 0 {
		return
	}
	for _, c := range w.classes {
		if c.need.Processors <= most && (c.need.Processors > least || c.need.Memory > 0) && from < c.reach.lastDue {
			c.lastGain = w.releases
			if steps[0].time+c.reach.shortest <= c.reach.lastDue {
				c.noteHoles(p, risen, freed)
			}
		}
	}
}

// noteHoles takes steps in which something has just been freed.
func (c *class) noteHoles(p *plan, risen []int, freed policy.Resources) {
	need, lastDue, steps := c.need, c.reach.lastDue, p.steps
	beyond := 0
	for _, i := range risen {
		s := &steps[i]
		if s.time >= lastDue {
			return
		}
		if i < beyond || !need.Within(s.free) || need.Within(s.free.Minus(freed)) {
			continue
		}
		beyond = p.holeEnd(need, i+1, lastDue)
		from, to := steps[p.holeStart(need, i)].time, steps[beyond].time
		if after(from, c.reach.shortest) <= sooner(to, lastDue) {
			c.holes = append(c.holes, hole{span{from, to}, to - from, c.lastGain})
		}
	}
}

// anyGain reports whether a class has gained room since the last walk began. If not, every job is at its earliest place.
func (w *holeWatch) anyGain() bool {
	return slices.ContainsFunc(w.classes, func(c *class) bool { return c.lastGain > w.walked })
}

// beginWalk forgets the holes that every batch has seen.
func (w *holeWatch) beginWalk() {
	for _, c := range w.classes {
		c.holes = slices.DeleteFunc(c.holes, func(h hole) bool { return h.release <= w.walked || h.from >= h.to })
	}
	w.walked = w.releases
}

// meet notes that a batch's jobs are at their earliest places.
func (w *holeWatch) meet(b *batch) {
	b.seen = w.releases
	b.met.include(b)
}

// endWalk narrows what is watched, once every batch has been met.
func (w *holeWatch) endWalk() {
	w.sizes = 0
	w.lastDue = 0
	for _, c := range w.classes {
		c.reach, c.met = c.met, noReach
		w.lastDue = later(w.lastDue, c.reach.lastDue)
		w.sizes |= sizeBit(c.need)
	}
}
