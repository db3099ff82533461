package sched

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gridsweep/gridsweep/simcore/policy"
)

// A ladder has waiting and running jobs by priority, for a pre-emptive pass on a count of processors. It is cut
// into flights, each of which knows what room leaves its jobs as they are. So a pass walks only the few that change.
type ladder struct {
	// There is at least one flight, and none is empty but an only one.
	flights []flight
	// walked lists the flights that findChanges could not pass over.
	walked []*flight
}

type flight struct {
	rungs []rung
	// held is what its running jobs need. None of the others fits unless the higher flights leave at least opening processors.
	held    policy.Resources
	opening int
	// changes has a bit for each rung that is to start or stop, after which the two above will be as these.
	changes     uint64
	nextHeld    policy.Resources
	nextOpening int
}

type rung struct {
	priority  float64
	need      policy.Resources
	job       int32
	isRunning bool
}

const mostRungs = 64

func newLadder() ladder { return ladder{flights: []flight{{}}} }

func (r *rung) isAhead(priority float64, job int32) bool {
	return r.priority > priority || r.priority == priority && r.job < job
}

// flightOf returns the place of the flight that has a job, or would have it.
func (l *ladder) flightOf(priority float64, job int32) int {
	low, high := 0, len(l.flights)-1
	for low < high {
		middle := (low + high) / 2
		if rungs := l.flights[middle].rungs; rungs[len(rungs)-1].isAhead(priority, job) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

func (l *ladder) add(r rung) {
	i := l.flightOf(r.priority, r.job)
	f := &l.flights[i]
	f.rungs = append(f.rungs, r)
	rungs, place := f.rungs, len(f.rungs)-1
	heldAbove := f.held.Processors
	for ; place > 0 && !rungs[place-1].isAhead(r.priority, r.job); place-- {
		rungs[place] = rungs[place-1]
		heldAbove -= rungs[place].need.Processors & -oneIf(rungs[place].isRunning)
	}
	rungs[place] = r
	if r.isRunning {
		f.held = f.held.Plus(r.need)
	} else {
		f.opening = min(f.opening, heldAbove+r.need.Processors)
	}
	if len(rungs) == mostRungs {
		l.flights = slices.Replace(l.flights, i, i+1, flightWith(rungs[:mostRungs/2]), flightWith(rungs[mostRungs/2:]))
	}
}

// flightWith leaves the opening at 0, so the next pass walks the flight.
func flightWith(rungs []rung) flight {
	f := flight{rungs: append(make([]rung, 0, mostRungs), rungs...)}
	for _, r := range rungs {
		if r.isRunning {
			f.held = f.held.Plus(r.need)
		}
	}
	return f
}

// remove takes a job out, by the priority with which it was added.
func (l *ladder) remove(priority float64, job int32) {
	i := l.flightOf(priority, job)
	f := &l.flights[i]
	rungs, place := f.rungs, len(f.rungs)-1
	for rungs[place].job != job {
		place--
	}
	if r := &rungs[place]; r.isRunning {
		f.held = f.held.Minus(r.need)
		f.opening -= r.need.Processors
	}
	copy(rungs[place:], rungs[place+1:])
	f.rungs = rungs[:len(rungs)-1]
	switch {
	case len(f.rungs) == 0 && len(l.flights) > 1:
		l.flights = slices.Delete(l.flights, i, i+1)
	case i > 0 && len(l.flights[i-1].rungs)+len(f.rungs) <= mostRungs/2:
		l.flights = slices.Replace(l.flights, i-1, i+1, flightWith(append(l.flights[i-1].rungs, f.rungs...)))
	}
}

// findChanges appends, from the top, the jobs that are to start or stop. They are good until the next add or remove.
func (l *ladder) findChanges(changes []*rung, room policy.Resources) []*rung {
	l.walked = l.walked[:0]
	for i := range l.flights {
		f := &l.flights[i]
		if room.Processors < f.opening && f.held.Within(room) {
			room = room.Minus(f.held)
			continue
		}
		f.walk(room)
		room = room.Minus(f.nextHeld)
		l.walked = append(l.walked, f)
		for rest := f.changes; rest != 0; rest &= rest - 1 {
			changes = append(changes, &f.rungs[bits.TrailingZeros64(rest)])
		}
	}
	return changes
}

// walk has no branch, as whether a job fits is hard to predict.
func (f *flight) walk(room policy.Resources) {
	// margin is how many more processors the room could have before a job that does not fit might.
	left, margin, changes := room, math.MaxInt32, uint64(0)
	for i := range f.rungs {
		r := &f.rungs[i]
		rest := left.Minus(r.need)
		misses := uint64(int64(rest.Processors)|rest.Memory) >> 63
		if misses == 0 {
			left = rest
		}
		margin = min(margin, ^rest.Processors+int(misses^1)<<32)
		changes |= (misses ^ uint64(oneIf(!r.isRunning))) << (i % mostRungs)
	}
	f.changes, f.nextHeld, f.nextOpening = changes, room.Minus(left), room.Processors+margin+1
}

// commit notes that the changes which were last found have been made.
func (l *ladder) commit() {
	for _, f := range l.walked {
		f.held, f.opening = f.nextHeld, f.nextOpening
		for rest := f.changes; rest != 0; rest &= rest - 1 {
			r := &f.rungs[bits.TrailingZeros64(rest)]
			r.isRunning = !r.isRunning
		}
	}
}
