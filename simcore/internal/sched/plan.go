package sched

import (
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore/policy"
)

// A plan is what will be free from now on, given the running jobs and the reservations.
type plan struct {
	// steps rise in time. The first is now, and the last, at +Inf, only ends the one before.
	steps []step
	// A job's search and move touch places near those of the job before, so lookups start from these.
	nearStart, nearEnd int
}

// A step lasts until the next one.
type step struct {
	time float64
	free policy.Resources
}

func (p *plan) reset(now float64, free policy.Resources) {
	p.steps = append(p.steps[:0], step{now, free}, step{time: math.Inf(1)})
}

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

// holding finds the step in force at a finite time, by strides that double from a guess.
func (p *plan) holding(time float64, guess int) int {
	steps := p.steps
	low := min(guess, len(steps)-2)
	high := low + 1
	for stride := 1; steps[low].time > time; stride *= 2 {
		low, high = max(0, low-stride), low
	}
	for stride := 1; steps[high].time <= time; stride *= 2 {
		low, high = high, min(len(steps)-1, high+stride)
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
//
// Each window is tested from its far end, so that one full step there skips the whole window.
func (p *plan) earliest(need policy.Resources, duration, from, reserved float64) float64 {
	steps := p.steps
	first := p.holding(from, p.nearStart)
	p.nearStart = first
	for tested, start := first, from; start < reserved; start = steps[first].time {
		end := min(after(start, duration), reserved)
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
		first, tested = full+1, last+1
	}
	return reserved
}

// add changes what is free between two times, looking for the first near *guess.
func (p *plan) add(from, to float64, change policy.Resources, guess *int) {
	if from >= to {
		return
	}
	i := p.split(p.holding(from, *guess), from)
	for *guess = i; p.steps[i].time < to; i++ {
		if p.steps[i+1].time > to {
			p.split(i, to)
		}
		p.steps[i].free = p.steps[i].free.Plus(change)
	}
}

// split makes a step start at a time within step i, and returns it.
func (p *plan) split(i int, time float64) int {
	if p.steps[i].time == time {
		return i
	}
	p.steps = slices.Insert(p.steps, i+1, step{time, p.steps[i].free})
	return i + 1
}

func (p *plan) take(from, to float64, need policy.Resources) {
	p.add(from, to, policy.Resources{}.Minus(need), &p.nearStart)
}

func (p *plan) release(from, to float64, need policy.Resources) { p.add(from, to, need, &p.nearEnd) }

// releaseForGood frees a need from a time that no step lies beyond.
func (p *plan) releaseForGood(from float64, need policy.Resources) {
	last := p.split(len(p.steps)-2, from)
	p.steps[last].free = p.steps[last].free.Plus(need)
}
