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
	// whole is the memory of an empty node.
	whole int
	// floor is the least memory that will be asked for: on a crowded cluster most nodes have less, and need no look.
	floor int
	// open has a bit for each node with a free processor and that much memory.
	open []uint64
	// room[i] is the most memory that each of i+1 processes could have. It is valid while measured.
	room     []int
	measured bool
}

func (n *nodes) reset(shape Shape, widest int) {
	n.copyFrom(&nodes{free: slices.Repeat([]node{{shape.Processors, shape.Memory}}, shape.Nodes), whole: shape.Memory, room: make([]int, widest)}, 1)
}

func (n *nodes) copyFrom(other *nodes, floor int) {
	n.free, n.room, n.floor, n.measured = append(n.free[:0], other.free...), append(n.room[:0], other.room...), floor, false
	n.whole, n.open = other.whole, append(n.open[:0], make([]uint64, (len(n.free)+63)/64)...)
	for i := range n.free {
		n.mark(i)
	}
}

// mark sets a node's bit with no branch: a difference is negative just where the node falls short.
func (n *nodes) mark(i int) {
	short := uint64((n.free[i].processors-1)|(n.free[i].memory-n.floor)) >> 63
	word, bit := &n.open[uint(i)/64], uint(i)%64
	*word = *word&^(1<<bit) | (1-short)<<bit
}

// roomFor is the largest request of memory with which that many processes fit, or 0 if that is below the floor.
func (n *nodes) roomFor(processes int) int {
	if !n.measured {
		n.measure()
	}
	return n.room[processes-1]
}

// measure keeps the largest of all free memory / k, for k up to a node's free processors:
// a node holds k processes of some size exactly when that quotient is at least the size.
func (n *nodes) measure() {
	room, filled, toBeat := n.room, 0, n.floor-1
	clear(room)
	for word, open := range n.open {
		for ; open != 0 && toBeat < n.whole; open &= open - 1 {
			free := n.free[word*64+bits.TrailingZeros64(open)]
			for k := 1; k <= free.processors && free.memory >= k*(toBeat+1); k++ {
				each, i := free.memory, min(filled, len(room)-1)
				if k > 1 {
					each /= k
				}
				for ; i > 0 && room[i-1] < each; i-- {
					room[i] = room[i-1]
				}
				room[i], filled = each, filled+1
				if filled >= len(room) {
					toBeat = room[len(room)-1]
				}
			}
		}
	}
	n.measured = true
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
			shares = append(shares, Share{int32(i), int32(processes)})
			n.mark(i)
		}
	}
	return shares
}

func (n *nodes) release(memory int, shares []Share) {
	n.measured = false
	for _, share := range shares {
		free := &n.free[share.Node]
		free.processors, free.memory = free.processors+int(share.Processes), free.memory+int(share.Processes)*memory
		n.mark(int(share.Node))
	}
}
