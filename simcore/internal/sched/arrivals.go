package sched

import (
	"math"
	"math/bits"
	"slices"
)

// An arrivalIndex is the index for the order of arrival. Since jobs only ever join at the end, its trees are plain arrays.
//
// The latest jobs are in a list instead, which is faster while it is short. Most start before they get to a lane's tree.
type arrivalIndex struct {
	recent recentJobs
	// isInRecent says that the last search found nothing in the lanes, so a resumed one can skip them.
	isInRecent bool
	lanes      [laneCount]lane
	occupied   laneSet
	// aged is a buffer for the jobs that move from recent to the lanes.
	aged []entry
}

func (x *arrivalIndex) reset() {
	x.recent.reset()
	for i := range x.lanes {
		x.lanes[i] = lane{jobs: x.lanes[i].jobs[:0], tree: x.lanes[i].tree[:0]}
	}
	x.occupied = 0
}

func (x *arrivalIndex) add(c *Cluster, id int) { x.push(entry{c.demand(id), id}) }

func (x *arrivalIndex) push(e entry) {
	if x.recent.isBetweenBlocks() {
		x.aged = x.recent.makeRoom(x.aged[:0])
		for _, old := range x.aged {
			i := laneOf(old.processors)
			x.lanes[i].add(old.job, old.demand)
			x.occupied |= 1 << i
		}
	}
	x.recent.add(e)
}

func (x *arrivalIndex) remove(c *Cluster, id int) { x.drop(id, c.demand(id).processors) }

func (x *arrivalIndex) drop(id int, processors uint32) {
	if place, isRecent := x.recent.placeOf(id); isRecent {
		x.recent.vacate(place)
		return
	}
	i := laneOf(processors)
	l := &x.lanes[i]
	l.set(l.slotOf(id), nothing)
	if l.tree[1] == nothing {
		l.jobs = l.jobs[:0]
		l.oldest = 0
		x.occupied &^= 1 << i
		return
	}
	slots := l.tree[len(l.tree)/2:]
	for slots[l.oldest] == nothing {
		l.oldest++
	}
}

// oldest returns the first of all the jobs, or none.
func (x *arrivalIndex) oldest() int {
	oldest := none
	if place := x.recent.oldest(); place < mostRecent {
		oldest = x.recent.entries[place].job
	}
	for lanes := x.occupied; lanes != 0; lanes = lanes.withoutLowest() {
		l := &x.lanes[lanes.lowest()]
		if oldest == none || l.jobs[l.oldest] < oldest {
			oldest = l.jobs[l.oldest]
		}
	}
	return oldest
}

func (x *arrivalIndex) first(c *Cluster, w *window) rank { return rank{job: x.firstJob(c, w)} }

func (x *arrivalIndex) firstJob(c *Cluster, w *window) int {
	if w.isResumed && x.isInRecent {
		return x.recent.first(c, w, x.recent.found)
	}
	if x.occupied != 0 {
		id := x.firstInLanes(c, w)
		if id != none {
			x.isInRecent = false
			return id
		}
	}
	x.isInRecent = true
	return x.recent.first(c, w, 0)
}

func (x *arrivalIndex) firstInLanes(c *Cluster, w *window) int {
	earliest := math.MaxInt
	for lanes := x.occupied.admittedBy(w); lanes != 0; lanes = lanes.withoutLowest() {
		l := &x.lanes[lanes.lowest()]
		if w.admits(l.tree[1]) && l.jobs[l.oldest] < earliest {
			earliest = l.first(c, w, earliest)
		}
	}
	if earliest == math.MaxInt {
		return none
	}
	return earliest
}

// A lane is a tournament tree over slots in the order of arrival. Node 1 is the root, the
// second half of tree holds the slots, and a node holds the least demand under it.
type lane struct {
	jobs []int
	tree []demand
	// oldest is the first slot in use, or 0, and found is the slot that the last search returned.
	oldest, found int
}

func (l *lane) add(id int, d demand) {
	if len(l.jobs) == len(l.tree)/2 {
		l.repack()
	}
	l.jobs = append(l.jobs, id)
	l.set(len(l.jobs)-1, d)
}

// slotOf finds a job, which mostly is the oldest or was just chosen.
func (l *lane) slotOf(id int) int {
	if l.jobs[l.oldest] == id {
		return l.oldest
	}
	if l.found < len(l.jobs) && l.jobs[l.found] == id {
		return l.found
	}
	slot, _ := slices.BinarySearch(l.jobs, id)
	return slot
}

func (l *lane) set(slot int, d demand) {
	tree := l.tree
	// The node's sibling is node^1. The climb ends at the first node that would not change.
	for node := uint(len(tree)/2 + slot); node >= 1 && tree[node] != d; node /= 2 {
		tree[node] = d
		d = least(d, tree[node^1])
	}
}

// repack drops the empty slots and leaves at least as many free as are in use.
func (l *lane) repack() {
	live := 0
	for slot, d := range l.tree[len(l.tree)/2:] {
		if d != nothing {
			// The inner nodes are rebuilt below, so they can hold the survivors meanwhile.
			l.jobs[live] = l.jobs[slot]
			l.tree[live] = d
			live++
		}
	}
	l.jobs = l.jobs[:live]
	l.oldest = 0
	slots := max(8, 2<<bits.Len(uint(live)))
	survivors := l.tree[:live]
	if cap(l.tree) < 2*slots {
		l.tree = make([]demand, 2*slots)
	}
	l.tree = l.tree[:2*slots]
	copy(l.tree[slots:], survivors)
	for node := slots + live; node < 2*slots; node++ {
		l.tree[node] = nothing
	}
	for node := slots - 1; node >= 1; node-- {
		l.tree[node] = least(l.tree[2*node], l.tree[2*node+1])
	}
}

// first returns the lane's first job that can use the window, if that is below best, and otherwise best.
func (l *lane) first(c *Cluster, w *window, best int) int {
	tree := l.tree
	slots := len(tree) / 2
	// Starting from the oldest job costs the logarithm of the distance to the one found, not that of the whole queue.
	node := slots + l.oldest
	for node != 1 {
		if w.admits(tree[node]) {
			if node < slots {
				node *= 2
				continue
			}
			id := l.jobs[node-slots]
			if !w.hasPassed(rank{job: id}) && w.confirms(c, id) {
				l.found = node - slots
				return min(id, best)
			}
		}
		// Step to the right, and up to the largest subtree that begins there.
		node++
		node >>= bits.TrailingZeros(uint(node))
	}
	return best
}
