package lrm

import (
	"context"
	"math"

	"github.com/gridsweep/gridsweep/simcore"
)

// A forecast is the cluster replayed into the future, only as far as has been asked.
//
// A request at the tail of the queue changes nothing until it starts, so one replay
// answers for every candidate. It also stays true from one question to the next,
// until something ends early or a new request starts within the part replayed.
type forecast struct {
	valid   bool
	time    float64
	free    nodes
	waiting queue
	ends    simcore.Events[int32] // indexes in running
	running []allocation
	shares  []Share // backs the allocations that only the forecast has

	// times are the instants replayed, and rooms has for each the room left in every lane.
	times []float64
	rooms []int
	// past counts the instants that the real clock has reached.
	past int
}

// restart begins a replay that can answer for requests of at least that memory.
func (f *forecast) restart(now float64, c *Cluster, memory int) {
	f.valid, f.time, f.past = true, now, 0
	// The next questions may be about a little less.
	f.free.copyFrom(&c.free, min(memory-memory/8, c.waiting.leastMemory()))
	f.waiting.copyFrom(&c.waiting)
	f.running, f.shares, f.times, f.rooms = append(f.running[:0], c.running...), f.shares[:0], f.times[:0], f.rooms[:0]
	f.ends.Reset()
	for i, a := range f.running {
		f.ends.At(a.end, int32(i))
	}
}

// start returns the first instant after now with room for a request, or +Inf if that is past limit.
func (f *forecast) start(ctx context.Context, now float64, lane, memory int, limit float64) float64 {
	if known := f.replayedStart(now, lane, memory); known < len(f.times) {
		return f.times[known]
	}
	for f.ends.Len() > 0 && f.ends.NextTime() <= limit && ctx.Err() == nil {
		f.step()
		if memory <= f.rooms[len(f.rooms)-len(f.waiting.lanes)+lane] {
			return f.time
		}
	}
	return math.Inf(1)
}

// replayedStart is the index of the first replayed instant after now with room, or their number.
func (f *forecast) replayedStart(now float64, lane, memory int) int {
	for f.past < len(f.times) && f.times[f.past] <= now {
		f.past++
	}
	i, lanes := f.past, len(f.waiting.lanes)
	for i < len(f.times) && f.rooms[i*lanes+lane] < memory {
		i++
	}
	return i
}

// step applies all the ends of the next instant, and then starts what fits.
func (f *forecast) step() {
	for f.time = f.ends.NextTime(); f.ends.NextTime() == f.time; {
		i, _ := f.ends.Next()
		f.free.release(f.running[i].request.Memory, f.running[i].shares)
	}
	f.times = append(f.times, f.time)
	f.startWhatFits()
}

func (f *forecast) startWhatFits() {
	for r := f.waiting.takeFirstFit(&f.free); r != nil; r = f.waiting.takeFirstFit(&f.free) {
		first := len(f.shares)
		f.shares = f.free.take(r, f.shares)
		f.ends.At(f.time+r.Walltime, int32(len(f.running)))
		f.running = append(f.running, allocation{request: r, shares: f.shares[first:]})
	}
	for i := range f.waiting.lanes {
		f.rooms = append(f.rooms, f.free.roomFor(f.waiting.lanes[i].processors))
	}
}

// admit follows a real submission, if that leaves the replayed instants before the last as they are.
func (f *forecast) admit(now float64, r *Request, lane int, startsNow bool) {
	f.valid = f.valid && !startsNow && r.Memory >= f.free.floor && f.time > now && f.replayedStart(now, lane, r.Memory) >= len(f.times)-1
	if f.valid {
		f.waiting.add(r)
		f.rooms = f.rooms[:len(f.rooms)-len(f.waiting.lanes)]
		f.startWhatFits()
	}
}
