package sched

import (
	"math"

	"github.com/gridsweep/gridsweep/simcore"
	"github.com/gridsweep/gridsweep/simcore/policy"
)

// A tail is the part of a plan after its last step, where no job starts and so room is only ever freed.
// A job that starts at the last step then costs one entry here, however many others end while it runs.
type tail struct {
	running  releases
	reserved simcore.Events[policy.Resources]
}

// nextTime is when room is next freed, or +Inf.
func (t *tail) nextTime() float64 {
	next := t.reserved.NextTime()
	if len(t.running) > 0 && t.running[len(t.running)-1].time < next {
		return t.running[len(t.running)-1].time
	}
	return next
}

// pop takes out all that is freed at nextTime.
func (t *tail) pop(time float64) (freed policy.Resources) {
	if last := len(t.running) - 1; last >= 0 && t.running[last].time == time {
		freed = t.running[last].freed
		t.running = t.running[:last]
	}
	for t.reserved.NextTime() == time {
		need, _ := t.reserved.Next()
		freed = freed.Plus(need)
	}
	return freed
}

// extend makes a step of the tail's next time, which must be finite.
func (p *plan) extend() {
	time := p.tail.nextTime()
	free := p.last().free.Plus(p.tail.pop(time))
	p.steps = append(p.steps, step{time: math.Inf(1)})
	*p.last() = step{time, free}
}

// extendTo makes steps of the tail up to and including a finite time.
func (p *plan) extendTo(time float64) {
	for p.tail.nextTime() <= time {
		p.extend()
	}
}

// unfold leaves nothing in the tail, as must be before any room is released.
func (p *plan) unfold() {
	p.extendTo(math.MaxFloat64)
	p.tail.reserved.Reset()
}
