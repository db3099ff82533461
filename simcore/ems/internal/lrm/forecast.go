package lrm

import (
	"context"
	"math"
)

// A forecast is the cluster replayed into the future, only as far as has been asked.
//
// A request at the tail of the queue changes nothing until it starts, so one replay answers for every
// candidate. It also stays true from one question to the next, until something ends early or a new request
// starts at once. One that would start within the part replayed takes the replay back to that instant.
type forecast struct {
	valid bool
	// time is that of the last instant, or of the restart.
	time    float64
	free    nodes
	waiting queue
	// runs are the real cluster's, and then those of the replay in the order that they started.
	runs []run
	// ends rise in time. The first so many have been replayed.
	ends  []end
	ended int
	// shares backs the runs of the replay.
	shares []Share

	instants []instant
	// rooms has for each lane the room left at every instant.
	rooms [][]int
	// past counts the instants that the real clock has reached.
	past int
}

// A run is a request that has started. Only those of the replay have a departure.
type run struct {
	memory int
	shares []Share
	departure
}

type end struct {
	time float64
	run  int
}

// An instant is how the replay stood once all had started that could.
type instant struct {
	time float64
	// floor is the least memory that its rooms answer for.
	floor int
	// These are the lengths of the forecast's slices, and its count of ends.
	runs, shares, ended int
}

// restart begins a replay that can answer for requests of at least that memory.
func (f *forecast) restart(now float64, c *Cluster, memory int) {
	*f = forecast{
		valid: true, time: now, free: f.free, waiting: f.waiting,
		runs: f.runs[:0], ends: f.ends[:0], shares: f.shares[:0], instants: f.instants, rooms: f.rooms,
	}
	if f.rooms == nil {
		f.rooms = make([][]int, len(c.counts))
	}
	f.keepInstants(0)
	// The next questions may be about a little less.
	f.free.copyFrom(&c.free, min(memory-memory/8, c.waiting.leastMemory()))
	f.waiting.copyFrom(&c.waiting)
	for _, a := range c.running {
		f.begin(run{memory: a.request.Memory, shares: a.shares}, a.end)
	}
}

// begin adds a run. Most have the longest walltime, and so end after all the others.
func (f *forecast) begin(r run, until float64) {
	f.ends = append(f.ends, end{})
	place := len(f.ends) - 1
	for ; place > f.ended && f.ends[place-1].time > until; place-- {
		f.ends[place] = f.ends[place-1]
	}
	f.ends[place] = end{until, len(f.runs)}
	f.runs = append(f.runs, r)
}

// answers reports whether the replay holds from now on for requests of that memory.
func (f *forecast) answers(now float64, memory int) bool {
	if !f.valid || f.time < now {
		return false
	}
	for f.past < len(f.instants) && f.instants[f.past].time <= now {
		f.past++
	}
	if f.past < len(f.instants) {
		return memory >= f.instants[f.past].floor
	}
	return memory >= f.nextFloor()
}

// nextFloor is above the room of the widest lane at the last instant. Any request
// within that has started by then, so no later instant need answer for one.
func (f *forecast) nextFloor() int {
	widest := f.rooms[len(f.rooms)-1]
	if len(widest) == 0 {
		return f.free.floor
	}
	return max(f.free.floor, widest[len(widest)-1]+1)
}

// start returns the first instant to come with room for a request, or +Inf if that is past limit.
func (f *forecast) start(ctx context.Context, lane, memory int, limit float64) float64 {
	known := f.replayedStart(lane, memory)
	if known < len(f.instants) {
		return f.instants[known].time
	}
	for f.ended < len(f.ends) && f.ends[f.ended].time <= limit && ctx.Err() == nil {
		f.step()
		if memory <= f.free.roomByLane()[lane] {
			return f.time
		}
	}
	return math.Inf(1)
}

// replayedStart is the index of the first replayed instant to come with room, or their number.
func (f *forecast) replayedStart(lane, memory int) int {
	for i, room := range f.rooms[lane][f.past:] {
		if room >= memory {
			return f.past + i
		}
	}
	return len(f.instants)
}

// step applies all the ends of the next instant, and then starts what fits.
func (f *forecast) step() {
	f.free.floor = f.nextFloor()
	f.time = f.ends[f.ended].time
	for ; f.ended < len(f.ends) && f.ends[f.ended].time == f.time; f.ended++ {
		r := &f.runs[f.ends[f.ended].run]
		f.free.release(r.memory, r.shares)
	}
	f.completeInstant()
}

// completeInstant starts what fits, and notes how the replay then stands.
func (f *forecast) completeInstant() {
	for {
		left, fits := f.waiting.takeFirstFit(&f.free)
		if !fits {
			break
		}
		first := len(f.shares)
		f.shares = f.free.take(left.request, f.shares)
		f.begin(run{memory: left.memory, shares: f.shares[first:], departure: left}, f.time+left.request.Walltime)
	}
	f.instants = append(f.instants, instant{})
	now := &f.instants[len(f.instants)-1]
	now.time = f.time
	now.floor = f.free.floor
	now.runs = len(f.runs)
	now.shares = len(f.shares)
	now.ended = f.ended
	for lane, room := range f.free.roomByLane() {
		f.rooms[lane] = append(f.rooms[lane], room)
	}
}

// admit follows a real submission that does not start at once.
func (f *forecast) admit(now float64, r *Request, lane int) {
	f.valid = f.answers(now, r.Memory) && f.time > now
	if !f.valid {
		return
	}
	f.waiting.add(r, lane)
	start := f.replayedStart(lane, r.Memory)
	if start < len(f.instants) {
		f.reopen(start)
		f.completeInstant()
	}
}

// reopen undoes all that came after the starts of an instant, and leaves that to be completed again.
func (f *forecast) reopen(i int) {
	then := f.instants[i]
	kept := f.ends[:then.ended]
	for place := then.ended; place < len(f.ends); place++ {
		e := f.ends[place]
		r := &f.runs[e.run]
		hadStarted, hasEnded := e.run < then.runs, place < f.ended
		switch {
		case hadStarted && hasEnded:
			f.free.retake(r.memory, r.shares)
		case !hadStarted && !hasEnded:
			f.free.release(r.memory, r.shares)
		}
		if hadStarted {
			kept = append(kept, e)
		}
	}
	for last := len(f.runs) - 1; last >= then.runs; last-- {
		f.waiting.putBack(f.runs[last].departure)
	}
	f.free.setFloor(then.floor)
	f.time = then.time
	f.ends = kept
	f.ended = then.ended
	f.runs = f.runs[:then.runs]
	f.shares = f.shares[:then.shares]
	f.keepInstants(i)
}

func (f *forecast) keepInstants(count int) {
	f.instants = f.instants[:count]
	for lane := range f.rooms {
		f.rooms[lane] = f.rooms[lane][:count]
	}
}
