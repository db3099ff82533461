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
	tail  tail
	// nearStart and nearEnd are the steps at which the last reservation was taken and released.
	// The next job's are usually close by, so searches begin there.
	nearStart, nearEnd int
}

// A step lasts until the next one.
type step struct {
	time float64
	free policy.Resources
}

// reset leaves only the running jobs in the plan.
func (p *plan) reset(now float64, free policy.Resources, running releases) {
	p.steps = append(p.steps[:0], step{now, free}, step{time: math.Inf(1)})
	p.tail.running = append(p.tail.running[:0], running...)
	p.tail.reserved.Reset()
}

// last is the step that the tail follows.
func (p *plan) last() *step { return &p.steps[len(p.steps)-2] }

// advance forgets the past.
func (p *plan) advance(now float64) {
	p.extendTo(now)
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
		for i := guess + 1; i <= guess+near; i++ {
			if steps[i].time > time {
				return i - 1
			}
		}
	}
	return p.gallop(time, guess)
}

// near is how many steps are tried one by one.
const near = 6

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

// earliest finds the first time, not before from, when need is free for the duration. For
// a job that holds a reservation only the time before that matters, and it is the latest answer.
func (p *plan) earliest(need policy.Resources, duration, from, reserved float64) float64 {
	if from+duration >= reserved {
		return p.slide(need, from, reserved)
	}
	start := p.search(need, duration, from, reserved)
	if start <= math.MaxFloat64 {
		return start
	}
	for !need.Within(p.last().free) {
		p.extend()
	}
	return p.last().time
}

// slide is earliest for a job that would run into its reservation from any start.
// It can move only across the steps with room just before that.
func (p *plan) slide(need policy.Resources, from, reserved float64) float64 {
	steps := p.steps
	i := p.holding(reserved, p.nearStart)
	if steps[i].time == reserved {
		i--
	}
	start := reserved
	for ; start > from && need.Within(steps[i].free); i-- {
		start = steps[i].time
	}
	p.nearStart = i + 1
	return later(start, from)
}

// search is earliest among the steps alone. Each window is tested from its far end,
// so that one full step there skips the whole window.
func (p *plan) search(need policy.Resources, duration, from, reserved float64) float64 {
	steps := p.steps
	first := p.holding(from, p.nearStart)
	// The steps from first up to, but not including, tested have room.
	for tested := first; ; {
		for steps[first].time < reserved && !need.Within(steps[first].free) {
			first++
		}
		p.nearStart = first
		start := later(from, steps[first].time)
		if start >= reserved {
			return reserved
		}
		tested = max(tested, first+1)
		end := sooner(after(start, duration), reserved)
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

// add changes what is free between two times, looking for the first near *guess.
func (p *plan) add(from, to float64, change policy.Resources, guess *int) {
	if from >= to {
		return
	}
	i := p.holding(from, *guess)
	if p.steps[i].time < from {
		i = p.insertAfter(i, step{from, p.steps[i].free})
	}
	*guess = i
	steps := p.steps
	for ; steps[i].time < to; i++ {
		steps[i].free = steps[i].free.Plus(change)
	}
	if steps[i].time > to {
		p.insertAfter(i-1, step{to, steps[i-1].free.Minus(change)})
	}
}

// reach is how far back insertAfter looks for a step that it can do without.
const reach = 48

// insertAfter adds a step after step i, and returns its place.
//
// When identical jobs move up one after another, each leaves behind a step that equals
// the one before. Dropping such a one makes room without moving the rest of the plan.
func (p *plan) insertAfter(i int, added step) int {
	steps := p.steps
	for spare := i; spare > max(0, i-reach); spare-- {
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

// take reserves a need between two times for as many jobs as fit, up to most, and returns how many. One must fit.
func (p *plan) take(from, to float64, need policy.Resources, most int) int {
	if most > 1 {
		least := policy.Resources{Processors: need.Processors * most, Memory: math.MaxInt64}
		for i := p.holding(from, p.nearStart); p.steps[i].time < to; i++ {
			least.Processors = min(least.Processors, p.steps[i].free.Processors)
			least.Memory = min(least.Memory, p.steps[i].free.Memory)
		}
		most = least.Processors / need.Processors
		if need.Memory > 0 {
			most = min(most, int(least.Memory/need.Memory))
		}
	}
	if to > p.last().time {
		p.tail.reserved.At(to, times(need, most))
		to = math.Inf(1)
	}
	p.add(from, to, times(need, -most), &p.nearStart)
	return most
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

// release frees a need between two times. The plan must have been unfolded.
func (p *plan) release(from, to float64, need policy.Resources) { p.add(from, to, need, &p.nearEnd) }
