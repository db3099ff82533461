package sched

import (
	"math"
	"math/bits"

	"github.com/gridsweep/gridsweep/simcore/policy"
	"github.com/gridsweep/gridsweep/workloads"
)

// KBPerMB converts between the unit of policy.Resources and that of specs and results.
const KBPerMB = 1024

// Memory is what a job holds, in KB: its request where it has one, else its use.
func Memory(job *workloads.Job, record *workloads.Record) int64 {
	each := record.RequestedMemory
	if each <= 0 {
		each = max(0, record.UsedMemory)
	}
	// The bound is above any machine's memory, and keeps a wild field from overflowing.
	return int64(min(math.Ceil(each*float64(job.Size)), 1<<62))
}

// hasRoomFor tests the processors alone. It is inlined where fits is not, and rejects most jobs.
func (c *Cluster) hasRoomFor(id int) bool { return c.jobs[id].need.Processors <= c.free.Processors }

// fits reports whether a job could start now.
func (c *Cluster) fits(id int) bool {
	return c.jobs[id].need.Within(c.free) && (c.nodes == nil || c.fitsNodes(id))
}

// occupy gives a job its resources until its expected end.
func (c *Cluster) occupy(id int) {
	c.free = c.free.Minus(c.jobs[id].need)
	c.expect(id)
	if c.nodes != nil {
		c.occupyNodes(id)
	}
}

// release frees a running job's resources.
func (c *Cluster) release(id int) {
	j := &c.jobs[id]
	c.free = c.free.Plus(j.need)
	if j.previous == unlisted {
		c.forgetUnlisted(j)
	} else {
		c.forget(id)
	}
	if c.nodes != nil {
		c.nodes.state.Finish(id)
	}
}

// withhold takes free processors away from the jobs, and expects them back at a time.
func (c *Cluster) withhold(processors int, until float64) {
	c.isDisturbed, c.needsTidying = true, true
	if processors > 0 {
		c.withheld += processors
		c.free.Processors -= processors
		c.addRelease(until, policy.Resources{Processors: processors})
	}
}

// restore undoes withhold.
func (c *Cluster) restore(processors int, until float64) {
	c.isDisturbed, c.needsTidying = true, true
	if processors > 0 {
		c.withheld -= processors
		c.free.Processors += processors
		c.removeRelease(until, policy.Resources{Processors: processors})
	}
}

// usable is the capacity less what is withheld.
func (c *Cluster) usable() policy.Resources {
	return c.config.Capacity.Minus(policy.Resources{Processors: c.withheld})
}

// A reservation is EASY's promise to the head of the queue.
type reservation struct {
	shadow float64          // its earliest start by the predictions
	spare  policy.Resources // what is free then that it does not need
	due    int              // the processors that come free just then
}

// survives takes in the early end of a job that was expected to run until the shadow time or later.
// It reports whether the head is sure to lack processors before that time still.
func (r *reservation) survives(ended *job) bool {
	if ended.expected > r.shadow {
		r.spare = r.spare.Plus(ended.need)
	} else {
		r.due -= ended.need.Processors
	}
	return r.spare.Processors < r.due
}

// reserve finds a job's reservation. A running job that is past its expected end is expected to end now.
func (c *Cluster) reserve(id int) reservation {
	c.settle()
	if c.nodes != nil {
		return c.reserveNodes(id)
	}
	need := c.jobs[id].need
	shadow := c.now
	free, due := c.free, 0
	for i := len(c.running) - 1; i >= 0; i-- {
		next := &c.running[i]
		if next.time > shadow {
			if need.Within(free) {
				break
			}
			shadow, due = next.time, 0
		}
		free = free.Plus(next.freed)
		due += next.freed.Processors
	}
	return reservation{shadow: shadow, spare: free.Minus(need), due: due}
}

