package lrm

import (
	"context"
	"math"
	"slices"
)

// A nodeForecast replays any cluster, and places every process on its node.
type nodeForecast struct {
	timeline
	free    nodes
	waiting queue
	runs    []placedRun
	// shares backs the runs of the replay.
	shares []Share

	// rooms has for each width the room left at every instant, and marks the rest of how each stood.
	rooms [][]int
	marks []mark
}

// A placedRun is a request that has started. Only one of the replay has a position and a whole entry; the others have just the memory.
type placedRun struct {
	// shares are the real request's own, which it reuses only after it has ended. The replay is never taken back to before that.
	shares []Share
	entry
	position
}

// A mark has the least memory that an instant's rooms answer for, and the length of the forecast's shares.
type mark struct{ floor, shares int }

// restart begins a replay that can answer for requests of at least the floor. None that waits may ask for less.
func (f *nodeForecast) restart(now float64, c *Cluster, floor int) {
	f.timeline.restart(now, c.byEnd)
	if f.rooms == nil {
		f.rooms = make([][]int, len(c.widths))
	}
	f.keepInstants(0)
	f.free.copyFrom(&c.free, floor)
	f.waiting.copyFrom(&c.waiting)
	f.shares = f.shares[:0]
	f.runs = slices.Grow(f.runs[:0], len(c.byEnd))[:len(c.byEnd)]
	for i, r := range c.byEnd {
		f.runs[i].shares = r.Shares
		f.runs[i].memory = r.Memory
	}
}

func (f *nodeForecast) answers(now float64, memory int) bool {
	if !f.catchUp(now) {
		return false
	}
	if f.past < len(f.marks) {
		return memory >= f.marks[f.past].floor
	}
	return memory >= f.nextFloor()
}

// nextFloor is above the room of the greatest width at the last instant. Any request
// within that has started by then, so no later instant need answer for one.
func (f *nodeForecast) nextFloor() int {
	widest := f.rooms[len(f.rooms)-1]
	if len(widest) == 0 {
		return f.free.floor
	}
	return max(f.free.floor, widest[len(widest)-1]+1)
}

func (f *nodeForecast) start(ctx context.Context, k kind, memory int, limit float64) float64 {
	if known := f.firstWithRoom(f.rooms[k.width], memory); known < len(f.instants) {
		return f.instants[known].time
	}
	for f.goesOnBy(limit) && f.isWanted(ctx) {
		f.free.floor = f.nextFloor()
		for _, e := range f.advance() {
			r := &f.runs[e.run]
			f.free.release(r.memory, r.shares)
		}
		f.completeInstant()
		if memory <= f.free.roomByWidth()[k.width] {
			return f.time
		}
	}
	return math.Inf(1)
}

// completeInstant starts what fits, and notes how the replay then stands.
func (f *nodeForecast) completeInstant() {
	for {
		at, fits := f.waiting.firstFit(&f.free)
		if !fits {
			break
		}
		e, first := f.waiting.remove(at), len(f.shares)
		f.shares = f.free.take(f.waiting.lanes[at.lane].width, e.memory, f.shares)
		f.runs = append(f.runs, placedRun{})
		run := &f.runs[len(f.runs)-1]
		run.shares, run.entry, run.position = f.shares[first:], e, at
		f.begin(e.walltime)
	}
	f.noteInstant()
	f.marks = append(f.marks, mark{f.free.floor, len(f.shares)})
	for width, room := range f.free.roomByWidth() {
		f.rooms[width] = append(f.rooms[width], room)
	}
}

func (f *nodeForecast) admit(now float64, r *Request, k kind) bool {
	if !f.answers(now, r.Memory) || f.time == now {
		return false
	}
	f.waiting.add(r, k)
	if start := f.firstWithRoom(f.rooms[k.width], r.Memory); start < len(f.instants) {
		f.reopen(start)
		f.completeInstant()
	}
	return true
}

// reopen undoes all that came after the starts of an instant, and leaves that to be completed again.
func (f *nodeForecast) reopen(i int) {
	then := f.instants[i]
	for place := then.ended; place < len(f.ends); place++ {
		run := f.ends[place].run
		r := &f.runs[run]
		hadStarted, hasEnded := run < then.runs, place < f.ended
		switch {
		case hadStarted && hasEnded:
			f.free.retake(r.memory, r.shares)
		case !hadStarted && !hasEnded:
			f.free.release(r.memory, r.shares)
		}
	}
	for last := len(f.runs) - 1; last >= then.runs; last-- {
		f.waiting.putBack(f.runs[last].position, f.runs[last].entry)
	}
	f.free.setFloor(f.marks[i].floor)
	f.runs = f.runs[:then.runs]
	f.shares = f.shares[:f.marks[i].shares]
	f.keepInstants(i)
	f.rewind(i)
}

func (f *nodeForecast) keepInstants(count int) {
	f.marks = f.marks[:count]
	for width := range f.rooms {
		f.rooms[width] = f.rooms[width][:count]
	}
}
