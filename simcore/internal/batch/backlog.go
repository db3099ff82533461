package batch

import (
	"math"
	"math/bits"
)

// backlog indexes waiting jobs, so that finding the first one that can be
// backfilled does not read the whole queue.
//
// Jobs are split into lanes by size, a power of two to each. Within a lane sizes
// are alike, so the least size and least estimate under a node of its tree nearly
// always tell whether some job there fits an opening.
type backlog struct {
	lanes    [33]lane
	occupied uint64 // bit i is set when lane i has a job
}

// A place is where a job sits in the backlog, until the next add.
type place struct{ lane, slot int }

// laneOf puts size 1 in lane 0, 2 in lane 1, 3 and 4 in lane 2, and so on.
func laneOf(size int) int { return bits.Len(uint(size - 1)) }

func (b *backlog) reset() {
	for i := range b.lanes {
		b.lanes[i] = lane{jobs: b.lanes[i].jobs[:0], tree: b.lanes[i].tree[:0]}
	}
	b.occupied = 0
}

// add takes jobs in queue order.
func (b *backlog) add(job int, n need) {
	i := laneOf(n.size)
	b.lanes[i].add(job, n)
	b.occupied |= 1 << i
}

// remove empties a place and returns its job.
func (b *backlog) remove(p place) int {
	l := &b.lanes[p.lane]
	job := l.jobs[p.slot]
	l.set(p.slot, nothing)
	if l.tree[1] == nothing {
		l.jobs, l.oldest = l.jobs[:0], 0
		b.occupied &^= 1 << p.lane
		return job
	}
	for slots := l.tree[len(l.tree)/2:]; slots[l.oldest] == nothing; {
		l.oldest++
	}
	return job
}

// oldest is the place of the first job in the lane that holds size.
func (b *backlog) oldest(size int) place {
	i := laneOf(size)
	return place{i, b.lanes[i].oldest}
}

// first finds the earliest job in queue order that the opening admits.
func (b *backlog) first(o opening) (found place, ok bool) {
	earliest := math.MaxInt
	for lanes := b.occupied & (2<<laneOf(o.free) - 1); lanes != 0; lanes &= lanes - 1 {
		i := bits.TrailingZeros64(lanes)
		l := &b.lanes[i]
		if !o.admits(l.tree[1]) {
			continue
		}
		if l.jobs[l.oldest] > earliest {
			continue
		}
		if slot := l.first(o); slot >= 0 && l.jobs[slot] < earliest {
			earliest, found, ok = l.jobs[slot], place{i, slot}, true
		}
	}
	return found, ok
}

// A lane is a tournament tree over slots in queue order. Node 1 is the root, the
// second half of tree holds the slots, and a node holds the least need under it.
type lane struct {
	jobs []int
	tree []need
	// oldest is the first slot in use, or 0.
	oldest int
}

func (l *lane) add(job int, n need) {
	if len(l.jobs) == len(l.tree)/2 {
		l.repack()
	}
	l.jobs = append(l.jobs, job)
	l.set(len(l.jobs)-1, n)
}

func (l *lane) set(slot int, n need) {
	tree := l.tree
	for node := uint(len(tree)/2 + slot); node >= 1; node /= 2 {
		tree[node] = n
		n = least(n, tree[node^1])
	}
}

// repack drops the empty slots and leaves at least as many free as are in use.
func (l *lane) repack() {
	live := 0
	for slot, n := range l.tree[len(l.tree)/2:] {
		if n != nothing {
			// The inner nodes are rebuilt below, so they can hold the survivors meanwhile.
			l.jobs[live], l.tree[live] = l.jobs[slot], n
			live++
		}
	}
	l.jobs, l.oldest = l.jobs[:live], 0
	slots := max(8, 2<<bits.Len(uint(live)))
	survivors := l.tree[:live]
	if cap(l.tree) < 2*slots {
		l.tree = make([]need, 2*slots)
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

// first returns the first slot that the opening admits, or -1. The root must admit it.
func (l *lane) first(o opening) int {
	tree := l.tree
	slots := len(tree) / 2
	// Starting from the oldest job costs the logarithm of the distance to the one found, not that of the whole queue.
	for node := slots + l.oldest; ; {
		if o.admits(tree[node]) {
			if node >= slots {
				return node - slots
			}
			node *= 2
			continue
		}
		// Step to the right, and up to the largest subtree that begins there.
		node++
		if node >>= bits.TrailingZeros(uint(node)); node == 1 {
			return -1
		}
	}
}
