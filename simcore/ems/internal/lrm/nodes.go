package lrm

import (
	"math/bits"
	"slices"
)

// A Share is the processes that a job has on one node.
type Share struct{ Node, Processes int32 }

type node struct{ processors, memory int } // free

// with adds what that many processes hold, or takes it away if their number is negative.
func (free node) with(processes, memory int) node {
	return node{free.processors + processes, free.memory + processes*memory}
}

// nodes is what is free on a cluster.
type nodes struct {
	free []node
	// whole is an empty node, and empty counts those.
	whole node
	empty int
	// floor is the least memory that will be asked for: on a crowded cluster most nodes have less, and need no look.
	floor int
	// open has a bit for each node with a free processor and that much memory. Raising the floor leaves some bits too many.
	open []uint64
	// widths are the numbers of processors that can be asked for. Their rooms are valid while measured.
	widths, rooms []int
	measured      bool
	places        places
}

func (n *nodes) reset(shape Shape, widths []int) {
	whole := node{shape.Processors, shape.Memory}
	n.copyFrom(&nodes{free: slices.Repeat([]node{whole}, shape.Nodes), whole: whole, empty: shape.Nodes, widths: widths}, 1)
}

func (n *nodes) copyFrom(other *nodes, floor int) {
	n.free = append(n.free[:0], other.free...)
	n.whole = other.whole
	n.empty = other.empty
	n.widths = other.widths
	if n.rooms == nil {
		n.rooms = make([]int, len(n.widths))
		n.open = make([]uint64, (len(n.free)+63)/64)
	}
	n.setFloor(floor)
}

// setFloor finds the open nodes anew.
func (n *nodes) setFloor(floor int) {
	n.floor = floor
	n.measured = false
	for word := range n.open {
		var open uint64
		for bit, free := range n.free[64*word : min(64*word+64, len(n.free))] {
			open |= free.isOpen(floor) << (bit % 64)
		}
		n.open[word] = open
	}
}

// isOpen is 1 or 0, with no branch: a difference is negative just where the node falls short.
func (free node) isOpen(floor int) uint64 {
	return 1 - uint64((free.processors-1)|(free.memory-floor))>>63
}

// isEmpty is 1 or 0.
func (n *nodes) isEmpty(free node) int {
	if free.processors == n.whole.processors {
		return 1
	}
	return 0
}

// roomByWidth has for each width the largest request of memory with which its processes fit, or 0 if that is below the floor.
func (n *nodes) roomByWidth() []int {
	if !n.measured {
		n.measure()
	}
	return n.rooms
}

// measure takes nodes that are alike together, as those that one job has left mostly are.
func (n *nodes) measure() {
	n.measured = true
	widest := n.widths[len(n.widths)-1]
	if n.empty >= widest {
		for width := range n.rooms {
			n.rooms[width] = n.whole.memory
		}
		return
	}
	best := &n.places
	best.reset(widest, n.floor)
	var last node
	alike := 0
	for word, open := range n.open {
		for ; open != 0; open &= open - 1 {
			free := n.free[word*64+bits.TrailingZeros64(open)]
			if free.memory < n.floor {
				n.open[word] &^= open & -open
				continue
			}
			if free != last || alike == best.wanted {
				best.add(last, alike)
				last = free
				alike = 0
			}
			alike++
		}
	}
	best.add(last, alike)
	best.fill(n.rooms, n.widths)
}

// take is first fit: each node in turn gets as many processes as it holds. The request must fit.
func (n *nodes) take(width, memory int, shares []Share) []Share {
	all, floor, wereEmpty := n.free, n.floor, 0
	for word, wanted := 0, n.widths[width]; wanted > 0; word++ {
		var closed uint64
		for open := n.open[word]; open != 0 && wanted > 0; open &= open - 1 {
			i := word*64 + bits.TrailingZeros64(open)
			free := all[i]
			if free.memory < memory {
				continue
			}
			processes := 1
			if free.memory >= 2*memory {
				processes = min(wanted, free.processors)
				if processes*memory > free.memory {
					processes = free.memory / memory
				}
			}
			wereEmpty += n.isEmpty(free)
			free = free.with(-processes, memory)
			all[i] = free
			wanted -= processes
			shares = append(shares, Share{int32(i), int32(processes)})
			closed |= (1 - free.isOpen(floor)) << (uint(i) % 64)
		}
		n.open[word] &^= closed
	}
	n.empty -= wereEmpty
	n.measured = false
	return shares
}

// release frees the shares of processes with that much memory each.
func (n *nodes) release(memory int, shares []Share) {
	all, open, floor, emptied := n.free, n.open, n.floor, 0
	for _, share := range shares {
		free := all[share.Node].with(int(share.Processes), memory)
		all[share.Node] = free
		emptied += n.isEmpty(free)
		open[uint32(share.Node)/64] |= free.isOpen(floor) << (uint32(share.Node) % 64)
	}
	n.empty += emptied
	n.measured = false
}

// retake undoes release, but for the open nodes, which setFloor must find again.
func (n *nodes) retake(memory int, shares []Share) {
	for _, share := range shares {
		n.empty -= n.isEmpty(n.free[share.Node])
		n.free[share.Node] = n.free[share.Node].with(-int(share.Processes), memory)
	}
}
