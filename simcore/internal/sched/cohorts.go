package sched

import (
	"slices"

	"github.com/gridsweep/gridsweep/simcore/internal/formula"
	"github.com/gridsweep/gridsweep/simcore/internal/machine"
)

// cohorts is the index for ranks that change while jobs wait.
//
// A deep queue is mostly job arrays: thousands of jobs that differ in nothing that the order or
// the backfill test can see, except perhaps their age. Such jobs form a cohort, and only its
// oldest, the front, can come first. So a pass ranks the fronts and not the queue.
type cohorts struct {
	order         *formula.Formula
	shortestFirst bool
	// fronts, demands and rows are parallel: each has an entry for each cohort that has jobs.
	fronts  ranking
	demands []demand
	rows    []*cohort
	// rankedIn is the number of the pass in which the priorities were computed, or 0 if they must be again.
	rankedIn int

	// recent is a hash table of cohorts by their traits. A collision only makes a job begin a second cohort of its kind.
	recent [1 << recentBits]*cohort
	spare  []*cohort
	// members has an entry for each job that was added.
	members []member
	// added is past the highest number of a job that has joined a cohort.
	added int
}

const recentBits = 10

// A cohort is waiting jobs that are alike.
type cohort struct {
	traits traits
	// row is none once the cohort is empty.
	row  int
	last int // its youngest job
}

type member struct {
	cohort *cohort
	// older and younger are its neighbours in the cohort, or none.
	older, younger int32
}

// traits are what the jobs of a cohort share. Whatever the order cannot see is 0.
type traits struct {
	// values has the variables up to the wait, since the later ones are the same for all of a user's jobs.
	values     [formula.Wait + 1]float64
	processors int
	memory     int64
	user       int32
	// request is nil on a count of processors.
	request *machine.Request
}

func newCohorts(order *formula.Formula, shortestFirst bool) *cohorts {
	return &cohorts{order: order, shortestFirst: shortestFirst, fronts: newRanking(order, false)}
}

// describe sets t to a job's traits.
func (x *cohorts) describe(t *traits, c *Cluster, id int) {
	j := &c.jobs[id]
	values := c.fixedValues(id)
	x.order.ZeroUnread(&values)
	copy(t.values[:], values[:])
	t.processors = j.need.Processors
	t.memory = j.need.Memory
	t.values[formula.Predicted] = j.predicted
	if !x.order.FavoursAge() {
		// Only jobs that came together are then alike.
		t.values[formula.Wait] = j.submit
	}
	if c.nodes != nil {
		t.request = c.nodes.jobs[id].Request
	}
	if x.fronts.readsUsers {
		t.user = c.details[id].User
	}
}

// hash need not cover every trait: jobs that differ in the others seldom alternate.
func (t *traits) hash() uint64 {
	const odd = 0x9e3779b97f4a7c15
	mixed := (uint64(t.values[formula.Predicted])*odd + uint64(t.processors)) * odd
	return (mixed + uint64(t.memory) + uint64(t.user)<<32) * odd >> (64 - recentBits)
}

func (x *cohorts) add(c *Cluster, id int) {
	x.members = lengthened(x.members, c)
	if id < x.added || c.config.tracksProgress && c.progress[id].hasRun {
		// It is out of turn, or its wait is not its age, so it is like no other job.
		alone := x.begin(c, id)
		alone.traits = traits{}
		x.members[id] = member{cohort: alone, older: none, younger: none}
		return
	}
	x.added = id + 1
	var t traits
	x.describe(&t, c, id)
	slot := &x.recent[t.hash()]
	older := none
	if *slot != nil && (*slot).row != none && (*slot).traits == t {
		older = (*slot).last
		x.members[older].younger = int32(id)
	} else {
		*slot = x.begin(c, id)
		(*slot).traits = t
	}
	(*slot).last = id
	x.members[id] = member{cohort: *slot, older: int32(older), younger: none}
}

// begin makes a cohort with a job at its front.
func (x *cohorts) begin(c *Cluster, id int) *cohort {
	if len(x.spare) == 0 {
		x.spare = append(x.spare, new(cohort))
	}
	begun := x.spare[len(x.spare)-1]
	x.spare = x.spare[:len(x.spare)-1]
	begun.row = len(x.rows)
	x.rows = append(x.rows, begun)
	x.demands = append(x.demands, c.demand(id))
	x.fronts.append(c, id)
	x.rankedIn = 0
	return begun
}

func (x *cohorts) remove(c *Cluster, id int) {
	removed := x.members[id]
	from := removed.cohort
	row := from.row
	if removed.younger == none {
		from.last = int(removed.older)
	} else {
		x.members[removed.younger].older = removed.older
	}
	if removed.older != none {
		x.members[removed.older].younger = removed.younger
		return
	}
	if removed.younger != none {
		x.fronts.replace(c, row, int(removed.younger))
		if x.rankedIn == c.passes {
			x.fronts.rank(c, row, row+1)
		}
		return
	}
	last := len(x.rows) - 1
	x.rows[row] = x.rows[last]
	x.rows[row].row = row
	x.rows = x.rows[:last]
	x.demands[row] = x.demands[last]
	x.demands = x.demands[:last]
	x.fronts.remove(row)
	from.row = none
	x.spare = append(x.spare, from)
}

// anyWithin reports whether some job needs no more than room.
func (x *cohorts) anyWithin(room amount) bool {
	return slices.ContainsFunc(x.demands, func(d demand) bool { return d.within(room) })
}

func (x *cohorts) first(c *Cluster, w *window) rank {
	if len(x.rows) == 1 && w == &everything {
		return rank{job: x.fronts.jobs[0]}
	}
	best := rank{job: none}
	var priorities []float64
	for row, d := range x.demands {
		if !w.admits(d) {
			continue
		}
		if priorities == nil {
			priorities = x.priorities(c)
		}
		r := rank{priority: priorities[row], job: x.fronts.jobs[row]}
		if x.shortestFirst {
			r.length = c.jobs[r.job].predicted
		}
		hasPassed := w.hasPassed(r)
		switch {
		case best.job != none && !r.before(best), hasPassed && x.members[r.job].younger == none, !w.confirms(c, r.job):
		case hasPassed:
			// A younger job of its cohort may still have its turn, so the front becomes a cohort of its own.
			x.remove(c, r.job)
			x.add(c, r.job)
			return x.first(c, w)
		default:
			best = r
		}
	}
	return best
}

// priorities ranks the fronts the first time that a pass asks.
func (x *cohorts) priorities(c *Cluster) []float64 {
	if x.rankedIn != c.passes {
		x.fronts.rank(c, 0, len(x.rows))
		x.rankedIn = c.passes
	}
	return x.fronts.table.Priorities()
}