// canBackfill is EASY's test: the job fits now, and either ends by the shadow time or uses only what is spare.
func (c *Cluster) canBackfill(id int, r *reservation) bool {
	j := &c.jobs[id]
	hasProcessors := j.need.Within(c.free) && (c.now+j.predicted <= r.shadow || j.need.Within(r.spare))
	return hasProcessors && (c.nodes == nil || c.canBackfillNodes(id, r))
}

// startBeside starts a job that canBackfill allows. Only one that runs past the shadow time uses up what is spare.
func (c *Cluster) startBeside(id int, r *reservation) {
	j := &c.jobs[id]
	if c.now+j.predicted > r.shadow {
		r.spare = r.spare.Minus(j.need)
		if c.nodes != nil {
			c.placeBeside(id)
		}
	}
	c.start(id)
	if j.expected == r.shadow {
		r.due += j.need.Processors
	}
}

// An amount is resources as an index holds them. It is coarse, but what fits as resources fits as an amount.
type amount struct {
	processors, memory uint32
}

// memoryShift is how many bits must go for any part of the machine's memory to fit an amount.
func memoryShift(capacity policy.Resources) uint {
	return uint(max(0, bits.Len64(uint64(capacity.Memory))-31))
}

func (c *Cluster) amount(r policy.Resources) amount {
	return amount{uint32(min(r.Processors, math.MaxInt32)), uint32(r.Memory >> c.memoryShift)}
}

func (a amount) within(room amount) bool {
	return a.processors <= room.processors && a.memory <= room.memory
}

// A demand is what backfilling asks of a job, or the least that it asks of several.
type demand struct {
	// A prediction is positive, so its bits are in the same order as it is, and the lesser of two takes no branch.
	predictedBits uint64
	amount
}

func (c *Cluster) demand(id int) demand {
	j := &c.jobs[id]
	return demand{math.Float64bits(j.predicted), c.amount(j.need)}
}

// nothing is the demand of an empty place: no window admits it.
var nothing = demand{math.Float64bits(math.Inf(1)), amount{math.MaxUint32, math.MaxUint32}}

func least(a, b demand) demand {
	return demand{min(a.predictedBits, b.predictedBits), amount{min(a.processors, b.processors), min(a.memory, b.memory)}}
}

// A window is the backfill window: the room that a reservation leaves, in the terms of an index.
type window struct {
	now, shadow float64
	free, spare amount
	// Jobs of at most refused processors are known not to fit the window. It is below the free processors.
	refused uint32
	// isResumed says that nothing has changed since the last search but the start of the job that it found, whose rank is last.
	// The search then goes on from that job.
	isResumed bool
	last      rank
	// reserved is the reservation against which each job found must be checked exactly. It is nil where the amounts are exact.
	reserved *reservation
}

// everything is the window that admits every job.
var everything = window{free: amount{math.MaxInt32, math.MaxInt32}, spare: amount{math.MaxInt32, math.MaxInt32}}

// open makes w the window that a reservation leaves now.
func (c *Cluster) open(w *window, r *reservation) {
	w.now = c.now
	w.shadow = r.shadow
	w.free = c.amount(c.free)
	w.spare = c.amount(r.spare)
	w.reserved = nil
	if c.memoryShift > 0 || c.nodes != nil {
		w.reserved = r
	}
}

// admits is true of every job that canBackfill allows. It is also true of the least demand
// of a group that has such a job, so a tree can skip a subtree whose least demand it refuses.
func (w *window) admits(d demand) bool {
	return d.within(w.free) && (d.within(w.spare) || w.isInTime(d))
}

func (w *window) isInTime(d demand) bool {
	return w.now+math.Float64frombits(d.predictedBits) <= w.shadow
}

// confirms settles whether a job that the window admits can really start.
func (w *window) confirms(c *Cluster, id int) bool {
	return w.reserved == nil || c.canBackfill(id, w.reserved)
}

// hasPassed reports whether a job has had its turn in this pass. On nodes a later start can change
// the best fit of a job that was refused, so that the window would now confirm it.
func (w *window) hasPassed(r rank) bool { return w.isResumed && r.before(w.last) }
