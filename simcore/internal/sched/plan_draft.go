package sched

import (
	"math"

	"github.com/gridsweep/gridsweep/simcore/policy"
)

// A draft is a plan while it is made again. Jobs come in the order that they were due, so nearly every one starts
// at the front, which is the latest start so far, or pushes that on. After the front, room is only ever freed.
type draft struct {
	// steps are those before the front.
	steps []step
	front step
	// running and ends have what running jobs and reservations free after the front.
	running releases
	ends    ends
	// turns is the new agenda.
	turns []turn
}

// A backfill is what the steps before the front offer to a class. Reservations since made there can only have left less.
type backfill struct {
	// The class has had room from since until scanned, and nowhere before that for longer than longest.
	since, scanned, longest float64
	near                    int // about which step begins at scanned
}

// begin starts from the running jobs alone. It takes over the memory of a plan.
func (d *draft) begin(old *plan, present step, running releases) {
	d.steps = old.steps[:0]
	d.front = present
	d.running = running
	d.turns = d.turns[:0]
	d.ends.reset()
}

// finish returns the whole plan.
func (d *draft) finish() plan {
	d.pushOn(policy.Resources{Processors: math.MaxInt})
	return d.plan()
}

// plan has the steps as far as the front, which then lasts for ever.
func (d *draft) plan() plan { return plan{steps: append(d.steps, d.front, step{time: math.Inf(1)})} }

// pushOn moves the front on until a need is free there, or nothing more is freed.
func (d *draft) pushOn(need policy.Resources) {
	steps, running, time, free := d.steps, d.running, d.front.time, d.front.free
	for !need.Within(free) {
		next := d.ends.first
		var freed policy.Resources
		if last := len(running) - 1; last >= 0 && running[last].time <= next {
			next = running[last].time
			freed = running[last].freed
			running = running[:last]
		} else if next > math.MaxFloat64 {
			break
		}
		if next == d.ends.first {
			freed = freed.Plus(d.ends.pop())
		}
		if freed.Processors > 0 {
			steps = append(steps, step{time, free})
			time = next
			free = free.Plus(freed)
		}
	}
	d.steps = steps
	d.running = running
	d.front.time = time
	d.front.free = free
}

// place gives more jobs of a batch their earliest places.
func (d *draft) place(b *batch, count int) {
	if len(b.slots) == 0 || b.last() < d.front.time {
		if from := d.firstChance(b); from < d.front.time {
			count = d.placeBehind(b, count, from)
		}
	}
	for count > 0 {
		d.pushOn(b.need)
		placed := fitting(b.need, d.front.free, count)
		d.holdFront(times(b.need, placed), after(d.front.time, b.predicted))
		d.book(b, d.front.time, placed)
		count -= placed
	}
}

// holdFront takes some resources from the front until a later time.
func (d *draft) holdFront(need policy.Resources, until float64) {
	d.front.free = d.front.free.Minus(need)
	d.ends.add(until, need)
}

// firstChance returns a time before which a job of the batch has no place. It is mostly the front's.
func (d *draft) firstChance(b *batch) float64 {
	steps, behind := d.steps, &b.behind
	if len(steps) == 0 {
		return d.front.time
	}
	shortest := b.predicted - slack(d.front.time)
	reachesBack := b.need.Within(steps[len(steps)-1].free) && b.need.Within(d.front.free)
	if behind.longest < shortest && (reachesBack || d.front.time-behind.since >= shortest) {
		behind.scan(b.need, steps, d.front.time)
	}
	switch {
	case behind.longest >= shortest:
		return steps[0].time
	case reachesBack:
		return behind.since
	}
	return d.front.time
}

// scan takes in the rest of some steps, which end at a time.
func (f *backfill) scan(need policy.Resources, steps []step, end float64) {
	i := min(f.near, len(steps)-1)
	for steps[i].time > f.scanned {
		i--
	}
	for i < len(steps) {
		for i < len(steps) && need.Within(steps[i].free) {
			i++
		}
		if i == len(steps) {
			break
		}
		f.longest = later(f.longest, steps[i].time-f.since)
		for i < len(steps) && !need.Within(steps[i].free) {
			i++
		}
		f.since = end
		if i < len(steps) {
			f.since = steps[i].time
		}
	}
	f.longest = later(f.longest, end-f.since)
	f.scanned = end
	f.near = len(steps)
}

// placeBehind places those of some jobs that can start from a time on and before the front. It returns how many are left.
func (d *draft) placeBehind(b *batch, count int, from float64) int {
	p := d.plan()
	starts := span{from, d.front.time}
	if len(b.slots) > 0 {
		starts.from = later(from, b.last())
	}
	for count > 0 {
		starts.from = p.earliest(b.need, b.predicted, starts)
		if starts.from >= starts.to {
			break
		}
		end := after(starts.from, b.predicted)
		placed := p.fitting(b.need, p.near, end, count)
		if end > d.front.time {
			d.holdFront(times(b.need, placed), end)
			end = math.Inf(1)
		}
		p.add(starts.from, end, times(b.need, -placed))
		d.book(b, starts.from, placed)
		count -= placed
	}
	d.steps = p.steps[:len(p.steps)-2]
	return count
}

// book adds jobs to a batch, and to the agenda. They are due no earlier than its others.
func (d *draft) book(b *batch, time float64, count int) {
	added := turn{slot{time, count}, b}
	i := len(d.turns)
	for i > 0 && added.isBefore(&d.turns[i-1]) {
		i--
	}
	if !b.add(time, count) {
		d.turns[i-1].count += count
		return
	}
	d.turns = append(d.turns, turn{})
	if i < len(d.turns)-1 {
		copy(d.turns[i+1:], d.turns[i:])
	}
	t := &d.turns[i]
	t.time = time
	t.count = count
	t.batch = b
}
