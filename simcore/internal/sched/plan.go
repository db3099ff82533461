package sched

import (
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore/policy"
)

// A plan is the availability profile: what will be free from now on, given the running jobs and the reservations.
type plan struct {
	// steps rise in time. The first is now, and the last, at +Inf, only ends the one before.
	steps []step
	// near is the step that was last found. The next is usually close by, so searches begin there.
	near int
}

// A step lasts until the next one.
type step struct {
	time float64
	free policy.Resources
}

// A span is the time from one instant up to, but not including, another.
type span struct{ from, to float64 }

// advance forgets the past.
func (p *plan) advance(now float64) {
	p.steps = p.steps[p.holding(now, 0):]
	p.steps[0].time = now
}

// tidy merges equal neighbours. Doing that after each change would mostly remove what the next puts back.
func (p *plan) tidy() {
	kept := 1
	for _, s := range p.steps[1:] {
		if s.free != p.steps[kept-1].free {
			p.steps[kept] = s
			kept++
		}
	}
	p.steps = p.steps[:kept]
}

// holding returns the index of the step that contains a finite time. It is fastest if that is guess, or just after it.
func (p *plan) holding(time float64, guess int) int {
	steps := p.steps
	if guess < len(steps)-1 && steps[guess].time <= time {
		for i := guess + 1; i <= guess+nearSteps; i++ {
			if steps[i].time > time {
				return i - 1
			}
		}
	}
	return p.gallop(time, guess)
}

// nearSteps is how many steps are tried one by one.
const nearSteps = 6

// gallop finds the same step as holding, by an exponential search from guess.
func (p *plan) gallop(time float64, guess int) int {
	steps := p.steps
	low := min(guess, len(steps)-2)
	high := low + 1
	for stride := 1; steps[low].time > time; stride *= 2 {
		low, high = max(0, low-stride), low
	}
	for stride := 1; steps[high].time <= time; stride *= 2 {
		low = high
		high = min(len(steps)-1, high+stride)
	}
	for high-low > 1 {
		if middle := int(uint(low+high) / 2); steps[middle].time <= time {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}

// earliest finds the first of some starts from which a need is free for a duration, or else +Inf, and leaves near at its step.
// Each window is tested from its far end, so that one full step there skips the whole window.
func (p *plan) earliest(need policy.Resources, duration float64, starts span) float64 {
	steps := p.steps
	first := p.holding(starts.from, p.near)
	// The steps from first up to, but not including, tested have room.
	for tested := first; ; {
		first = p.nextRoom(need, first, starts.to)
		p.near = first
		start := later(starts.from, steps[first].time)
		if start >= starts.to {
			return math.Inf(1)
		}
		tested = max(tested, first+1)
		end := after(start, duration)
		if steps[tested].time >= end {
			return start
		}
		last := p.holding(end, tested)
		if steps[last].time == end {
			last--
		}
		full := last
		for full >= tested && need.Within(steps[full].free) {
			full--
		}
		if full < tested {
			return start
		}
		first = full + 1
		tested = last + 1
	}
}

// holeStart returns the first of the steps just before one in which a need is free, or that one if there are none.
func (p *plan) holeStart(need policy.Resources, i int) int {
	steps := p.steps
	for i > 0 && need.Within(steps[i-1].free) {
		i--
	}
	return i
}

// holeEnd returns the first step from one on in which a need is not free, or which is no earlier than a time.
func (p *plan) holeEnd(need policy.Resources, i int, until float64) int {
	steps := p.steps
	for steps[i].time < until && need.Within(steps[i].free) {
		i++
	}
	return i
}

// nextRoom returns the first step from one on in which a need is free, or which is no earlier than a time.
func (p *plan) nextRoom(need policy.Resources, i int, until float64) int {
	steps := p.steps
	for steps[i].time < until && !need.Within(steps[i].free) {
		i++
	}
	return i
}

// fitting is how many times, up to most, a need is free from a step until a time. It must be once.
func (p *plan) fitting(need policy.Resources, i int, until float64, most int) int {
	if most == 1 {
		return 1
	}
	steps := p.steps
	least := steps[i].free
	for i++; steps[i].time < until; i++ {
		least.Processors = min(least.Processors, steps[i].free.Processors)
		least.Memory = min(least.Memory, steps[i].free.Memory)
	}
	return fitting(need, least, most)
}

// add changes what is free between two times, and leaves near at the step that has the first.
func (p *plan) add(from, to float64, change policy.Resources) {
	i := p.holding(from, p.near)
	if p.steps[i].time < from {
		i = p.insertAfter(i, step{from, p.steps[i].free})
	}
	p.near = i
	steps := p.steps
	for ; steps[i].time < to; i++ {
		steps[i].free = steps[i].free.Plus(change)
	}
	if steps[i].time > to {
		p.insertAfter(i-1, step{to, steps[i-1].free.Minus(change)})
		p.near = p.holding(from, max(0, p.near-1))
	}
}

// farthestSpare is how far back insertAfter looks for a step that it can do without.
const farthestSpare = 16

// insertAfter adds a step after step i, and returns its place.
//
// When identical jobs move up one after another, each leaves behind a step that equals
// the one before. Dropping such a one makes room without moving the rest of the plan.
func (p *plan) insertAfter(i int, added step) int {
	steps := p.steps
	for spare := i; spare > max(0, i-farthestSpare); spare-- {
		if steps[spare].free == steps[spare-1].free {
			for ; spare < i; spare++ {
				steps[spare] = steps[spare+1]
			}
			steps[i] = added
			return i
		}
	}
	p.steps = slices.Insert(steps, i+1, added)
	return i + 1
}

// sooner and later are min and max for times, which are never NaN and so need less care.
func sooner(a, b float64) float64 {
	if a < b {
		return a
	}
	return b
}

func later(a, b float64) float64 {
	if a > b {
		return a
	}
	return b
}

func times(need policy.Resources, count int) policy.Resources {
	return policy.Resources{Processors: need.Processors * count, Memory: need.Memory * int64(count)}
}

// fitting is how many times a need fits in some room, up to most. It must fit once.
func fitting(need, room policy.Resources, most int) int {
	if most == 1 {
		return 1
	}
	if need.Memory > 0 {
		most = min(most, int(room.Memory/need.Memory))
	}
	return min(most, room.Processors/need.Processors)
}

// slack is more than rounding can add to the length of a hole that ends by a time.
func slack(time float64) float64 { return time * 0x1p-50 }
