package slurm

import (
	"cmp"
	"math"
	"slices"

	"github.com/gridsweep/gridsweep/simcore/internal/machine"
)

// A cycle is the working memory of backfilling.
type cycle struct {
	plan *machine.Plan
	// counts are of the jobs tested so far, and ahead is scratch for looking further.
	counts, ahead counts
	reservations  []int // for each partition
	// hopes has one for each group of partitions, and groupOf gives a partition's group in this cycle.
	hopes   []hope
	groupOf []int
	// apart puts partitions in one group only if nodes link them, and together has all in the first.
	apart, together []int
	// number counts the cycles, and looks the times that hopefuls were sought.
	number, looks int
}

// A hope is the jobs of some partitions that a cycle may yet start. Once there is none, their reservations cannot matter.
type hope struct {
	// hopefuls are the places in the queue of the jobs still to be tested that have room now, but for reservations.
	hopefuls []int
	// isSure says that the last of them was found to fit, and that no reservation made since can touch it.
	isSure bool
}

func newCycle(m *machine.Machine, state *machine.State) cycle {
	groups, count := m.PartitionGroups()
	return cycle{plan: machine.NewPlan(state), hopes: make([]hope, count), apart: groups, together: make([]int, len(groups))}
}

// groupsAreApart reports whether, in a cycle that begins now, jobs can affect each other only through the nodes that they may use.
func (s *Scheduler) groupsAreApart() bool {
	// A reservation takes up to two slots.
	mayHitBound := isReached(len(s.queue), s.MaxTests) || isReached(2*len(s.queue), s.maxSlots()) ||
		s.MaxUserTests > 0 || s.MaxPartitionTests > 0
	return !mayHitBound && s.Preemption.By == ByNothing && s.m.PowerCap == 0
}

func (c *cycle) hopeOf(j *job) *hope { return &c.hopes[c.groupOf[j.Partition]] }

// An array is the tasks that Slurm queues as one record. They are alike, so once one cannot start in a cycle no other can.
type array struct {
	// failedIn is the last cycle in which a task did not start. In that cycle so many more may be tested for a reservation.
	failedIn, testsLeft int
	// seenIn is the last look for hopefuls that met it.
	seenIn int
}

type arrayKey struct {
	number  int32
	owner   *Owner
	request *machine.Request
}

// arrayOf is nil for a job that is no task.
func (s *Scheduler) arrayOf(j *job) *array {
	if j.Array == 0 {
		return nil
	}
	key := arrayKey{j.Array, j.Owner, j.Request}
	if s.arrays[key] == nil {
		s.arrays[key] = &array{}
	}
	return s.arrays[key]
}

func (c *cycle) hasFailed(a *array) bool { return a != nil && a.failedIn == c.number }

// fail notes that a task did not start. Unless it got a reservation, the cycle tests no other.
func (s *Scheduler) fail(a *array, isReserved bool) {
	if !s.cycle.hasFailed(a) {
		a.failedIn, a.testsLeft = s.cycle.number, s.MaxArrayTests
	}
	a.testsLeft--
	if !isReserved {
		a.testsLeft = 0
	}
}

// counts are what bounds the depth of a cycle.
type counts struct {
	tests           int
	user, partition []int
}

func (c *counts) reset(users, partitions int) {
	c.tests = 0
	c.user = zeros(c.user, users)
	c.partition = zeros(c.partition, partitions)
}

func zeros(list []int, n int) []int {
	list = slices.Grow(list[:0], n)[:n]
	clear(list)
	return list
}

func isReached(count, limit int) bool { return limit > 0 && count >= limit }

// countTest counts a job among those that a cycle tests, or reports false if a limit or a depth keeps it from being one.
func (s *Scheduler) countTest(j *job, c *counts) bool {
	if !j.allows(&j.size) || isReached(c.partition[j.Partition], s.MaxPartitionTests) {
		return false
	}
	if s.MaxUserTests > 0 {
		if c.user[j.user] >= s.MaxUserTests {
			return false
		}
		c.user[j.user]++
	}
	c.partition[j.Partition]++
	c.tests++
	return true
}

