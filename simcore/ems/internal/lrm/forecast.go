package lrm

import "context"

// A forecast is the cluster replayed into the future, only as far as has been asked.
//
// A request at the tail of the queue changes nothing until it starts, so one replay answers for every
// candidate. It also stays true from one question to the next, until something ends early or a new request
// starts at once. One that would start within the part replayed takes the replay back to that instant.
type forecast interface {
	// answers reports whether the replay holds from now on for requests of that memory.
	answers(now float64, memory int) bool
	// start returns the first instant to come with room for a request. It may be +Inf in place of one past limit.
	start(ctx context.Context, k kind, memory int, limit float64) float64
	// admit follows a real submission that does not start at once, and reports whether the replay still holds.
	admit(now float64, r *Request, k kind) bool
}

// A timeline is the clock of a forecast, which can be set back.
// Runs are numbered: those of the real cluster as in byEnd, and then those of the replay as they start.
type timeline struct {
	// time is that of the last instant, or of the restart.
	time float64
	// ends has one for each run, rising in time. The first so many have been replayed.
	ends  []end
	ended int

	instants []instant
	// past counts the instants that the real clock has reached.
	past int
}

type end struct {
	time float64
	run  int
}

// An instant is how the replay stood once all had started that could.
type instant struct {
	time        float64
	runs, ended int
}

func (t *timeline) restart(now float64, byEnd []*Request) {
	ends := t.ends[:0]
	for run, r := range byEnd {
		ends = append(ends, end{r.end, run})
	}
	*t = timeline{time: now, ends: ends, instants: t.instants[:0]}
}

// catchUp follows the real clock, and reports false if that has overtaken the replay.
func (t *timeline) catchUp(now float64) bool {
	for t.past < len(t.instants) && t.instants[t.past].time <= now {
		t.past++
	}
	return t.time >= now
}

// goesOnBy reports whether there is a next instant by the limit.
func (t *timeline) goesOnBy(limit float64) bool {
	return t.ended < len(t.ends) && t.ends[t.ended].time <= limit
}

// isWanted checks the context at every 64th instant.
func (t *timeline) isWanted(ctx context.Context) bool {
	return len(t.instants)&63 != 0 || ctx.Err() == nil
}

// advance moves to the next instant, and returns its ends. They are valid until a run begins.
func (t *timeline) advance() []end {
	first := t.ended
	t.time = t.ends[first].time
	for t.ended++; t.ended < len(t.ends) && t.ends[t.ended].time == t.time; {
		t.ended++
	}
	return t.ends[first:t.ended]
}

// begin adds the next run. Many have the longest walltime, and so end after all the others.
func (t *timeline) begin(walltime float64) {
	added := end{t.time + walltime, len(t.ends)}
	t.ends = append(t.ends, added)
	ends := t.ends[t.ended:]
	place := len(ends) - 1
	for ; place > 0 && ends[place-1].time > added.time; place-- {
		ends[place] = ends[place-1]
	}
	ends[place] = added
}

func (t *timeline) noteInstant() {
	t.instants = append(t.instants, instant{t.time, len(t.ends), t.ended})
}

// rewind forgets all that came after the starts of an instant, and leaves that to be noted again.
func (t *timeline) rewind(i int) {
	then := t.instants[i]
	kept := then.ended
	for _, e := range t.ends[then.ended:] {
		t.ends[kept] = e
		if e.run < then.runs {
			kept++
		}
	}
	t.time = then.time
	t.ends = t.ends[:kept]
	t.ended = then.ended
	t.instants = t.instants[:i]
}

// firstWithRoom is the first instant to come whose room is enough, or their number. There is a room for each instant.
func (t *timeline) firstWithRoom(rooms []int, wanted int) int {
	for i, room := range rooms[t.past:] {
		if room >= wanted {
			return t.past + i
		}
	}
	return len(rooms)
}
