package lrm

import (
	"math/bits"
	"slices"
)

// A Share is the processes that a job has on one node.
type Share struct{ Node, Processes int32 }

type node struct{ processors, memory int } // free

// nodes is what is free on a cluster.
type nodes struct {
	free []node
	// open has a bit for each node with a free processor.
	open []uint64
	// room[i] is the most memory that each of i+1 processes could have. It is valid while measured.
	room     []int
	measured bool
	// scraps and lastLeast only speed the next measure.
	scraps, lastLeast int
}

func (n *nodes) reset(shape Shape, widest int) {
	n.free = slices.Repeat([]node{{shape.Processors, shape.Memory}}, shape.Nodes)
	n.open, n.room, n.measured = make([]uint64, (shape.Nodes+63)/64), make([]int, widest), false
	for i := range n.free {
		n.open[i/64] |= 1 << (i % 64)
	}
}

func (n *nodes) copyFrom(other *nodes) {
	n.free, n.open, n.room = append(n.free[:0], other.free...), append(n.open[:0], other.open...), append(n.room[:0], other.room...)
	n.measured = other.measured
}

// roomFor is the largest request of memory with which that many processes fit, or 0.
func (n *nodes) roomFor(processes int) int {
	if !n.measured {
		n.measure()
	}
	return n.room[processes-1]
}

// measure keeps the largest of all free memory / k, for k up to a node's free processors:
// a node holds k processes of some size exactly when that quotient is at least the size.
func (n *nodes) measure() {
	// Most nodes have only scraps left. Passing over those well below the last answers saves sorting them.
	if !n.measureAbove(n.scraps) && n.scraps > 0 {
		n.measureAbove(0)
	}
	least := n.room[len(n.room)-1]
	n.scraps, n.lastLeast, n.measured = min(least, n.lastLeast)*7/8, least, true
}

// measureAbove counts only quotients above floor, and reports whether there are enough.
func (n *nodes) measureAbove(floor int) bool {
	room, filled := n.room, 0
	clear(room)
	for word, open := range n.open {
		for ; open != 0; open &= open - 1 {
			free := n.free[word*64+bits.TrailingZeros64(open)]
			for k := 1; k <= free.processors && free.memory >= k*(floor+1); k++ {
				each, i := free.memory, min(filled, len(room)-1)
				if k > 1 {
					each /= k
				}
				for ; i > 0 && room[i-1] < each; i-- {
					room[i] = room[i-1]
				}
				if room[i], filled = each, filled+1; filled >= len(room) {
					floor = room[len(room)-1]
				}
			}
		}
	}
	return filled >= len(room)
}

// take is first fit: each node in turn gets as many processes as it holds. The request must fit.
func (n *nodes) take(r *Request, shares []Share) []Share {
	n.measured = false
	for word, wanted := 0, r.Processors; wanted > 0; word++ {
		for open := n.open[word]; open != 0 && wanted > 0; open &= open - 1 {
			i := word*64 + bits.TrailingZeros64(open)
			free := &n.free[i]
			if free.memory < r.Memory {
				continue
			}
			processes := min(wanted, free.processors)
			if processes*r.Memory > free.memory {
				processes = free.memory / r.Memory
			}
			free.processors, free.memory, wanted = free.processors-processes, free.memory-processes*r.Memory, wanted-processes
			if shares = append(shares, Share{int32(i), int32(processes)}); free.processors == 0 {
				n.open[word] &^= 1 << (i % 64)
			}
		}
	}
	return shares
}

func (n *nodes) release(memory int, shares []Share) {
	n.measured = false
	for _, share := range shares {
		free := &n.free[share.Node]
		free.processors, free.memory = free.processors+int(share.Processes), free.memory+int(share.Processes)*memory
		n.open[share.Node/64] |= 1 << (share.Node % 64)
	}
}