// findHopefuls looks from a place in the queue to the cycle's depth. It returns the place of the last, or -1.
func (s *Scheduler) findHopefuls(from int) (last int) {
	c := &s.cycle
	c.ahead.tests = c.counts.tests
	c.ahead.user = append(c.ahead.user[:0], c.counts.user...)
	c.ahead.partition = append(c.ahead.partition[:0], c.counts.partition...)
	for i := range c.hopes {
		c.hopes[i] = hope{hopefuls: c.hopes[i].hopefuls[:0]}
	}
	last = -1
	c.looks++
	canCount := true
	for i := from; i < len(s.queue) && !isReached(c.ahead.tests, s.MaxTests); i++ {
		j := s.queue[i].job
		// Only an array's first task can be the next to start. The others are not counted, so the look goes far enough.
		if j.array != nil && (j.array.seenIn == c.looks || c.hasFailed(j.array)) {
			// How many of them will be tested is not yet known, and so neither is who meets the depth of a user or a partition.
			canCount = s.MaxUserTests == 0 && s.MaxPartitionTests == 0
			continue
		}
		isTested := canCount && s.countTest(j, &c.ahead) || !canCount && j.allows(&j.size)
		if isTested && j.array != nil {
			j.array.seenIn = c.looks
		}
		if isTested && (s.state.HasRoom(j.memo) || s.mayClearRoom(j)) {
			h := c.hopeOf(j)
			h.hopefuls = append(h.hopefuls, i)
			last = i
		}
	}
	return last
}

// fitsPlan reports whether a job can start now without touching a reservation, or may be able to by pre-emption.
func (s *Scheduler) fitsPlan(j *job) bool {
	return s.state.Fits(j.Job.Job, s.now, s.besideParked(s.cycle.plan.Withheld(j.Limit))) || s.mayClearRoom(j)
}

// hasHope reports whether a job from a place on could still start.
// Reservations only take nodes away, so one that cannot is forgotten.
func (s *Scheduler) hasHope(h *hope, from int) bool {
	for len(h.hopefuls) > 0 {
		last := h.hopefuls[len(h.hopefuls)-1]
		h.isSure = last >= from && (h.isSure || s.fitsPlan(s.queue[last].job))
		if h.isSure {
			return true
		}
		h.hopefuls = h.hopefuls[:len(h.hopefuls)-1]
	}
	return false
}

// backfill makes one cycle: in order, each job starts if it can without touching a reservation, and otherwise gets one.
func (s *Scheduler) backfill() {
	c := &s.cycle
	users := 0
	if s.MaxUserTests > 0 {
		users = len(s.ledger.users)
	}
	c.number++
	c.counts.reset(users, len(s.m.Partitions))
	c.reservations = zeros(c.reservations, len(s.m.Partitions))
	windowEnd := s.gridPhase + math.Floor((s.now+s.Window-s.gridPhase)/s.Resolution)*s.Resolution
	c.plan.Begin(s.now, windowEnd)
	c.groupOf = c.together
	if s.groupsAreApart() {
		c.groupOf = c.apart
	}
	lastHopeful := s.findHopefuls(0)
	hadRoom := lastHopeful >= 0

	starts := 0
	for i := 0; i < len(s.queue) && s.goesOn(starts) && (s.thorough || i <= lastHopeful); i++ {
		j := s.queue[i].job
		if !s.thorough && !s.hasHope(c.hopeOf(j), i) {
			continue
		}
		if c.hasFailed(j.array) && j.array.testsLeft <= 0 || !s.countTest(j, &c.counts) {
			continue
		}
		found := noRoom
		if !c.hasFailed(j.array) && (s.state.HasRoom(j.memo) || s.mayClearRoom(j)) {
			found = s.try(j, c.plan.Withheld(j.Limit))
		}
		if found == started {
			starts++
			lastHopeful = s.findHopefuls(i + 1)
			continue
		}
		mayReserve := found == noRoom && s.mayReserve(j) && !isReached(c.reservations[j.Partition], s.MaxPartitionReservations)
		isReserved := mayReserve && s.reserve(j)
		if j.array != nil {
			s.fail(j.array, isReserved)
		}
	}
	s.dropStarted(starts)

	// The next plan would be the same as this, until the window takes in another job or a running one is overdue.
	switch {
	case starts > 0:
	case !hadRoom:
		s.backfillFrom = math.Inf(1)
	case !s.dependsOnClock():
		s.backfillFrom = min(c.plan.NextChance()-s.Window, c.plan.SteadyUntil()-s.Resolution)
	}
}

func (s *Scheduler) reserve(j *job) bool {
	c := &s.cycle
	start, isReserved := c.plan.Reserve(j.id, j.Job.Job, s.Resolution, s.gridPhase)
	if !isReserved {
		return false
	}
	c.reservations[j.Partition]++
	if h := c.hopeOf(j); h.isSure {
		hopeful := s.queue[h.hopefuls[len(h.hopefuls)-1]].job
		h.isSure = start-s.Resolution >= s.now+hopeful.Limit
	}
	return true
}

// goesOn reports whether the cycle is within its bounds.
func (s *Scheduler) goesOn(starts int) bool {
	return !isReached(s.cycle.counts.tests, s.MaxTests) && !isReached(starts, s.MaxStarts) &&
		!isReached(s.cycle.plan.Slots()-1, s.maxSlots())
}

// maxSlots is the size of a plan. As in Slurm, a cycle ends when that is full, and by default it has a slot for each test.
func (s *Scheduler) maxSlots() int { return cmp.Or(s.MaxSlots, s.MaxTests) }
